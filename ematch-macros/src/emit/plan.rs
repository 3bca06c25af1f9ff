//! A plan as Rust: one function for each round and kind of root, and one for each loop.
//!
//! Node `k` of a match is `nk`, and `newest` is the latest stamp among the nodes so far. Loops are
//! never inlined into each other, which keeps the compiler's time in step with the number of rules.

use ematch_runtime::egraph::Side;
use ematch_runtime::pattern::matcher::Program;
use ematch_runtime::pattern::plan::{
    Action, Argument, Class, Condition, Loop, Operand, Plan, ROUNDS, Rewrite, Step, Term,
};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::plan_tables;

/// The items of the plan's module, of which `PLAN` is the entry.
pub fn plan(plan: &Plan, program: &Program) -> TokenStream {
    let mut emitter = Emitter { plan, program, loops: TokenStream::new() };
    let (mut rounds, mut functions) = (vec![quote!(None); ROUNDS], TokenStream::new());
    for roots in plan.roots.chunk_by(|a, b| a.round == b.round) {
        let (round, mut arms) = (format_ident!("round_{}", roots[0].round), TokenStream::new());
        for root in roots {
            let (kind, name) =
                (number(root.kind.0.into()), format_ident!("{round}_root_{}", root.kind.0));
            let body = emitter.steps(&root.body, 0);
            arms.extend(quote!(#kind => #name(s, n0, n0.stamp()),));
            functions.extend(quote! {
                #[inline(never)]
                fn #name<'a>(s: &mut Search<'a>, n0: &'a Entry, newest: Stamp) { #body }
            });
        }
        rounds[roots[0].round] = quote!(Some(#round));
        functions.extend(quote! {
            fn #round<'a>(s: &mut Search<'a>, n0: &'a Entry) {
                match n0.kind().0 { #arms _ => {} }
            }
        });
    }
    let (loops, tables) = (emitter.loops, plan_tables::tables(&plan.tables));
    quote! {
        pub static PLAN: CompiledPlan = CompiledPlan { tables: &TABLES, rounds: [#(#rounds),*] };

        #functions
        #loops
        #tables
    }
}

struct Emitter<'a> {
    plan: &'a Plan,
    program: &'a Program,
    /// The function of each loop so far.
    loops: TokenStream,
}

pub(super) fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

fn node(number: usize) -> Ident {
    format_ident!("n{number}")
}

fn class(class: Class) -> TokenStream {
    match class {
        Class::Root => quote!(n0.class()),
        Class::Child(parent, side) => {
            let parent = node(parent);
            if side == Side::Left { quote!(#parent.left()) } else { quote!(#parent.right()) }
        }
    }
}

fn term(term: Term) -> TokenStream {
    match term {
        Term::Constant(constant) => {
            let constant = number(constant);
            quote!(s.constant(#constant))
        }
        Term::Slot(of, slot) => {
            let (of, slot) = (node(of), number(slot));
            quote!(s.slot(#of, #slot))
        }
        Term::TypeOf(of) => {
            let of = class(of);
            quote!(s.type_of(#of))
        }
        Term::Output(output) => {
            let output = format_ident!("output{output}");
            quote!(#output)
        }
        Term::TypeOfHead(head) => {
            let head = format_ident!("head{head}");
            quote!(s.type_of_head(#head))
        }
    }
}

fn operand(operand: Operand) -> TokenStream {
    match operand {
        Operand::None => quote!(ClassId::NONE),
        Operand::Matched(matched) => class(matched),
        Operand::Added(action) => {
            let added = format_ident!("added{action}");
            quote!(#added)
        }
    }
}

impl Emitter<'_> {
    /// `rule` is the planned rule that the calls among these steps belong to.
    fn steps(&mut self, steps: &[Step], rule: usize) -> TokenStream {
        let step = |step: &Step| match step {
            Step::Each(each, body) => self.each(each, body, !step.has_nested_loop()),
            Step::If(condition, body) => self.condition(condition, body, rule),
            Step::Apply(rewrite) => self.apply(rewrite),
        };
        steps.iter().map(step).collect()
    }

    fn each(&mut self, each: &Loop, body: &[Step], is_innermost: bool) -> TokenStream {
        let (name, id, within) =
            (format_ident!("loop_{}", each.id), number(each.id), class(each.class));
        let (kind, outer) =
            (number(each.kind.0.into()), (0..each.node).map(node).collect::<Vec<_>>());
        let around = if is_innermost { quote!(newest) } else { quote!(Search::OPEN) };
        let members = match &each.probe {
            None => quote!(s.members(#id, #within, Kind(#kind), #around)),
            Some((key, wanted)) => {
                let wanted = [0, 1].map(|it| {
                    operand(wanted.get(it).map_or(Operand::None, |&it| Operand::Matched(it)))
                });
                let key = number(*key);
                quote!(s.probe((#id, #key), #within, [#(#wanted),*], #around))
            }
        };
        let (member, body) = (node(each.node), self.steps(body, 0));
        self.loops.extend(quote! {
            #[inline(never)]
            fn #name<'a>(s: &mut Search<'a>, #(#outer: &'a Entry,)* newest: Stamp) {
                for #member in #members {
                    let newest = #member.stamp().max(newest);
                    #body
                }
            }
        });
        quote!(if s.holds(#within, Kind(#kind)) { #name(s, #(#outer,)* newest); })
    }

    fn condition(&mut self, condition: &Condition, body: &[Step], rule: usize) -> TokenStream {
        let rule = if let Condition::IsNew(rule) = condition { *rule } else { rule };
        let (body, rule) = (self.steps(body, rule), number(rule));
        let test = match *condition {
            Condition::Shape(of, shape) => {
                let (of, shape) = (node(of), number(shape));
                quote!(s.has_shape(#of, #shape))
            }
            Condition::SameClass(left, right) => {
                let (left, right) = (class(left), class(right));
                quote!(#left == #right)
            }
            Condition::Same(left, right) => {
                let (left, right) = (term(left), term(right));
                quote!(#left == #right)
            }
            Condition::IsNew(_) => quote!(s.is_new(#rule, newest)),
            Condition::Call { site, ref arguments, ref outputs, negated } => {
                let arguments = arguments.iter().map(|argument| match *argument {
                    Argument::Class(value) => {
                        let value = class(value);
                        quote!(#value.into())
                    }
                    Argument::Term(scalar) => term(scalar),
                });
                let (site, outputs) =
                    (number(site), outputs.clone().map(|it| term(Term::Output(it))));
                let call = quote!(s.outputs(#rule, #site, &[#(#arguments),*]));
                if negated {
                    quote!(let None::<[Id; 0]> = #call)
                } else {
                    quote!(let Some([#(#outputs),*]) = #call)
                }
            }
        };
        quote!(if #test { #body })
    }

    fn apply(&self, rewrite: &Rewrite) -> TokenStream {
        let heads = rewrite.heads.iter().enumerate().map(|(head, (template, key))| {
            let (head, template) = (format_ident!("head{head}"), number(*template));
            let key = key.iter().copied().map(term);
            quote!(let #head = s.head(#template, &[#(#key),*]);)
        });
        let types = rewrite.same_types.iter().map(|types| {
            let types = types.map(term);
            quote!(s.require_same_type(#(#types),*);)
        });
        let actions = rewrite.actions.iter().enumerate().map(|(action, it)| match *it {
            Action::Add { head, children, into } => {
                let head = head.map(|head| format_ident!("head{head}"));
                let head = head.map_or(quote!(HeadId::PAIR), |head| quote!(#head));
                let (added, children, into) =
                    (operand(Operand::Added(action)), children.map(operand), operand(into));
                quote!(let #added = s.add(#head, #(#children,)* #into);)
            }
            Action::Union(classes) => {
                let classes = classes.map(operand);
                quote!(s.union([#(#classes),*]);)
            }
        });
        let name =
            self.program.rewriters[self.plan.tables.rules[rewrite.rule].rule.index()].name.as_str();
        let (rule, nodes) = (number(rewrite.rule), (0..rewrite.nodes).map(node));
        quote! {
            if s.is_new(#rule, newest) && s.accept(#rule, &[#(#nodes),*]) {
                let _rule = #name;
                #(#heads)*
                #(#types)*
                #(#actions)*
            }
        }
    }
}
