//! Instantiates a pattern: builds the ops that it would match, and runs its guards and its rewrite.

use std::cell::Cell;

use super::Stop;
use super::choices::UnmentionedFlag;
use super::terms::{FactSource, Terms};
use super::typing::Typing;
use crate::arith::Scalar;
use crate::hash::HashMap;
use crate::ir::{Attribute, Dialects, Error, Name, Type};
use crate::pattern::pdl::{Operation, Pattern, Replacement, Statement};
use crate::pattern::{Call, Var};
use crate::rules::{
    AnyAnalysis, Context, Creation, Host, Item, Items, Native, NativeKind, Op, Part, Types, Values,
    find_native,
};

/// A pattern with its natives resolved.
pub(super) struct ResolvedRule<'a> {
    pub(super) pattern: &'a Pattern,
    dialects: Dialects,
    natives: HashMap<(NativeKind, Name), Native<'a>>,
    pub(super) analyses: &'a [AnyAnalysis],
    wants_facts: Cell<bool>,
}

/// One way to fill in what a pattern leaves open.
#[derive(Clone, Copy)]
pub(super) struct Instantiation<'a> {
    pub(super) typing: &'a Typing,
    pub(super) attributes: &'a [(Var, Attribute)],
    pub(super) flags: &'a [UnmentionedFlag],
    /// The value of each variable, and whether the analyses know it, if they are to run.
    pub(super) inputs: Option<&'a [(Scalar, bool)]>,
}

impl<'a> Instantiation<'a> {
    pub(super) fn new(typing: &'a Typing, attributes: &'a [(Var, Attribute)]) -> Self {
        Self { typing, attributes, flags: &[], inputs: None }
    }
}

impl<'a> ResolvedRule<'a> {
    pub(super) fn new(
        part: &'a dyn Part,
        pattern: &'a Pattern,
        analyses: &'a [AnyAnalysis],
    ) -> Result<Self, Error> {
        let mut natives = HashMap::default();
        for statement in pattern.matching.iter().chain(&pattern.rewrite) {
            let (kind, call) = match &statement.node {
                Statement::Constraint { call, .. } => (NativeKind::Constraint, call),
                Statement::Rewrite(call) => (NativeKind::Rewrite, call),
                _ => continue,
            };
            let kinds = [&call.arguments, &call.results].map(|it| pattern.vars.kinds(it));
            let native = find_native(part, kind, &call.name, kinds, statement.span);
            natives.insert((kind, call.name.clone()), native.map_err(|fault| part.locate(fault))?);
        }
        let dialects = part.dialects().unwrap_or_default();
        Ok(Self { pattern, dialects, natives, analyses, wants_facts: Cell::new(false) })
    }

    /// Whether a native of the rule has read an analysis fact in any instantiation so far.
    pub(super) fn wants_facts(&self) -> bool {
        self.wants_facts.get()
    }

    /// The types of the rule's variables: the operands that it binds without matching an op.
    pub(super) fn variable_types<'t>(&self, typing: &'t Typing) -> impl Iterator<Item = &'t Type> {
        self.pattern.matching.iter().flat_map(|statement| match statement.node {
            Statement::Operand(var, _) => typing.of(var),
            _ => &[],
        })
    }

    /// Runs only the guards that read types and attributes. This rejects most instantiations before
    /// any op is built.
    pub(super) fn admits(&self, choice: Instantiation<'_>) -> Result<bool, Stop> {
        let needs_ops = |statement: &&Statement| {
            use Statement::{Operand, Operation, Result, Results};
            matches!(statement, Operand(..) | Operation(..) | Result(..) | Results(..))
        };
        let statements = self.pattern.matching.iter().map(|statement| &statement.node);
        PatternEvaluator::new(self, choice).evaluate(statements.filter(|it| !needs_ops(it)))
    }

    /// The ops that the rule matches and then creates, and the number of matched ones. `None` if
    /// a guard fails. With `facts` the guards are given those, and no analysis runs.
    pub(super) fn instantiate<'r>(
        &'r self,
        choice: Instantiation<'_>,
        facts: Option<&'r dyn FactSource>,
    ) -> Result<Option<(Terms<'r>, usize)>, Stop> {
        let mut evaluator = PatternEvaluator::new(self, choice);
        evaluator.terms.fact_source = facts;
        if !evaluator.evaluate(self.pattern.matching.iter().map(|statement| &statement.node))? {
            return Ok(None);
        }
        let matched = evaluator.terms.nodes.len();
        evaluator.rewriting = true;
        let applies =
            evaluator.evaluate(self.pattern.rewrite.iter().map(|statement| &statement.node))?;
        Ok(applies.then_some((evaluator.terms, matched)))
    }
}

