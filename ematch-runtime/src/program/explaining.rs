//! Explanations of what a saturation found.

use super::Saturated;
use crate::advice;
use crate::engine::Heads;
use crate::explain::{Explanation, Proofs, Trace};
use crate::ir::{Attribute, Diagnostic, Error, Module, OpId};
use crate::rules::RuleInfo;

/// What a run writes down about its graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Recording {
    Off,
    On,
    /// It fails as soon as two different constants are in one class.
    UntilClash,
}

impl Saturated {
    /// Why two results of a function are equal; see [`are_equal`](Self::are_equal). It is `None` if
    /// they are not, or if `Optimizer::explain` was off. Each call replays the whole saturation
    /// of the function.
    pub fn explain(&self, graph: usize, [left, right]: [usize; 2]) -> Option<Explanation> {
        self.are_equal(graph, [left, right]).filter(|&are_equal| are_equal)?;
        let (heads, unit) = &self.units[graph];
        let heads = &self.heads[*heads];
        let mut proofs = Proofs::replay(unit.trace.as_ref()?, heads);
        let mut term = |index| Some(proofs.class(unit.imported.results().nth(index)?));
        let claim = (format!("result {left} equals result {right}"), [term(left)?, term(right)?]);
        Some(proofs.explain(vec![claim], &self.rules, heads))
    }

    /// For each function that has equal results, why they are.
    pub(crate) fn explain_results(&self) -> Vec<Explanation> {
        let several =
            self.units.iter().filter(|(_, unit)| unit.imported.results().nth(1).is_some());
        let explanations = several.filter_map(|(heads, unit)| {
            let mut proofs = Proofs::replay(unit.trace.as_ref()?, &self.heads[*heads]);
            let claims = unit.imported.equal_results(&mut proofs);
            (!claims.is_empty()).then(|| proofs.explain(claims, &self.rules, &self.heads[*heads]))
        });
        explanations.collect()
    }
}

/// Explains the first two different constants that met, as an error at their function.
pub(super) fn clash(
    trace: &Trace,
    rules: &[RuleInfo],
    heads: &Heads,
    (module, function): (&Module, OpId),
) -> Option<Error> {
    let proofs = Proofs::replay(trace, heads);
    let constants = proofs.clash(heads)?;
    let value = |head| heads.op(head).and_then(|op| op.attribute("value"));
    let [one, other]: [&Attribute; 2] = [value(constants[0].1)?, value(constants[1].1)?];
    let claim = (format!("{one} equals {other}"), constants.map(|(term, _)| term));
    let explanation = proofs.explain(vec![claim], rules, heads);
    let span = module[function].span;
    let message =
        format!("the rules prove the constants {one} and {other} equal, so one of them is wrong");
    let error = Diagnostic::error(span, message)
        .with_note(span, explanation.to_string())
        .with_note(span, format!("{} looks for wrong rules", advice::CHECK_RULES));
    Some(module.source().error(error).with_kind(crate::ir::ErrorKind::Contradiction))
}
