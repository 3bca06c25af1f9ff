//! From a unit to a cheaper one, straight through its e-graph.
//!
//! Ops with effects stay in a skeleton of blocks. The others float: `input` imports them without a
//! place, and they are saturated. Then `selection` chooses a safe term for each use, `placement`
//! decides where its nodes are computed, and `edit` lists the changes to the module.
//!
//! The input's own op is always a safe choice. Where a value has no other, its op is pinned and the
//! unit is imported again, so that all around it is still optimised.

mod aliasing;
mod anchors;
mod availability;
mod candidates;
mod control_flow;
mod counted_loops;
mod edit;
mod explanation;
mod facts;
mod gain;
mod head_facts;
mod input;
mod liveness;
mod memory;
mod named_ops;
mod placement;
mod poison;
mod prices;
mod remarks;
mod selection;
mod special_heads;
mod spelling;
mod stages;
mod terms;
mod usages;

use anchors::{Anchors, always_traps};
use candidates::Candidates;
use control_flow::ControlFlow;
use edit::Edit;
use gain::Gain;
use head_facts::{Hazard, HeadFactTable};
use input::{ImportOptions, ImportTables};
pub(crate) use named_ops::NamedOps;
use placement::Placement;
use poison::PoisonGuard;
use prices::Pricing;
pub(crate) use remarks::{Topic, Warning};
use selection::Pins;
pub use stages::Stage;
pub(crate) use stages::Stages;
use terms::Safety;

use super::explaining::clash;
use super::stored::is_function;
use super::units::{UnitResult, Worker};
use super::{Costs, Job, OpaqueOp, Outline, Recording};
use crate::engine::{Report, Stop};
use crate::explain::{Explanation, Trace};
use crate::hash::IndexSet;
use crate::ir::{Action, Effects, Error, OpId};

/// For so many attempts only the lowest ops without a safe term are pinned. Then all are, which
/// bounds the number of attempts.
const SPARING_ATTEMPTS: usize = 3;

/// What is to become of a unit.
#[derive(Default)]
pub(crate) struct Improvement {
    pub(crate) owner: OpId,
    /// The changes, if they gain something.
    pub(crate) edit: Option<Edit>,
    /// Whether they decide a branch or a loop's bound, or otherwise give another round more to use.
    pub(crate) opens_the_way: bool,
    /// Whether facts from branches, or flags that are dropped, may have kept equal ops apart.
    pub(crate) has_duplicates: bool,
    /// Whether some op has a body, and whether the changes write one out.
    pub(crate) has_bodies: bool,
    pub(crate) creates_bodies: bool,
    /// Whether what the rules proved could not be believed, so that nothing is changed.
    pub(crate) is_abandoned: bool,
    /// Whether a limit ended its saturation.
    pub(crate) was_cut: bool,
    pub(crate) explanation: Option<Explanation>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) opaque_ops: IndexSet<OpaqueOp>,
}

/// How a unit is to be optimised.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    pub(crate) stages: Stages,
    /// Whether a change may cost a little if it simplifies control flow, which should pay for it.
    pub(crate) invests_in_control: bool,
}

/// Finds cheaper forms of the units of a module, which it only reads.
pub(crate) struct Improver<'a, 'r> {
    pub(crate) job: Job<'a, 'r>,
    pub(crate) costs: &'a Costs,
    pub(crate) named_ops: &'a NamedOps<'a>,
    /// The approach for the unit of each owner.
    pub(crate) approach: &'a (dyn Fn(OpId) -> Approach + Sync),
}

/// What one thread keeps from unit to unit.
#[derive(Default)]
struct Scratch {
    facts: HeadFactTable,
    tables: ImportTables,
}

impl<'a, 'r> Improver<'a, 'r> {
    /// The improvements of the units within some ops, in the order of the program.
    pub(crate) fn improve(&self, programs: &[OpId]) -> Result<(Vec<Improvement>, Report), Error> {
        let finished =
            self.job.each_unit(programs, |worker, scratch, it| self.unit(worker, scratch, &it))?;
        Ok((finished.units.into_iter().map(|(_, unit)| unit).collect(), finished.report))
    }

