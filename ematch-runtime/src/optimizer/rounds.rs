//! Optimising each function in rounds: its control flow is simplified, and then it is saturated. What
//! the one reveals feeds the other, until the skeleton stays as it is. A run that *rechecks* goes on
//! until nothing changes at all, so that a second run would gain nothing.

use crate::engine::{LinkedRules, Report, Run, Stop, Threads};
use crate::explain::Explanation;
use crate::hash::{IndexMap, IndexSet};
use crate::ir::{Error, Module, OpId, Trait};
use crate::program::optimize::{Approach, Improvement, Improver, NamedOps, Stage, Topic};
use crate::program::refine::Refiner;
use crate::program::stored::{Boundary, holds_patterns, is_function};
use crate::program::{Costs, Job, OpaqueOp, Recording, Scoping, Transaction, control};

/// Each round costs as much as the first, and few functions need more than four.
const MAX_ROUNDS: usize = 16;
/// Refinements earn a round if they replaced one op in so many. It mostly merges their constants.
const OPS_PER_REFINEMENT: usize = 32;

/// How often it goes from the arithmetic in bodies to the ops that hold them, or back.
const MAX_TURNS: usize = 7;

/// An op whose contents are optimised, and changed back, as one: a function, as a rule.
pub(super) struct Subject {
    approach: Approach,
    pub transaction: Transaction,
    pub costs: [u64; 2],
    /// Whether the next round is to merge the ops that facts from branches kept apart.
    ignores_facts: bool,
    /// Whether the refinements have found nothing in it as it is now.
    is_refined: bool,
    /// Whether a limit has ended the saturation of some part of it.
    was_cut: bool,
    /// Whether some op in it has had a body.
    has_bodies: bool,
    /// Whether it has a body whose own ops have not been optimised.
    has_new_bodies: bool,
    /// For each function in it, whether it was improved and whether some part of it was abandoned.
    pub functions: IndexMap<OpId, [bool; 2]>,
    pub explanations: Vec<Explanation>,
    pub warnings: IndexMap<Topic, String>,
}

/// What all rounds of a run share.
pub(super) struct Rounds<'a, 'r> {
    pub rules: &'a LinkedRules<'a>,
    pub run: &'a Run<'a, 'r>,
    pub threads: &'a Threads,
    pub costs: &'a Costs,
    pub named_ops: &'a NamedOps<'a>,
    pub refiner: Refiner<'a>,
    /// The most e-nodes in the first round of a run that rechecks.
    pub max_recheck: usize,
    /// Whether the first round stayed within that.
    pub is_small: bool,
    /// The graphs of the first round, and what the rules did in it and in those that changed something.
    pub report: Option<Report>,
    pub opaque_ops: IndexSet<OpaqueOp>,
}

/// The subjects in an op. A module is one only if it holds code outside any function.
pub(super) fn subjects(
    module: &Module,
    program: OpId,
    costs: &Costs,
    approach: Approach,
) -> IndexMap<OpId, Subject> {
    let (mut subjects, mut stack) = (IndexMap::default(), vec![program]);
    while let Some(op) = stack.pop() {
        let is_code = |it: OpId| {
            !module[it].results().is_empty()
                || (!module[it].regions().is_empty() && Boundary::of(module, it) == Boundary::Open)
        };
        if module.dialects().has_trait(&module[op].name, Trait::SymbolTable)
            && !module.children(op).any(is_code)
        {
            let is_holder = |&it: &OpId| {
                module.body(it).is_some()
                    && !holds_patterns(module, it)
                    && Boundary::of(module, it) != Boundary::Sealed
            };
            let start = stack.len();
            stack.extend(module.children(op).filter(is_holder));
            stack[start..].reverse();
        } else {
            subjects.insert(op, Subject::new(approach, costs.total_within(module, op)));
        }
    }
    subjects
}

impl Subject {
    fn new(approach: Approach, cost: u64) -> Self {
        let (transaction, functions, explanations, warnings) = Default::default();
        Self {
            approach,
            transaction,
            costs: [cost; 2],
            ignores_facts: false,
            is_refined: false,
            was_cut: false,
            has_bodies: false,
            has_new_bodies: false,
            functions,
            explanations,
            warnings,
        }
    }

