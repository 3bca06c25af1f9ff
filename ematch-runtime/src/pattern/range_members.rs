//! Tries every member of a class where a matcher asks for the op that defines a *range*.
//!
//! The dialect has `ematchify` leave that question as it is, which on an e-graph would see one
//! member only. This step closes the gap just before a matcher runs, so it has no printed form.

use crate::ir::{Diagnostic, Span};

use super::matcher::{self, Matcher, Scope, Step};
use super::{Instruction, Kind, Query, Spanned, Test, Var, Vars};

/// The variable that an instruction sets to the defining op of a range, and that range.
pub(super) fn asked_of_range(instruction: &Instruction, vars: &Vars) -> Option<(Var, Var)> {
    match *instruction {
        Instruction::Let(op, Query::DefiningOp(range)) if vars[range].is_range() => {
            Some((op, range))
        }
        _ => None,
    }
}

/// Turns the null check of each such op into a loop over the class of the range's first value.
pub(super) fn try_all(matcher: &mut Matcher) -> Result<(), Diagnostic> {
    let states = vec![State::Plain; matcher.vars.len()];
    let mut widener = Widener { vars: &mut matcher.vars, states };
    matcher.body = widener.scope(std::mem::take(&mut matcher.body), 0)?;
    Ok(())
}

/// What is known of a variable of the original matcher.
#[derive(Clone, Copy)]
enum State {
    Plain,
    /// It is the defining op of this range, and nothing has looked at it yet.
    Unchecked(Var),
    /// This op of a loop stands for it.
    Replaced(Var),
}

struct Widener<'a> {
    vars: &'a mut Vars,
    states: Vec<State>,
}

impl Widener<'_> {
    fn scope(&mut self, steps: Scope, depth: usize) -> Result<Scope, Diagnostic> {
        let mut line = Scope::with_capacity(steps.len());
        let mut replaced = Vec::new();
        for Spanned { node: mut step, span } in steps {
            if let Step::Test(Test::NotNull(op)) = step
                && let State::Unchecked(range) = self.states[op.index()]
            {
                self.states[op.index()] = State::Replaced(self.open_loop(range, &mut line, span));
                replaced.push((op, range));
                continue;
            }
            step.map_operands(|var| self.used(var));
            if let Step::Do(instruction) = &step
                && let Some((op, range)) = asked_of_range(instruction, self.vars)
            {
                self.states[op.index()] = State::Unchecked(range);
            }
            for scope in step.scopes_mut() {
                let depth = depth + replaced.len() + 1;
                matcher::check_nesting(depth, span)?;
                *scope = self.scope(std::mem::take(scope), depth)?;
            }
            line.push(Spanned::new(step, span));
        }
        replaced
            .into_iter()
            .for_each(|(op, range)| self.states[op.index()] = State::Unchecked(range));
        matcher::nest(line, depth)
    }

    /// What a step uses instead of a variable. An op that has been looked at must stay that op.
    fn used(&mut self, var: Var) -> Var {
        if let State::Replaced(other) = self.states[var.index()] {
            return other;
        }
        self.states[var.index()] = State::Plain;
        var
    }

    /// Opens a loop for the rest of the scope, and gives the op of the member at hand.
    fn open_loop(&mut self, range: Var, line: &mut Scope, span: Span) -> Var {
        let [first, members, element, op] =
            [Kind::Value, Kind::Values, Kind::Value, Kind::Operation].map(|it| self.vars.add(it));
        let steps = [
            Step::Do(Instruction::Let(first, Query::Extract(range, 0))),
            Step::Test(Test::NotNull(first)),
            Step::Do(Instruction::Let(members, Query::ClassValues(first))),
            Step::ForEach { element, range: members, body: Vec::new() },
            Step::Do(Instruction::Let(op, Query::DefiningOp(element))),
            Step::Test(Test::NotNull(op)),
        ];
        line.extend(steps.map(|step| Spanned::new(step, span)));
        op
    }
}