    fn unit(
        &self,
        worker: &mut Worker<'a, 'r>,
        scratch: &mut Scratch,
        outline: &Outline,
    ) -> UnitResult<Improvement> {
        let (Job { module, rules, mut recording, .. }, owner) = (self.job, outline.owner);
        let may_be_node = |op: OpId| {
            module[op].regions().is_empty()
                && (module.effects(op) != Effects::Ordered
                    || matches!(module.action(op), Some(Action::Access(_))))
        };
        if !is_function(module, owner)
            && !outline.has_bodies
            && !outline.sites.iter().any(|site| may_be_node(site.op))
        {
            return Ok(None);
        }
        let (flow, approach) = (ControlFlow::new(module, outline), (self.approach)(owner));
        let mut improvement =
            Improvement { owner, has_bodies: outline.has_bodies, ..Improvement::default() };
        let (mut pins, mut first) = (Pins::default(), None);
        for attempt in 0.. {
            let options =
                ImportOptions { stages: approach.stages, pins: &pins, named_ops: self.named_ops };
            worker.graph.clear();
            let (mut unit, input) = input::import(
                module,
                &flow,
                (&mut worker.graph, &mut worker.heads),
                &mut scratch.tables,
                options,
            );
            let (report, trace) = self.job.saturate_unit(worker, &unit, recording)?;
            improvement.was_cut = report.stop() != Stop::Saturated;
            if first.is_none() {
                (first, improvement.opaque_ops) =
                    (Some(report), std::mem::take(&mut unit.opaque_ops));
            }
            let (graph, program) = (&worker.graph, (module, &unit, &input));
            let spellings = scratch.tables.spellings.spell(program, graph, &mut worker.heads);
            scratch.facts.extend(&worker.heads, self.costs, self.named_ops);
            let mut candidates = Candidates::new(
                program,
                (graph, &worker.heads),
                &spellings,
                (&scratch.facts, self.costs),
            );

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
                pins.extend(suspects);
                continue;
            }
            let trace = trace.filter(|_| self.job.recording != Recording::Off);
            let choice = Choice { flow: &flow, approach, pins_all: attempt >= SPARING_ATTEMPTS };
            match self.choose(
                &mut candidates,
                choice,
                trace.as_deref().map(|it| (it, graph)),
                &mut improvement,
            ) {
                Ok(()) => break,
                Err(more) => pins.extend(more),
            }
        }
        Ok(first.map(|report| (improvement, report)))
    }

    /// Selects and places, or else gives the ops that must be pinned.
    fn choose(
        &self,
        candidates: &mut Candidates<'_>,
        Choice { flow, approach, pins_all }: Choice<'_>,
        trace: Option<(&Trace, &crate::egraph::Graph)>,
        improvement: &mut Improvement,
    ) -> Result<(), Pins> {
        let stages = approach.stages;
        let mut safety =
            Safety { poison: PoisonGuard::new(candidates), anchors: Anchors::new(candidates) };
        let weighs = stages.has(Stage::Weights) && flow.has_loops();
        // Weights are estimates, and may ask for a longer program. Then plainer prices are tried.
        for pricing in weighs
            .then_some(Pricing::Weighted)
            .into_iter()
            .chain([Pricing::Plain, Pricing::InputOnly])
        {
            candidates.set_prices(pricing, flow, stages);
            let mut needs = selection::needs(candidates);
            let terms = selection::select(
                candidates,
                &mut safety,
                &mut needs,
                pins_all,
                &mut improvement.warnings,
            )?;
            let moves = stages.has(Stage::Placement).then_some(flow);
            let placement = Placement::new(candidates, &safety.anchors, &terms, &needs, moves);
            let decides_control =
                stages.has(Stage::Branches) && gain::decides_control(candidates, &placement);
            let gain = match gain::gain(candidates, &placement, flow, self.costs, weighs) {
                _ if decides_control && approach.invests_in_control => Gain::Some,
                gain => gain,
            };
            improvement.has_duplicates |=
                candidates.input.has_facts_of_branches && gain::has_duplicates(candidates, &terms);
            if gain == Gain::Some {
                let edit = Edit::new(candidates, &safety.poison, &placement);
                improvement.creates_bodies = edit.creates_bodies();
                improvement.has_duplicates |=
                    placement.instances.iter().any(|it| safety.poison.changes_flags(it.node));
                improvement.edit = Some(edit);
                improvement.opens_the_way =
                    decides_control || gain::reveals_more(candidates, &placement, flow);
                improvement.warnings.extend(remarks::guessed_costs(candidates, &placement));
                improvement.explanation = trace.and_then(|trace| {
                    explanation::explain_changes(
                        candidates,
                        (&safety.poison, &terms, &placement),
                        trace,
                        self.job.rules.rules,
                    )
                });
            }
            if gain != Gain::Loss {
                break;
            }
        }
        Ok(())
    }
}

/// The circumstances of one attempt at a selection.
struct Choice<'a> {
    flow: &'a ControlFlow<'a>,
    approach: Approach,
    pins_all: bool,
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
        let suspects =
            candidates.input.computed.iter().filter(|&&it| is_suspect(candidates.node_of(it)));
        suspects.map(|&original| candidates.op_of(original)).collect::<Vec<_>>()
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