    /// Returns whether anything changed.
    fn simplify(&mut self, module: &mut Module, op: OpId, costs: &Costs) -> bool {
        let Approach { stages, invests_in_control } = self.approach;
        let has_changed = stages.has(Stage::Branches)
            && control::simplify(module, op, costs, invests_in_control, &mut self.transaction);
        if has_changed {
            self.functions.entry(op).or_default()[0] = true;
        }
        has_changed
    }

    fn apply(&mut self, module: &mut Module, unit: Improvement) {
        let function = function_around(module, unit.owner);
        let [is_improved, is_abandoned] = self.functions.entry(function).or_default();
        *is_improved |= unit.edit.is_some();
        *is_abandoned |= unit.is_abandoned;
        self.was_cut |= unit.was_cut;
        self.has_bodies |= unit.has_bodies | unit.creates_bodies;
        self.has_new_bodies |= unit.creates_bodies;
        unit.edit.into_iter().for_each(|edit| edit.apply(module, &mut self.transaction));
    }
}

fn ancestors(module: &Module, op: OpId) -> impl Iterator<Item = OpId> {
    std::iter::successors(Some(op), |&op| module.parent(op))
}

fn function_around(module: &Module, owner: OpId) -> OpId {
    ancestors(module, owner).find(|&op| is_function(module, op)).unwrap_or(owner)
}

/// The number of the subject that holds an op.
fn subject_of(module: &Module, subjects: &IndexMap<OpId, Subject>, op: OpId) -> usize {
    ancestors(module, op)
        .find_map(|op| subjects.get_index_of(&op))
        .expect("a unit lies in a subject")
}

impl Rounds<'_, '_> {
    pub fn optimise(
        &mut self,
        module: &mut Module,
        subjects: &mut IndexMap<OpId, Subject>,
    ) -> Result<(), Error> {
        self.alternate(module, subjects, subjects.keys().copied().collect())?;
        // A `select` costs what a branch between blocks did not. Where nothing has paid for that, the
        // subject starts again without such changes.
        let mut dearer = Vec::new();
        for (&op, subject) in subjects.iter_mut().filter(|(_, it)| it.costs[1] > it.costs[0]) {
            let cautious = Subject::new(
                Approach { invests_in_control: false, ..subject.approach },
                subject.costs[0],
            );
            std::mem::replace(subject, cautious).transaction.roll_back(module);
            dearer.push(op);
        }
        self.alternate(module, subjects, dearer)
    }

