//! The match part of a pattern as a straight line of steps.
//!
//! The first time that a variable of the pattern is reached it is bound, and its own conditions are
//! tested. Every later time it is only compared with what it was bound to.

use crate::ir::{Diagnostic, Span};
use crate::pattern::matcher::{self, Matcher, Scope, Step};
use crate::pattern::pdl::{Operation, Pattern, Statement};
use crate::pattern::{
    Call, Count, Instruction, Kind, MAX_NESTING, Query, Spanned, Success, Test, Var, Vars,
};

use super::roots::{self, Climb};
use super::{Definitions, ListSlot, constant, result_place, values_for};

/// The matcher of a pattern. The inputs of `success` are variables of the pattern.
pub(super) fn matcher(
    pattern: &Pattern,
    definitions: &Definitions<'_>,
    mut success: Success,
) -> Result<Matcher, Diagnostic> {
    let route = roots::route(pattern, definitions)?;
    let mut builder = MatcherBuilder {
        pattern,
        definitions,
        bound: vec![None; pattern.vars.len()],
        vars: Vars::default(),
        steps: Vec::new(),
        depth: 0,
    };
    let root = builder.vars.add(Kind::Operation);
    builder.bind(route.start, root, None)?;
    for climb in &route.climbs {
        builder.climb(climb)?;
    }
    for statement in &pattern.matching {
        builder.remaining(statement)?;
    }
    for input in &mut success.inputs {
        *input = builder.bound[input.index()].ok_or_else(|| {
            let message = "the rewrite uses this value, but nothing in the pattern binds it";
            Diagnostic::error(builder.span_of(*input), message)
        })?;
    }
    builder.push(Step::Success(success), pattern.span);
    let body = matcher::nest(builder.steps, 0)?;
    Ok(Matcher { name: pattern.name.clone(), vars: builder.vars, root, body, span: pattern.span })
}

struct MatcherBuilder<'a> {
    pattern: &'a Pattern,
    definitions: &'a Definitions<'a>,
    /// For each variable of the pattern, the matcher's variable that holds it.
    bound: Vec<Option<Var>>,
    vars: Vars,
    /// A loop stands here without a body, for all that follows it.
    steps: Scope,
    /// How many ops are being bound, one within the other.
    depth: usize,
}

