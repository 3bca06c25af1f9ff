//! From a unit to a cheaper one, straight through its e-graph.
//!
//! Ops with effects stay in a skeleton of blocks. The others float: they are imported without a
//! place, and saturated. Then `selection` chooses a safe term for each use, `placement` decides where
//! its nodes are computed, and `edit` lists the changes to the module.
//!
//! The input's own op is always a safe choice. Where a value has no other, its op is pinned and the
//! unit is imported again, so that all around it is still optimised.

mod anchors;
mod availability;
mod candidates;
mod edit;
mod explanation;
mod head_facts;
mod liveness;
mod placement;
mod poison;
mod selection;
mod terms;

use anchors::{Anchors, always_traps};
use candidates::Candidates;
use edit::Edit;
use head_facts::{Hazard, HeadFactTable, InRules};
use placement::Placement;
use poison::PoisonGuard;
use selection::Pins;
use slotmap::SecondaryMap;
use terms::{Safety, Terms};

use super::explaining::clash;
use super::stored::is_function;
use super::units::{UnitResult, Worker};
use super::{Costs, Job, OpaqueOp, Outline, Recording};
use crate::engine::Report;
use crate::explain::Explanation;
use crate::hash::IndexSet;
use crate::ir::{Effects, Error, OpId, ValueId};

/// For so many attempts only the lowest ops without a safe term are pinned. Then all are, which
/// bounds the number of attempts.
const SPARING_ATTEMPTS: usize = 3;

/// What is to become of a unit.
pub(crate) struct Improvement {
    pub(crate) owner: OpId,
    /// The changes, if they gain something.
    pub(crate) edit: Option<Edit>,
    /// Whether what the rules proved could not be believed, so that nothing is changed.
    pub(crate) is_abandoned: bool,
    pub(crate) explanation: Option<Explanation>,
    pub(crate) opaque_ops: IndexSet<OpaqueOp>,
}

/// Finds cheaper forms of the units of a module, which it only reads.
pub(crate) struct Improver<'a, 'r> {
    pub(crate) job: Job<'a, 'r>,
    pub(crate) costs: &'a Costs,
    pub(crate) in_rules: InRules<'a>,
}

/// What one thread keeps from unit to unit.
#[derive(Default)]
struct Scratch {
    facts: HeadFactTable,
    numbering: SecondaryMap<ValueId, usize>,
}

impl<'a, 'r> Improver<'a, 'r> {
    /// The improvements of the units within some ops, in the order of the program.
    pub(crate) fn improve(&self, programs: &[OpId]) -> Result<(Vec<Improvement>, Report), Error> {
        let finished =
            self.job.each_unit(programs, |worker, scratch, it| self.unit(worker, scratch, it))?;
        Ok((finished.units.into_iter().map(|(_, unit)| unit).collect(), finished.report))
    }

    fn unit(
        &self,
        worker: &mut Worker<'a, 'r>,
        scratch: &mut Scratch,
        outline: Outline,
    ) -> UnitResult<Improvement> {
        let (Job { module, rules, mut recording, .. }, owner) = (self.job, outline.owner);
        let may_be_node =
            |op: OpId| module[op].regions().is_empty() && module.effects(op) != Effects::Ordered;
        if !is_function(module, owner) && !outline.sites.iter().any(|site| may_be_node(site.op)) {
            return Ok(None);
        }
        let (mut outline, mut pins, mut first) = (Some(outline), Pins::default(), None);
        let mut improvement = Improvement {
            owner,
            edit: None,
            is_abandoned: false,
            explanation: None,
            opaque_ops: IndexSet::default(),
        };
        for attempt in 0.. {
            let outline =
                outline.take().unwrap_or_else(|| Outline::new(module, owner, self.job.scoping));
            worker.importer.pinned = pins.keys().copied().collect();
            let (mut unit, report, trace) = self.job.saturate_unit(worker, outline, recording)?;
            if first.is_none() {
                (first, improvement.opaque_ops) =
                    (Some(report), std::mem::take(&mut unit.opaque_ops));
            }
            scratch.facts.extend(&worker.heads, self.costs, self.in_rules);
            let mut candidates =
                Candidates::new(module, &unit, worker, &scratch.facts, &mut scratch.numbering);

            if let Some(suspects) = suspects(&candidates) {
                if suspects.is_empty()
                    && let Some(trace) = trace
                {
                    clash(&trace, rules.rules, &worker.heads, (module, owner))
                        .map_or(Ok(()), Err)?;
                    improvement.is_abandoned = true;
                    break;
                }
                // With nothing left to suspect a rule is wrong, and a record will say which.
                recording = if suspects.is_empty() { Recording::On } else { recording };
                pins.extend(suspects.into_iter().map(|op| (op, None)));
                continue;
            }

            let mut safety = Safety {
                poison: PoisonGuard::new(&candidates),
                anchors: Anchors::new(&candidates),
            };
            let mut needs = selection::needs(&candidates, &pins);
            let terms: Terms = match selection::select(
                &mut candidates,
                &mut safety,
                &mut needs,
                attempt >= SPARING_ATTEMPTS,
            ) {
                Ok(terms) => terms,
                Err(more) => {
                    pins.extend(more);
                    continue;
                }
            };
            let placement = Placement::new(&candidates, &safety.anchors, &terms, &needs);
            let [before, after] = placement.costs(&candidates, self.costs);
            if after < before {
                improvement.edit = Some(Edit::new(&candidates, &safety.poison, &placement));
                let trace = trace.filter(|_| self.job.recording != Recording::Off);
                improvement.explanation = trace.and_then(|trace| {
                    explanation::explain_changes(
                        &candidates,
                        (&safety.poison, &terms, &placement),
                        &trace,
                        rules.rules,
                    )
                });
            }
            break;
        }
        Ok(first.map(|report| (improvement, report)))
    }
}

/// If the rules may have proved something false: the ops that can have misled them.
///
/// A guarded `0 / 0` never runs, yet rules about division can prove anything from it. Rules need
/// not tell NaNs apart either.
fn suspects(candidates: &Candidates<'_>) -> Option<Vec<OpId>> {
    let clashes: IndexSet<_> = candidates.clashes().collect();
    if clashes.is_empty() && !candidates.graph.nodes().any(|node| always_traps(candidates, node)) {
        return None;
    }
    let ops = |is_suspect: &dyn Fn(_) -> bool| {
        let originals = candidates.unit.leaves.len()..candidates.originals.len();
        let suspects = originals.filter(|&it| is_suspect(candidates.originals[it].node));
        suspects.map(|original| candidates.op_of(original)).collect::<Vec<_>>()
    };
    let is_nan = |node| {
        let class = candidates.graph.class(node);
        clashes.contains(&class)
            && candidates.number(class).and_then(|it| it.as_float()).is_some_and(|it| it.is_nan())
    };
    let likely = ops(&|node| always_traps(candidates, node) || is_nan(node));
    Some(if likely.is_empty() {
        ops(&|node| candidates.facts(node).hazard != Hazard::None)
    } else {
        likely
    })
}
