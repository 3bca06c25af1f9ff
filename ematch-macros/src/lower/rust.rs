//! The natives of a rule: one constraint for its guard and computations, and one rewrite for each
//! `rust` block. Each is given only the variables that its Rust mentions.

use ematch_runtime::ir::Name;
use ematch_runtime::pattern::pdl::Statement;
use ematch_runtime::pattern::{Call, Spanned, Spelt, Var, Vars};
use proc_macro2::Span;
use syn::{BinOp, Block, Expr};

use super::variables::{Meaning, Op, Variable};
use super::{Lowering, RuleSide};
use crate::errors::bail;
use crate::mentions::Mentions;
use crate::natives::{FnBinding, FnBody, FnStep, NativeFn, Role, RuleFn, is_constant};

/// Cuts a guard at each `&&`, so that `let` can chain in any edition.
pub fn conditions(guard: &Expr) -> Vec<Expr> {
    let (mut conditions, mut rest) = (Vec::new(), guard);
    while let Expr::Binary(syn::ExprBinary { left, op: BinOp::And(_), right, .. }) = rest {
        conditions.push((**right).clone());
        rest = left;
    }
    conditions.push(rest.clone());
    conditions.reverse();
    conditions
}

impl RuleFn {
    /// The place of a variable among the arguments, to which it is added if need be.
    fn argument(&mut self, var: Var) -> usize {
        self.arguments.iter().position(|&known| known == var).unwrap_or_else(|| {
            self.arguments.push(var);
            self.arguments.len() - 1
        })
    }

    pub fn mentions(&self) -> Mentions {
        let mut mentions = Mentions::default();
        self.conditions.iter().for_each(|condition| mentions.add(condition));
        self.steps.iter().filter_map(FnStep::block).for_each(|block| mentions.add(block));
        mentions
    }
}

impl Lowering<'_, '_> {
    /// Adds the constraint that holds the guard and the steps, if there is anything for it to do.
    pub(super) fn call_rule_native(&mut self, root: &Op, span: Span) -> syn::Result<()> {
        let mut steps = std::mem::take(&mut self.steps);
        // Attributes take their types from the other steps, and nothing depends on them.
        steps.sort_by_key(|step| matches!(step, FnStep::Attribute { .. }));
        let results: Vec<Var> = steps.iter().filter_map(FnStep::result).collect();
        let conditions = std::mem::take(&mut self.conditions);
        let mut function = RuleFn { conditions, ..RuleFn::default() };
        for ty in steps.iter_mut().flat_map(FnStep::types_mut) {
            if self.types.source(*ty).is_none() {
                bail!(span, "a type of this rule is not bound by the left-hand side");
            }
            *ty = self.types.resolve(*ty);
            if !results.contains(ty) {
                function.argument(*ty);
            }
        }
        function.steps = steps;
        let mentions = function.mentions();
        for variable in self.variables.matched_mut() {
            let is_test = matches!(&variable.meaning, Meaning::Attribute(it) if it.is_tested);
            let source = self.types.source(variable.meaning.var());
            bind(&mut function, variable, source, &self.pattern.vars, &mentions, is_test);
        }
        if function.conditions.is_empty()
            && function.bindings.is_empty()
            && let Some(calls) =
                function.steps.iter().map(FnStep::spelt).collect::<Option<Vec<_>>>()
        {
            for ((native, arguments), step) in calls.into_iter().zip(&function.steps) {
                self.constrain(native, arguments, step.result(), span);
            }
            return Ok(());
        }
        if function.arguments.is_empty() {
            // A `pdl` constraint must have an argument.
            function.argument(root.types.first().copied().unwrap_or(root.var));
        }
        let pure = function.arguments.iter().all(|&var| is_constant(self.pattern.vars[var]))
            && ["self", "cx"].iter().all(|name| mentions.get(name).is_none());
        let call = self.add_native(Role::Constraint, self.native_name.clone(), function, pure);
        let call = Call { results, ..call };
        self.push_to(RuleSide::Left, span, Statement::Constraint { call, negated: false });
        Ok(())
    }

    /// Adds a constraint that holds no Rust, so that the printed rule loads anywhere.
    pub(super) fn constrain(
        &mut self,
        native: Spelt<'_>,
        arguments: Vec<Var>,
        result: Option<Var>,
        span: Span,
    ) {
        let name = Name::from(native.to_string());
        self.shared.natives.add(Role::Constraint, name.clone(), NativeFn::spelt(native));
        let call = Call { name, arguments, results: result.into_iter().collect() };
        self.push_to(RuleSide::Left, span, Statement::Constraint { call, negated: false });
    }

    /// Adds the rewrite that runs a `rust` block, whose value may replace an op.
    pub(super) fn call_rust_block(&mut self, block: &Block, replaced: Option<Var>) {
        let mut function = RuleFn::default();
        // What the guard binds with `let` is found again by running it up to there.
        let wanted = Mentions::of(block);
        let binds_wanted = |condition: &Expr| matches!(condition, Expr::Let(it) if Mentions::of(&it.pat).overlaps(&wanted));
        let needed = self.conditions.iter().rposition(binds_wanted).map_or(0, |last| last + 1);
        function.conditions = self.conditions[..needed].to_vec();
        let replaced = replaced.map(|op| function.argument(op));
        function.steps.push(FnStep::Run(block.clone(), replaced));
        let mentions = function.mentions();
        for variable in self.variables.all_mut() {
            bind(&mut function, variable, None, &self.pattern.vars, &mentions, false);
        }
        let is_block = |it: &&Spanned<_>| matches!(it.node, Statement::Rewrite(_));
        let name = match self.pattern.rewrite.iter().filter(is_block).count() {
            0 => self.native_name.clone(),
            earlier => format!("{}#{}", self.native_name, earlier + 1).into(),
        };
        let call = self.add_native(Role::Rewrite, name, function, false);
        self.push(block.brace_token.span.join(), Statement::Rewrite(call));
    }

    fn add_native(&mut self, role: Role, name: Name, function: RuleFn, pure: bool) -> Call {
        let arguments = function.arguments.clone();
        self.shared.natives.add(
            role,
            name.clone(),
            NativeFn { pure, body: FnBody::Rule(function) },
        );
        Call { name, arguments, results: Vec::new() }
    }
}

/// Passes a variable to a function that mentions it, or that must test its Rust type.
fn bind(
    function: &mut RuleFn,
    variable: &mut Variable,
    source: Option<Var>,
    kinds: &Vars,
    mentions: &Mentions,
    is_test: bool,
) {
    let is_mentioned = mentions.get(&variable.name.to_string()).is_some();
    variable.used |= is_mentioned;
    if is_mentioned || is_test {
        let var = source.unwrap_or(variable.meaning.var());
        let rust_type = match &variable.meaning {
            Meaning::Attribute(attribute) => {
                match super::custom::unwrapping(&variable.name, attribute) {
                    Some((wrapper, unwrap)) => {
                        function.conditions.insert(0, unwrap);
                        Some(wrapper)
                    }
                    None => attribute.rust_type.as_deref().cloned(),
                }
            }
            _ => None,
        };
        let (name, argument) = (variable.name.clone(), function.argument(var));
        function.bindings.push(FnBinding { name, argument, kind: kinds[var], rust_type });
    }
}
