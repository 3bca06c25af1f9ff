//! From one plain rule to a typed `pdl` pattern and the natives that it calls.
//!
//! [`matching`] lowers the left side and [`creating`] the right. Both only state which types must
//! be equal; [`types`] works out afterwards where each comes from. [`rust`] gathers the guard and
//! all that must be computed into one native.

mod attributes;
mod creating;
mod custom;
mod finish;
mod matching;
mod rust;
mod slot;
mod types;
mod variables;

use ematch_runtime::hash::HashMap;
use ematch_runtime::ir::{self, Name};
use ematch_runtime::pattern::pdl::{Pattern, Statement};
use ematch_runtime::pattern::{Kind, Spanned, Var};
use proc_macro2::Span;

use self::types::Types;
use self::variables::{Op, Value, Variables};
use crate::desugar::Plain;
use crate::errors::bail;
use crate::natives::{FnStep, Natives};
use crate::vocabulary::{Vocabulary, count};

/// The tokens that the spans of lowered patterns stand for.
#[derive(Default)]
pub struct Tokens(Vec<Span>);

impl Tokens {
    fn number(&mut self, span: Span) -> ir::Span {
        self.0.push(span);
        ir::Span::at(self.0.len() - 1)
    }

    pub fn span(&self, number: ir::Span) -> Option<Span> {
        self.0.get(number.offset()?).copied()
    }
}

/// What the rules of a set share.
pub struct Common<'a> {
    /// The name of the set, which the names of its natives start with.
    pub set: String,
    pub vocabulary: &'a Vocabulary,
    pub natives: Natives,
    pub tokens: Tokens,
}

/// Lowers a rule that is written at `span`.
pub fn rule(rule: &Plain, span: Span, shared: &mut Common<'_>) -> syn::Result<Pattern> {
    let pattern = Pattern::new(Some(rule.name.as_str().into()), shared.tokens.number(span));
    let lowering = Lowering {
        native_name: format!("{}::{}", shared.set, rule.name).into(),
        vocabulary: shared.vocabulary,
        shared,
        pattern,
        side: RuleSide::Left,
        variables: Variables::default(),
        types: Types::default(),
        results: HashMap::default(),
        matched: Vec::new(),
        created: Vec::new(),
        conditions: Vec::new(),
        steps: Vec::new(),
    };
    lowering.run(&rule.body).map_err(|error| match rule.reversed {
        true => syn::Error::new(error.span(), format!("this `<=>` cannot be reversed: {error}")),
        false => error,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RuleSide {
    Left,
    Right,
}

struct Lowering<'a, 'v> {
    shared: &'a mut Common<'v>,
    vocabulary: &'v Vocabulary,
    native_name: Name,
    pattern: Pattern,
    /// The part of the pattern that statements go to.
    side: RuleSide,
    variables: Variables,
    types: Types,
    /// The `pdl.result` of each op and index that has one.
    results: HashMap<(Var, u32), Var>,
    /// The op of each `let` on the left.
    matched: Vec<(syn::Ident, Var)>,
    /// The ops of the right side, operands first.
    created: Vec<creating::CreatedOp<'v>>,
    /// The guard, cut at each `&&`.
    conditions: Vec<syn::Expr>,
    /// What the rule's native computes.
    steps: Vec<FnStep>,
}

impl Lowering<'_, '_> {
    fn run(mut self, body: &crate::ast::Body) -> syn::Result<Pattern> {
        body.statements.iter().try_for_each(|statement| self.statement(statement))?;
        let root = self.variables.op(&body.root)?;
        self.pattern.root = Some(root.var);
        self.check_connected(root.var)?;
        self.variables.check_bound()?;
        self.conditions.extend(body.guards.iter().flat_map(rust::conditions));

        self.side = RuleSide::Right;
        self.variables.close_left_side();
        body.actions.iter().try_for_each(|action| self.action(action))?;
        self.settle_types(&root)?;
        self.call_rule_native(&root, body.root.span())?;
        self.variables.check_used()?;
        Ok(self.finish())
    }

    fn var(&mut self, kind: Kind) -> Var {
        self.pattern.vars.add(kind)
    }

    /// Appends a statement to the side that is being lowered.
    fn push(&mut self, span: Span, statement: Statement) {
        self.push_to(self.side, span, statement);
    }

    fn push_to(&mut self, side: RuleSide, span: Span, statement: Statement) {
        let statement = Spanned::new(statement, self.shared.tokens.number(span));
        match side {
            RuleSide::Left => self.pattern.matching.push(statement),
            RuleSide::Right => self.pattern.rewrite.push(statement),
        }
    }

    /// One result of an op.
    fn result(&mut self, op: &Op, index: u32, span: Span) -> syn::Result<Value> {
        let ty = match op.types.get(index as usize) {
            Some(&ty) => Some(ty),
            None if op.open => None,
            None => bail!(span, "the op has {}", count(op.types.len(), "result")),
        };
        if let Some(&var) = self.results.get(&(op.var, index)) {
            return Ok(Value { var, ty });
        }
        let var = self.var(Kind::Value);
        self.push(span, Statement::Result(var, op.var, index));
        self.results.insert((op.var, index), var);
        Ok(Value { var, ty })
    }

    /// The result of an op that is used as a value.
    fn only_result(&mut self, op: &Op, span: Span) -> syn::Result<Value> {
        if op.open || op.types.len() != 1 {
            let listed = count(op.types.len(), "result");
            let has = if op.open { "any number of results" } else { &listed };
            bail!(
                span,
                "this op has {has}, so it is no single value; name it with `let`, and use `op.0` or `..op`"
            );
        }
        self.result(op, 0, span)
    }

    /// All the results of an op, as a range.
    fn all_results(&mut self, op: &Op, span: Span) -> Var {
        let var = self.var(Kind::Values);
        self.push(span, Statement::Results(var, op.var, None));
        var
    }
}