impl MatcherBuilder<'_> {
    fn span_of(&self, var: Var) -> Span {
        self.definitions.get(var).map_or(self.pattern.span, |statement| statement.span)
    }

    fn push(&mut self, step: Step, span: Span) {
        self.steps.push(Spanned::new(step, span));
    }

    fn test(&mut self, test: Test, span: Span) {
        self.push(Step::Test(test), span);
    }

    /// Runs a query, and goes on only if it found something.
    fn fetch(&mut self, query: Query, kind: Kind, span: Span) -> Var {
        let (var, is_nullable) = (self.vars.add(kind), query.is_nullable());
        self.push(Step::Do(Instruction::Let(var, query)), span);
        if is_nullable {
            self.test(Test::NotNull(var), span);
        }
        var
    }

    /// Notes that `found` holds `var`, and says whether this is the first time. If not, tests that
    /// the two agree.
    fn reach(&mut self, var: Var, found: Var) -> bool {
        let first = *self.bound[var.index()].get_or_insert(found);
        if first != found {
            self.test(Test::Equal(found, first), self.span_of(var));
        }
        first == found
    }

    /// Binds `var` to `found` and tests its conditions, but not the operand `skipped` of an op.
    fn bind(&mut self, var: Var, found: Var, skipped: Option<ListSlot>) -> Result<(), Diagnostic> {
        let (true, Some(statement)) = (self.reach(var, found), self.definitions.get(var)) else {
            return Ok(());
        };
        let span = statement.span;
        match &statement.node {
            Statement::Operation(_, op) => return self.operation(op, found, skipped, span),
            Statement::Operand(_, Some(ty)) => {
                return self.typed(*ty, Query::ValueType(found), span);
            }
            Statement::Attribute(_, Some(ty)) => {
                return self.typed(*ty, Query::AttributeType(found), span);
            }
            Statement::Type(_, Some(ty)) => self.test(Test::Type(found, ty.clone()), span),
            Statement::Types(_, Some(types)) => self.test(Test::Types(found, types.clone()), span),
            Statement::ConstantAttribute(_, value) => {
                self.test(Test::Attribute(found, value.clone()), span);
            }
            other => {
                if let Some((parent, place)) = result_place(other) {
                    let op = self.fetch(Query::DefiningOp(found), Kind::Operation, span);
                    let result = self.fetch(place.result_of(op), self.pattern.vars[var], span);
                    self.test(Test::Equal(result, found), span);
                    return self.bind(parent, op, None);
                }
            }
        }
        Ok(())
    }

    fn typed(&mut self, ty: Var, query: Query, span: Span) -> Result<(), Diagnostic> {
        let found = self.fetch(query, self.pattern.vars[ty], span);
        self.bind(ty, found, None)
    }

    fn operation(
        &mut self,
        op: &Operation,
        found: Var,
        skipped: Option<ListSlot>,
        span: Span,
    ) -> Result<(), Diagnostic> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = format!("a pattern may nest operations at most {MAX_NESTING} deep");
            return Err(Diagnostic::error(span, message));
        }
        self.test_shape(op, found, span);
        let kinds = &self.pattern.vars;
        for (name, attribute) in &op.attributes {
            let value = self.fetch(Query::Attribute(found, name.clone()), Kind::Attribute, span);
            self.bind(*attribute, value, None)?;
        }
        for (operand, place) in ListSlot::of_each(&op.operands, kinds) {
            if Some(place) != skipped {
                let value = self.fetch(place.operand_of(found), kinds[operand], span);
                self.bind(operand, value, None)?;
            }
        }
        for (ty, place) in ListSlot::of_each(&op.types, kinds) {
            let result = self.fetch(place.result_of(found), values_for(kinds[ty]), span);
            self.typed(ty, Query::ValueType(result), span)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn test_shape(&mut self, op: &Operation, found: Var, span: Span) {
        if let Some(name) = &op.name {
            self.test(Test::Name(found, name.clone()), span);
        }
        if let Some(count) = self.count(&op.operands) {
            self.test(Test::OperandCount(found, count), span);
        }
        if let Some(count) = self.count(&op.types) {
            self.test(Test::ResultCount(found, count), span);
        }
    }

    /// How long a list must be to match these entries, unless any length will do.
    fn count(&self, list: &[Var]) -> Option<Count> {
        let singles = list.iter().filter(|&&var| !self.pattern.vars[var].is_range()).count();
        match singles == list.len() {
            true => Some(Count::Exactly(singles as u32)),
            false => (singles > 0).then_some(Count::AtLeast(singles as u32)),
        }
    }

    /// Goes up from a bound variable to another root, through results and their users.
    fn climb(&mut self, climb: &Climb) -> Result<(), Diagnostic> {
        if self.bound[climb.root.index()].is_some() {
            return Ok(());
        }
        let mut found = self.bound[climb.connector.index()].expect("an earlier root binds it");
        for &(var, place) in &climb.path {
            let (kind, span) = (self.pattern.vars[var], self.span_of(var));
            if kind == Kind::Operation {
                found = self.user(found, place, span);
                self.bind(var, found, Some(place).filter(|&place| place != ListSlot::Group(None)))?;
            } else {
                found = self.fetch(place.result_of(found), kind, span);
                self.reach(var, found);
            }
        }
        Ok(())
    }

    /// Loops over the ops that have `value` as their operand at `place`.
    fn user(&mut self, value: Var, place: ListSlot, span: Span) -> Var {
        let kind = self.vars[value];
        let used = match kind.is_range() {
            true => self.fetch(Query::Extract(value, 0), Kind::Value, span),
            false => value,
        };
        let range = self.fetch(Query::Users(used), Kind::Operations, span);
        let element = self.vars.add(Kind::Operation);
        self.push(Step::ForEach { element, range, body: Vec::new() }, span);
        let operand = self.fetch(place.operand_of(element), kind, span);
        self.test(Test::Equal(operand, value), span);
        element
    }

    /// Emits what no walk from a root reaches: constraints, and results that no matched op uses.
    fn remaining(&mut self, statement: &Spanned<Statement>) -> Result<(), Diagnostic> {
        if let Statement::Constraint { call, negated } = &statement.node {
            return self.constraint(call, *negated, statement.span);
        }
        if let Some((parent, place)) = result_place(&statement.node)
            && let var = statement.node.results()[0]
            && let (None, Some(op)) = (self.bound[var.index()], self.bound[parent.index()])
        {
            let result = self.fetch(place.result_of(op), self.pattern.vars[var], statement.span);
            self.reach(var, result);
        }
        Ok(())
    }

    fn constraint(&mut self, call: &Call, negated: bool, span: Span) -> Result<(), Diagnostic> {
        let arguments = call.arguments.iter().map(|&var| self.argument(var));
        let arguments = arguments.collect::<Option<_>>().ok_or_else(|| {
            let message =
                "constraint argument is not reachable from the pattern root and is not a constant";
            Diagnostic::error(span, message)
        })?;
        let results: Vec<Var> =
            call.results.iter().map(|&var| self.vars.add(self.pattern.vars[var])).collect();
        let lowered = Call { name: call.name.clone(), arguments, results: results.clone() };
        self.test(Test::Constraint { call: lowered, negated }, span);
        for (&var, found) in call.results.iter().zip(results) {
            self.reach(var, found);
        }
        Ok(())
    }

    /// What holds an argument of a constraint, if it is bound or constant.
    fn argument(&mut self, var: Var) -> Option<Var> {
        if self.bound[var.index()].is_none() {
            let statement = self.definitions.get(var)?;
            let query = constant(&statement.node)?;
            let value = self.fetch(query, self.pattern.vars[var], statement.span);
            self.reach(var, value);
        }
        self.bound[var.index()]
    }
}
