//! Recognising a loop of blocks that steps a variable up to a bound, as a structured loop does.

use crate::arith::IntPredicate;
use crate::egraph::ScopeId;
use crate::ir::{Action, Bound, Branch, ForLoop, Module, OpId, Selector, ValueId};
use crate::program::Outline;
use crate::program::control::trip_count;

/// A loop whose variable lies between its bounds throughout `body` and the scopes that it dominates.
/// With fewer than two trips, it has its first value there.
#[derive(Clone, Debug)]
pub(super) struct CountedLoop {
    pub variable: ValueId,
    pub bounds: ForLoop<'static>,
    pub body: ScopeId,
    pub trips: Option<u128>,
}

/// A loop's header, with the scopes that have an edge to it.
struct Header<'a> {
    module: &'a Module,
    outline: &'a Outline,
    scope: ScopeId,
    entry: ScopeId,
    latches: Vec<ScopeId>,
}

/// The loop of a header, if that or its only latch ends with the test.
pub(super) fn counted_loop<'a>(
    module: &Module,
    outline: &Outline,
    predecessors: impl Fn(ScopeId) -> &'a [ScopeId],
    scope: ScopeId,
) -> Option<CountedLoop> {
    let (latches, entries): (Vec<_>, Vec<_>) =
        predecessors(scope).iter().partition(|&&it| dominates(outline, scope, it));
    let &[entry] = &entries[..] else { return None };
    let header = Header { module, outline, scope, entry, latches };
    let is_body = |it: ScopeId| {
        predecessors(it).len() == 1
            && header.latches.iter().all(|&latch| dominates(outline, it, latch))
    };
    let tested_first = || {
        let (body, variable, upper, is_unsigned) = header.test(scope, is_body)?;
        let it = header.with_bounds(variable, body, upper, is_unsigned)?;
        // A variable that is below some bound cannot wrap around by a step of 1.
        let steps_by_one = matches!(it.bounds.step, Bound::Value(step)
            if module.small_constants(&[step]).is_some_and(|it| it == [1]));
        // Without a trip the test sees only the first value, and that decides it.
        let body = if it.trips == Some(0) { scope } else { body };
        (steps_by_one || it.trips.is_some()).then_some(CountedLoop { body, ..it })
    };
    let tested_last = || {
        let &[latch] = &header.latches[..] else { return None };
        let (body, next, upper, is_unsigned) = header.test(latch, |it| it == scope)?;
        let variable = header.passed(latch).and_then(|values| {
            let arguments = module.arguments(outline.scopes[scope.index()].block);
            Some(arguments[values.iter().position(|&it| it == next)?])
        })?;
        // The first trip is made untested, so only constants can show that it is within the bounds.
        header.with_bounds(variable, body, upper, is_unsigned).filter(|it| it.trips > Some(0))
    };
    tested_first().or_else(tested_last)
}

fn dominates(outline: &Outline, dominator: ScopeId, scope: ScopeId) -> bool {
    let dominator = &outline.scopes[dominator.index()];
    (dominator.start..dominator.reach).contains(&outline.scopes[scope.index()].start)
}

impl<'a> Header<'a> {
    fn branch(&self, scope: ScopeId) -> Option<(OpId, Branch<'a>)> {
        let terminator = self.outline.sites[self.outline.scopes[scope.index()].end as usize].op;
        let Action::Branch(branch) = self.module.action(terminator)? else { return None };
        Some((terminator, branch))
    }

    /// The values that a scope passes to the header, if it has just one edge there.
    fn passed(&self, from: ScopeId) -> Option<&'a [ValueId]> {
        let (terminator, branch) = self.branch(from)?;
        let (op, block) = (&self.module[terminator], self.outline.scopes[self.scope.index()].block);
        let mut edges = op.successors().iter().zip(&branch.edges).filter(|it| *it.0 == block);
        let (_, edge) = edges.next().filter(|_| edges.next().is_none())?;
        Some(&op.operands[edge.clone()])
    }

    /// The operands of the op that defines a value, and its predicate if it has one, if the op stands
    /// for this arithmetic.
    fn arithmetic(
        &self,
        value: ValueId,
        name: &str,
    ) -> Option<([ValueId; 2], Option<IntPredicate>)> {
        let op = &self.module[self.module.defining_op(value)?];
        let description = self.module.dialects().op(&op.name)?;
        let arithmetic = description.arithmetic().filter(|it| it.name() == name)?;
        if description.undescribed_property(&op.properties).is_some() {
            return None;
        }
        let properties = arithmetic.to_arith(&op.properties)?;
        let predicate = properties.get("predicate").and_then(IntPredicate::from_attribute);
        Some((op.operands[..].try_into().ok()?, predicate))
    }

    /// For a scope that goes on to a successor which `stays` only if one value is below another: that
    /// successor, the two values, and whether they are compared as unsigned numbers.
    fn test(
        &self,
        scope: ScopeId,
        stays: impl Fn(ScopeId) -> bool,
    ) -> Option<(ScopeId, ValueId, ValueId, bool)> {
        let (terminator, _) =
            self.branch(scope).filter(|it| matches!(it.1.selector, Selector::Condition))?;
        let op = &self.module[terminator];
        let mut arms = op.successors().iter().map(|&it| self.outline.scope_of(it)).enumerate();
        let (arm, body) = arms.find_map(|(arm, it)| Some((arm, it.filter(|&it| stays(it))?)))?;
        let ([left, right], predicate) = self.arithmetic(op.operands[0], "arith.cmpi")?;
        match if arm == 0 { predicate? } else { predicate?.negated() } {
            IntPredicate::Slt => Some((body, left, right, false)),
            IntPredicate::Ult => Some((body, left, right, true)),
            IntPredicate::Sgt => Some((body, right, left, false)),
            IntPredicate::Ugt => Some((body, right, left, true)),
            _ => None,
        }
    }

    /// The loop, if `variable` is an argument of the header to which each latch adds the same step.
    fn with_bounds(
        &self,
        variable: ValueId,
        body: ScopeId,
        upper: ValueId,
        is_unsigned: bool,
    ) -> Option<CountedLoop> {
        let arguments = self.module.arguments(self.outline.scopes[self.scope.index()].block);
        let number = arguments.iter().position(|&it| it == variable)?;
        let passed = |from: ScopeId| Some(self.passed(from)?[number]);
        let next = passed(*self.latches.first()?)
            .filter(|&next| self.latches.iter().all(|&it| passed(it) == Some(next)))?;
        let step = match self.arithmetic(next, "arith.addi")?.0 {
            [left, step] | [step, left] if left == variable => step,
            _ => return None,
        };
        let [lower, upper, step] = [passed(self.entry)?, upper, step].map(Bound::Value);
        let bounds = ForLoop { lower, upper, step, is_unsigned, initial: 0..0, constant: None };
        let trips = trip_count(self.module, &bounds, |value| value);
        Some(CountedLoop { variable, bounds, body, trips })
    }
}
