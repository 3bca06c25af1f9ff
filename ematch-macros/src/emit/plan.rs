//! A plan as Rust: one function for each round and kind of root, and one for each loop.
//!
//! Node `k` of a match is `nk`, and `newest` is the latest stamp among the nodes so far. Loops are
//! never inlined into each other, which keeps the compiler's time in step with the number of rules.

use ematch_runtime::egraph::{Kind, Side};
use ematch_runtime::pattern::Branch;
use ematch_runtime::pattern::pipeline::CompiledRules;
use ematch_runtime::pattern::plan::{
    Action, Argument, Class, Condition, Loop, Operand, Rewrite, Step, Term,
};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::natives::dependence;
use super::{constants, plan_tables};
use crate::natives::{Natives, Role};

/// The items of the plan's module, of which `search`, `constants` and `TABLES` are the entries.
pub fn plan(compiled: &CompiledRules, natives: &Natives) -> TokenStream {
    let mut writer = PlanWriter { compiled, natives, functions: TokenStream::new() };
    let roots = writer.steps(Branch::TOP);
    let (functions, tables) = (writer.functions, plan_tables::tables(&compiled.plan.tables));
    let constants = compiled.plan.constants.iter().map(|(sort, constant)| {
        let (sort, constant) = (constants::debugged(sort), constants::attribute(constant));
        quote!((Sort::#sort, #constant))
    });
    quote! {
        pub static TABLES: Tables = #tables;

        pub fn constants() -> Vec<(Sort, Attribute)> {
            Vec::from([#(#constants),*])
        }

        #[inline]
        pub fn search<'a>(set: &impl Compiled, s: &mut Search<'a>, round: usize, n0: &'a Entry) {
            match (round, n0.kind().0) { #roots _ => {} }
        }

        #functions
    }
}

struct PlanWriter<'a> {
    compiled: &'a CompiledRules,
    natives: &'a Natives,
    /// The function of each root and loop so far.
    functions: TokenStream,
}

fn number(value: usize) -> Literal {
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

/// The variable that holds the bits of the kinds in a class.
fn kinds_of(class: Class) -> Ident {
    match class {
        Class::Root => format_ident!("kinds_root"),
        Class::Child(parent, side) => format_ident!("kinds{parent}_{}", side as usize),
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

fn argument(argument: &Argument) -> TokenStream {
    match *argument {
        Argument::Class(value) => {
            let value = class(value);
            quote!(#value.into())
        }
        Argument::Node(number) => {
            let node = node(number);
            quote!(s.node(#node))
        }
        Argument::Term(scalar) => term(scalar),
    }
}

impl PlanWriter<'_> {
    /// All that follows a branch.
    fn steps(&mut self, parent: Branch) -> TokenStream {
        let steps = self.compiled.plan.steps.below(parent);
        let step = |(branch, step): (Branch, &Step)| match *step {
            Step::Root(round, kind) => {
                let (name, kind) = (format_ident!("round_{round}_root_{}", kind.0), kind.0);
                let body = self.steps(branch);
                self.functions.extend(quote! {
                    #[inline(never)]
                    fn #name<'a>(set: &impl Compiled, s: &mut Search<'a>, n0: &'a Entry, newest: Stamp) { #body }
                });
                quote!((#round, #kind) => #name(set, s, n0, n0.stamp()),)
            }
            Step::Each(ref each) if each.kind == Kind::PAIR => {
                let (pair, within, body) = (node(each.node), class(each.class), self.steps(branch));
                quote!({ let #pair = s.pair(#within); let newest = #pair.stamp().max(newest); #body })
            }
            Step::Each(ref each) => self.each(each, branch),
            Step::If(ref condition) => {
                let (test, body) = (self.condition(condition), self.steps(branch));
                let has_kinds = self.has_kinds(branch, step).map(|it| quote!(#it &&));
                quote!(if #has_kinds #test { #body })
            }
            Step::Apply(ref rewrite) => self.apply(rewrite),
            Step::CallRewriter { rule, nodes, ref inputs } => {
                let (name, nodes, inputs) =
                    (self.name(rule), (0..nodes).map(node), inputs.iter().map(argument));
                quote! {
                    if s.is_new(#rule, newest) {
                        let _rule = #name;
                        s.call_rewriter(#rule, &[#(#nodes),*], &[#(#inputs),*]);
                    }
                }
            }
        };
        let steps: TokenStream = steps.map(step).collect();
        let loops = self.compiled.plan.steps.below(parent);
        let mut tested: Vec<_> =
            loops.flat_map(|(it, step)| self.kinds_to_enter(it, step)).map(|it| it.0).collect();
        tested.sort_unstable();
        tested.dedup();
        let (names, classes) =
            (tested.iter().map(|&it| kinds_of(it)), tested.iter().map(|&it| class(it)));
        quote!(#(let #names = s.kinds(#classes);)* #steps)
    }

    /// A test that the classes have the kinds without which no rule below a step can match.
    fn has_kinds(&self, branch: Branch, step: &Step) -> Option<TokenStream> {
        let needed = self.kinds_to_enter(branch, step);
        let tests = needed.iter().map(|&(class, bits)| {
            let kinds = kinds_of(class);
            quote!((#kinds & #bits != 0))
        });
        (!needed.is_empty()).then(|| quote!(#(#tests)&*))
    }

    /// For a loop or a choice of two, the classes that must have a node of some kind.
    fn kinds_to_enter(&self, branch: Branch, step: &Step) -> Vec<(Class, u64)> {
        if let Step::If(Condition::Outnumbers(groups, _)) = step {
            return groups.map(|(class, kind)| (class, kind.bit())).into();
        }
        let Step::Each(each @ Loop { node, .. }) = step else { return Vec::new() };
        let own = (each.class, each.kind.bit());
        let others = self.compiled.plan.kinds_needed(branch, *node);
        if each.kind == Kind::PAIR { Vec::new() } else { [own].into_iter().chain(others).collect() }
    }

    fn name(&self, planned: usize) -> &str {
        &self.compiled.rest.rewriters[self.compiled.plan.tables.rules[planned].rule.index()].name
    }

    fn each(&mut self, each: &Loop, branch: Branch) -> TokenStream {
        let (name, id, within) =
            (format_ident!("loop_{}", branch.0), number(branch.0), class(each.class));
        let is_innermost = !self.compiled.plan.has_loop_below(branch);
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
                quote!(s.probe((#id, #key), (#within, Kind(#kind)), [#(#wanted),*], #around))
            }
        };
        let (member, body) = (node(each.node), self.steps(branch));
        self.functions.extend(quote! {
            #[inline(never)]
            fn #name<'a>(set: &impl Compiled, s: &mut Search<'a>, #(#outer: &'a Entry,)* newest: Stamp) {
                for #member in #members {
                    let newest = #member.stamp().max(newest);
                    #body
                }
            }
        });
        let has_kinds = self.has_kinds(branch, &Step::Each(each.clone()));
        quote!(if #has_kinds { #name(set, s, #(#outer,)* newest); })
    }

    fn condition(&self, condition: &Condition) -> TokenStream {
        match *condition {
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
            Condition::IsResult(of, index) => {
                let of = node(of);
                quote!(s.is_result(#of, #index))
            }
            Condition::Outnumbers(groups, wanted) => {
                let (classes, kinds) = (groups.map(|it| class(it.0)), groups.map(|it| it.1.0));
                let not = (!wanted).then(|| quote!(!));
                quote!(#not s.outnumbers([#((#classes, Kind(#kinds))),*]))
            }
            Condition::IsNew(rule) => quote!(s.is_new(#rule, newest)),
            Condition::Call { rule, site, ref arguments, ref outputs, negated } => {
                let called = &self.compiled.plan.tables.sites[site];
                let role = if called.is_constraint { Role::Constraint } else { Role::Rewrite };
                let name = (*called.name).into();
                let (native, dependence) = (self.natives.number(role, &name))
                    .zip(self.natives.get(role, &name).map(dependence))
                    .expect("every call was given a native");
                let callee = quote!((Dependence::#dependence, &|cx, given, results| set.call(#native, cx, given, results)));
                let (arguments, outputs) = (
                    arguments.iter().map(argument),
                    outputs.clone().map(|it| term(Term::Output(it))),
                );
                let call = quote!(s.outputs(#rule, #site, &[#(#arguments),*], #callee));
                if negated {
                    quote!(let None::<[Id; 0]> = #call)
                } else {
                    quote!(let Some([#(#outputs),*]) = #call)
                }
            }
        }
    }

    fn apply(&self, rewrite: &Rewrite) -> TokenStream {
        let heads = rewrite.heads.iter().enumerate().map(|(head, (template, key))| {
            let short_key = self.compiled.plan.tables.templates[*template].short_key;
            let (head, template) = (format_ident!("head{head}"), number(*template));
            let key: Vec<_> = key.iter().copied().map(term).collect();
            let [short, whole] =
                [&key[..short_key], &key].map(|key| quote!(s.head(#template, &[#(#key),*])));
            let found = if short_key == key.len() {
                whole
            } else {
                quote!((if s.admits_any_operands(#template) { #short } else { #whole }))
            };
            quote!(let Some(#head) = #found else { break 'apply };)
        });
        let types = rewrite.same_types.iter().map(|types| {
            let types = types.map(term);
            quote!(s.require_same_type(#(#types),*);)
        });
        let actions = rewrite.actions.iter().enumerate().map(|(action, it)| match *it {
            Action::Add { head, children, into } => {
                let head = head.map(|head| format_ident!("head{head}"));
                let head = head.map_or(quote!(HeadId::PAIR), |head| quote!(#head));
                let (added, children) = (operand(Operand::Added(action)), children.map(operand));
                match (into != Operand::None).then(|| operand(into)) {
                    None => quote!(let #added = s.add(#head, #(#children),*);),
                    Some(into) => quote!(let #added = s.add_to(#head, #(#children,)* #into);),
                }
            }
            Action::Union(classes) => {
                let classes = classes.map(operand);
                quote!(s.union([#(#classes),*]);)
            }
        });
        let name = self.name(rewrite.rule);
        let label = (!rewrite.heads.is_empty()).then(|| quote!('apply:));
        let (rule, nodes) = (number(rewrite.rule), (0..rewrite.nodes).map(node));
        quote! {
            if s.is_new(#rule, newest) && s.accept(#rule, &[#(#nodes),*]) {
                let _rule = #name;
                #label { #(#heads)* #(#types)* #(#actions)* }
            }
        }
    }
}
