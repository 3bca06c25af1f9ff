//! A `match` program as Rust over a `Host`: one small function for each scope and each rewriter.
//!
//! A test that fails returns from the function of its scope. Small functions keep the compiler's
//! time in step with the number of rules.

use std::collections::BTreeSet;

use ematch_runtime::pattern::matcher::{Matcher, Program, Rewriter, Scope, Step};
use ematch_runtime::pattern::pipeline::CompiledRules;
use ematch_runtime::pattern::{Case, Success, Switch, Var, Vars};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::steps::{ConstantPool, Steps, declare, items, variable};
use crate::valid::{Lowered, RuleOrigin};

/// The items of the matcher's module, of which `MATCHER` is the entry. It leaves out the
/// rewriters that the plan has inlined.
pub fn matcher(
    CompiledRules { plan, rest: program }: &CompiledRules,
    lowered: &Lowered,
) -> TokenStream {
    let mut is_inlined = vec![false; program.rewriters.len()];
    plan.tables.rules.iter().for_each(|it| is_inlined[it.rule.index()] = it.inputs.is_none());
    let mut tree =
        Tree { program, lowered, constants: ConstantPool::default(), functions: Vec::new() };
    let roots: Vec<_> = program.matchers.iter().map(|matcher| tree.root(matcher)).collect();
    let general = program.rewriters.iter().enumerate().filter(|(number, _)| !is_inlined[*number]);
    let rewriters: Vec<_> = general.clone().map(|it| tree.rewriter(it)).collect();
    let numbers = general.clone().map(|(number, _)| Literal::usize_unsuffixed(number));
    let names = general.map(|(number, _)| format_ident!("rewrite_{number}"));
    let (functions, constants) = (tree.functions, tree.constants.fields());
    quote! {
        pub static MATCHER: GeneratedMatcher = GeneratedMatcher { #constants search, rewrite };

        fn search(m: &mut HostSearch<'_>, root: &Option<Op>) -> Result<(), Error> {
            #(#roots)*
            Ok(())
        }

        fn rewrite(m: &mut HostSearch<'_>, rule: u32, inputs: &[Item]) -> Outcome {
            match rule {
                #(#numbers => #names(m, inputs),)*
                _ => ::core::unreachable!("a match names a rule of its own matcher"),
            }
        }

        #(#functions)*
        #(#rewriters)*
    }
}

struct Tree<'a> {
    program: &'a Program,
    lowered: &'a Lowered,
    constants: ConstantPool,
    /// The function of each scope so far.
    functions: Vec<TokenStream>,
}

/// The variables that some code uses and does not define.
type Free = BTreeSet<Var>;

impl Tree<'_> {
    fn steps<'s>(&'s mut self, vars: &'s Vars) -> Steps<'s> {
        Steps { vars, constants: &mut self.constants, natives: &self.lowered.natives }
    }

    fn root(&mut self, matcher: &Matcher) -> TokenStream {
        let root = variable(matcher.root);
        let call = self.scope(&matcher.body, &matcher.vars, &mut Free::new());
        quote!(let #root = root; #call;)
    }

    /// Adds the function of a scope, and gives a call of it, whose arguments join `outer`.
    fn scope(&mut self, scope: &Scope, vars: &Vars, outer: &mut Free) -> TokenStream {
        let (mut free, mut defined, mut body) = (Free::new(), Free::new(), TokenStream::new());
        let number = self.functions.len();
        self.functions.push(TokenStream::new());
        for step in scope {
            free.extend(step.node.operands());
            defined.extend(step.node.results());
            body.extend(self.step(&step.node, vars, &mut free));
        }
        let free = &free - &defined;
        let name = format_ident!("scope_{number}");
        let parameters = free.iter().map(|&var| declare(var, vars));
        self.functions[number] = quote! {
            fn #name(m: &mut HostSearch<'_>, #(#parameters),*) -> Result<(), Error> {
                #body
                Ok(())
            }
        };
        outer.extend(&free);
        let arguments = free.into_iter().map(variable);
        quote!(#name(m, #(#arguments),*)?)
    }

    fn step(&mut self, step: &Step, vars: &Vars, free: &mut Free) -> TokenStream {
        match step {
            Step::Do(instruction) => self.steps(vars).instruction(instruction, None),
            Step::Test(test) => self.steps(vars).require(test, &quote!(return Ok(()))),
            Step::Try(scope) => {
                let call = self.scope(scope, vars, free);
                quote!(#call;)
            }
            Step::Switch(switch) => self.switch(switch, vars, free),
            Step::ForEach { element, range, body } => {
                let call = self.scope(body, vars, free);
                let (element, range) = (variable(*element), variable(*range));
                quote! {
                    for element in #range.iter().flatten() {
                        if m.should_stop() {
                            return Ok(());
                        }
                        let #element = &Some(Clone::clone(element));
                        #call;
                    }
                }
            }
            Step::Success(Success { rewriter, benefit, inputs }) => {
                let (rule, inputs) = (rewriter.0, items(inputs));
                let name = self.program.rewriters[rewriter.index()].name.as_str();
                quote!(let _rule = #name; m.success(#rule, #benefit, #inputs)?;)
            }
        }
    }

    fn switch(&mut self, switch: &Switch<Scope>, vars: &Vars, free: &mut Free) -> TokenStream {
        let (mut by_name, mut chain) = (TokenStream::new(), TokenStream::new());
        for (case, scope) in &switch.cases {
            let call = self.scope(scope, vars, free);
            if let Case::Name(name) = case {
                let name = name.as_str();
                by_name.extend(quote!(Some(#name) => #call,));
            } else {
                let condition = self.steps(vars).condition(&case.test(switch.subject));
                chain.extend(quote!(if #condition { #call; } else));
            }
        }
        let subject = variable(switch.subject);
        if by_name.is_empty() {
            quote!(#chain {})
        } else {
            quote!(match m.name(#subject) { #by_name _ => {} })
        }
    }

    fn rewriter(&mut self, (number, rewriter): (usize, &Rewriter)) -> TokenStream {
        let (name, title) = (format_ident!("rewrite_{number}"), format!(" `{}`", rewriter.name));
        let docs = match &self.lowered.origins[number] {
            RuleOrigin::Macro(_, docs) => &docs[..],
            RuleOrigin::Included(..) => &[],
        };
        let arguments = rewriter.arguments.iter().map(|&var| declare(var, &rewriter.vars));
        let indices = 0..rewriter.arguments.len();
        let (mut steps, give_up) = (self.steps(&rewriter.vars), quote!(return Ok(false)));
        let body = rewriter.body.iter().map(|it| steps.instruction(&it.node, Some(&give_up)));
        quote! {
            #[doc = #title]
            #(#docs)*
            fn #name(m: &mut HostSearch<'_>, inputs: &[Item]) -> Outcome {
                #(let #arguments = &get(inputs, #indices);)*
                #(#body)*
                Ok(true)
            }
        }
    }
}