/// Executes the statements of a pattern, creating the ops that a matcher would look for.
struct PatternEvaluator<'r, 'c> {
    rule: &'r ResolvedRule<'r>,
    choice: Instantiation<'c>,
    /// The inputs for the variables that are not bound yet.
    inputs: std::slice::Iter<'c, (Scalar, bool)>,
    rewriting: bool,
    terms: Terms<'r>,
    /// What each variable holds. One that is not bound is null.
    items: Vec<Item>,
}

impl<'r, 'c> PatternEvaluator<'r, 'c> {
    fn new(rule: &'r ResolvedRule<'r>, choice: Instantiation<'c>) -> Self {
        let mut items = vec![Item::Null; rule.pattern.vars.len()];
        for (var, attribute) in choice.attributes {
            items[var.index()] = Item::Attribute(attribute.clone());
        }
        let mut terms = Terms::new(&rule.dialects, &rule.wants_facts);
        if choice.inputs.is_some() {
            terms.facts.extend(rule.analyses.iter().map(AnyAnalysis::table));
        }
        let inputs = choice.inputs.unwrap_or_default().iter();
        Self { rule, choice, inputs, rewriting: false, terms, items }
    }

    /// Gives `false` where the rule turns out not to apply.
    fn evaluate<'s>(
        &mut self,
        statements: impl Iterator<Item = &'s Statement>,
    ) -> Result<bool, Stop> {
        for statement in statements {
            if !self.step(statement)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn step(&mut self, statement: &Statement) -> Result<bool, Stop> {
        let typing = self.choice.typing;
        match statement {
            Statement::Operand(var, _) => {
                let add = |ty: &Type| {
                    let input =
                        self.inputs.next().filter(|it| it.1).and_then(|it| it.0.to_attribute(ty));
                    self.terms.add_variable(ty.clone(), input)
                };
                let values = typing.of(*var).iter().map(add).collect();
                return Ok(self.set_values(*var, values));
            }
            Statement::Type(var, ty) => {
                let ty = ty.as_ref().or(typing.of(*var).first());
                self.items[var.index()] = ty.cloned().map_or(Item::Null, Item::Type);
            }
            Statement::Types(_, None) if self.rewriting => {}
            Statement::Types(var, types) => {
                let types = types.as_deref().unwrap_or(typing.of(*var));
                self.items[var.index()] = Item::Types(types.into());
            }
            Statement::ConstantAttribute(var, attribute) => {
                self.items[var.index()] = Item::Attribute(attribute.clone());
            }
            Statement::Operation(var, op) => {
                self.items[var.index()] = Item::Operation(self.create(*var, op)?)
            }
            Statement::Result(var, op, index) => {
                let result = self.values(&[*op]).into_iter().nth(*index as usize);
                return Ok(self.set_values(*var, result.into_iter().collect()));
            }
            Statement::Results(var, op, index) => {
                let results = self.values(&[*op]).into_iter().skip(index.unwrap_or(0) as usize);
                return Ok(self.set_values(*var, results.collect()));
            }
            Statement::Range(var, parts) => {
                self.items[var.index()] = match self.rule.pattern.vars[*var] {
                    crate::pattern::Kind::Values => Item::Values(self.values(parts)),
                    _ => self.types(parts).map_or(Item::Null, Item::Types),
                };
            }
            Statement::Constraint { call, negated } => {
                let holds = self.call(NativeKind::Constraint, call)?;
                return Ok(holds.is_none_or(|holds| holds != *negated));
            }
            Statement::Rewrite(call) => {
                return Ok(self.call(NativeKind::Rewrite, call)? == Some(true));
            }
            Statement::Replace(op, Replacement::Operation(new)) | Statement::Union(op, new) => {
                self.equate(*op, &[*new])?;
            }
            Statement::Replace(op, Replacement::Values(new)) => self.equate(*op, new)?,
            Statement::Attribute(..) | Statement::Erase(_) => {}
        }
        Ok(true)
    }

    fn create(&mut self, var: Var, op: &Operation) -> Result<Op, Stop> {
        let name = op.name.as_ref().expect("typing has refused ops without a name");
        let bound = op.attributes.iter().filter_map(|(name, var)| match &self.items[var.index()] {
            Item::Attribute(attribute) => Some((name.clone(), attribute.clone())),
            _ => None,
        });
        let flag = self.choice.flags.iter().filter(|flag| flag.op == var);
        let attributes: Vec<_> =
            bound.chain(flag.map(|it| (it.name.clone(), it.value.clone()))).collect();
        let mut types = self.types(&op.types).filter(|types| !types.is_empty());
        if types.is_none() && !self.rule.dialects.can_infer_results(name) {
            types = self.replaced_types(var);
        }
        let (operands, result_types) = (&self.values(&op.operands), types.as_deref());
        Ok(self.terms.create(Creation { name, operands, attributes: &attributes, result_types })?)
    }

    /// The result types of the op that a created one is going to replace.
    fn replaced_types(&self, new: Var) -> Option<Types> {
        let old = self.rule.pattern.rewrite.iter().find_map(|statement| match statement.node {
            Statement::Replace(old, Replacement::Operation(with)) | Statement::Union(old, with) => {
                (with == new).then_some(old)
            }
            _ => None,
        })?;
        Some((&self.terms as &dyn Host).types_of(&self.values(&[old])))
    }

    /// Gives nothing if an argument is not bound.
    fn call(&mut self, kind: NativeKind, call: &Call) -> Result<Option<bool>, Stop> {
        let arguments: Items =
            call.arguments.iter().map(|var| self.items[var.index()].clone()).collect();
        if arguments.contains(&Item::Null) {
            return Ok(None);
        }
        let mut results = Items::new();
        let native = &self.rule.natives[&(kind, call.name.clone())];
        let holds = native.call(&mut Context::new(&mut self.terms), &arguments, &mut results)?;
        for (var, result) in call.results.iter().zip(results) {
            self.items[var.index()] = result;
        }
        Ok(Some(holds))
    }

    fn equate(&mut self, old: Var, new: &[Var]) -> Result<(), Stop> {
        let (old, new) = (self.values(&[old]), self.values(new));
        let united = (&mut self.terms as &mut dyn Host).union_all(&old, &new);
        united.map_err(|error| Stop::Wrong(error.message().into()))
    }

    /// Gives `false` if the variable holds a single value and there is not exactly one.
    fn set_values(&mut self, var: Var, values: Values) -> bool {
        self.items[var.index()] = match values[..] {
            _ if self.rule.pattern.vars[var].is_range() => Item::Values(values),
            [value] => Item::Value(value),
            _ => return false,
        };
        true
    }

    /// Values, ranges and the results of ops, in one list.
    fn values(&self, vars: &[Var]) -> Values {
        let of = |var: &Var| match &self.items[var.index()] {
            Item::Value(value) => Values::from_slice(&[*value]),
            Item::Values(values) => values.clone(),
            Item::Operation(op) => self.terms.results(*op),
            _ => Values::new(),
        };
        vars.iter().flat_map(of).collect()
    }

    /// Types and ranges in one list, unless one is not bound.
    fn types(&self, vars: &[Var]) -> Option<Types> {
        vars.iter().try_fold(Types::new(), |mut list, var| {
            match &self.items[var.index()] {
                Item::Type(ty) => list.push(ty.clone()),
                Item::Types(types) => list.extend(types.iter().cloned()),
                _ => return None,
            }
            Some(list)
        })
    }
}