    /// A body that is written out cannot be part of a node while its own ops are nodes. So the two
    /// take turns, for as long as the one changes what the other sees.
    fn alternate(
        &mut self,
        module: &mut Module,
        subjects: &mut IndexMap<OpId, Subject>,
        mut pending: Vec<OpId>,
    ) -> Result<(), Error> {
        let scopings = [Scoping::Floating, Scoping::FloatingBodies].into_iter().cycle();
        for (turn, scoping) in scopings.take(MAX_TURNS).enumerate() {
            let changes: Vec<_> = pending.iter().map(|op| subjects[op].transaction.len()).collect();
            if scoping == Scoping::Floating {
                pending.iter().for_each(|op| subjects[op].has_new_bodies = false);
            }
            self.repeat(module, subjects, &pending, scoping)?;
            let is_written =
                |&op: &OpId| module.has_body(op) && Boundary::of(module, op) != Boundary::Sealed;
            let goes_on = |&(op, before): &(OpId, usize)| {
                let subject = &subjects[&op];
                subject.has_bodies
                    && (turn == 0 || subject.has_new_bodies || subject.transaction.len() > before)
                    && module.pre_order(op).iter().any(is_written)
            };
            pending = pending.into_iter().zip(changes).filter(goes_on).map(|(op, _)| op).collect();
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        module: &mut Module,
        subjects: &mut IndexMap<OpId, Subject>,
        all: &[OpId],
        scoping: Scoping,
    ) -> Result<(), Error> {
        for &op in all {
            subjects[&op].simplify(module, op, self.costs);
            // Selection may drop the flags that a refinement needs, so refinements come first.
            self.refine(module, op, &mut subjects[&op]);
        }
        let mut pending = all.to_vec();
        for _ in 0..MAX_ROUNDS {
            if pending.is_empty() {
                break;
            }
            let (mut units, stop) = self.saturate(module, subjects, &pending, scoping)?;
            // For each subject: whether it changed, opened the way to more, and has ops to merge.
            let mut news = IndexMap::<usize, [bool; 3]>::default();
            let numbers: Vec<_> =
                units.iter().map(|unit| subject_of(module, subjects, unit.owner)).collect();
            for (unit, &number) in units.iter_mut().zip(&numbers) {
                let (subject, news) = (&mut subjects[number], news.entry(number).or_default());
                *news = [
                    news[0] | unit.edit.is_some(),
                    news[1] | unit.opens_the_way,
                    news[2] | unit.has_duplicates,
                ];
                subject.explanations.extend(unit.explanation.take());
                unit.warnings
                    .drain(..)
                    .for_each(|(topic, text)| _ = subject.warnings.entry(topic).or_insert(text));
                self.opaque_ops.append(&mut unit.opaque_ops);
            }
            // A unit may use the values of one around it, which must then replace those uses too.
            units
                .into_iter()
                .zip(numbers)
                .rev()
                .for_each(|(unit, number)| subjects[number].apply(module, unit));
            pending.clear();
            for (number, [has_changed, opens_the_way, has_duplicates]) in news {
                let (&op, subject) =
                    subjects.get_index_mut(number).expect("it is a subject's number");
                let rechecks = self.rechecks(subject);
                let may_gain = ((has_changed || rechecks)
                    && subject.simplify(module, op, self.costs))
                    || opens_the_way
                    || (has_changed && rechecks);
                subject.is_refined &= !has_changed;
                // Refinements wait for the last round.
                let is_due = !(subject.is_refined || may_gain || has_duplicates);
                let is_refined = is_due && self.refine(module, op, subject);
                subject.ignores_facts = has_duplicates && !may_gain;
                if (may_gain || has_duplicates || is_refined)
                    && !matches!(stop, Stop::Interrupted | Stop::TimeLimit)
                {
                    pending.push(op);
                }
            }
        }
        for &op in all {
            if subjects[&op].transaction.len() > 0 {
                subjects[&op].costs[1] = self.costs.total_within(module, op);
            }
        }
        Ok(())
    }

    /// Whether any change earns a subject another round. A new body waits for its turn, in which
    /// rules see it as it was created.
    fn rechecks(&self, subject: &Subject) -> bool {
        self.is_small && !subject.was_cut && !subject.has_new_bodies
    }

    /// Refines, and folds the branches which that decides. Returns whether the changes earn a round.
    fn refine(&mut self, module: &mut Module, op: OpId, subject: &mut Subject) -> bool {
        let refined = self.refiner.refine(module, op, &mut subject.transaction);
        for &owner in &refined.owners {
            subject.functions.entry(function_around(module, owner)).or_default()[0] = true;
        }
        let is_rechecked = self.rechecks(subject) && refined.replaced > 0;
        subject.is_refined = refined.replaced == 0;
        (refined.has_new_constant && subject.simplify(module, op, self.costs))
            || is_rechecked
            // What they wrote inside a region may have a better place outside it.
            || refined.owners.iter().any(|&owner| owner != op)
            || (refined.replaced > 0 && refined.replaced * OPS_PER_REFINEMENT >= refined.ops)
    }

    fn saturate(
        &mut self,
        module: &Module,
        subjects: &IndexMap<OpId, Subject>,
        pending: &[OpId],
        scoping: Scoping,
    ) -> Result<(Vec<Improvement>, Stop), Error> {
        let Self { rules, run, threads, costs, named_ops, .. } = *self;
        let recording = if run.settings.explains { Recording::On } else { Recording::Off };
        let job = Job { module, scoping, recording, rules, run, threads };
        let approach = |owner| {
            let Subject { approach, ignores_facts, .. } =
                subjects[subject_of(module, subjects, owner)];
            let uses_facts = approach.stages.has(Stage::Facts) && !ignores_facts;
            Approach { stages: approach.stages.with(Stage::Facts, uses_facts), ..approach }
        };
        let (units, report) =
            Improver { job, costs, named_ops, approach: &approach }.improve(pending)?;
        let stop = report.stop();
        match &mut self.report {
            Some(first) => {
                let has_changed = units.iter().any(|it| it.edit.is_some());
                first.add_totals(if has_changed { report.rules() } else { &[] }, report.timings());
                first.add_warnings(report.warnings());
            }
            None => {
                let nodes = report.graphs().iter().map(|it| it.size().nodes());
                self.is_small = nodes.sum::<usize>() <= self.max_recheck;
                self.report = Some(report);
            }
        }
        Ok((units, stop))
    }
}
