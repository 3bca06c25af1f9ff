//! The way in for a Rust user with a module: [`Optimizer`], and the whole pipeline from a plain
//! program to a cheaper one.

mod builder;
mod outcome;
mod rounds;

use std::any::TypeId;
use std::sync::Arc;

pub use builder::Optimizer;
pub use outcome::Outcome;
use rounds::Rounds;

use crate::analyses::Ranges;
use crate::engine::{Backoff, Limits, Report};
use crate::hash::{IndexMap, IndexSet};
use crate::ir::{CREATED, Error, Module, OpId};
pub use crate::program::optimize::Stage;
use crate::program::optimize::{Approach, NamedOps};
use crate::program::refine::{Refinement, Refiner};
use crate::program::stored::dissolve_graphs;
use crate::program::{Costs, Transaction, strip_costs, unmatchable};

/// The default of [`Optimizer::max_recheck`], as the pass's option spells it.
pub(crate) const DEFAULT_MAX_RECHECK: &str = "10000";

/// They grow with the function, or a rule that matches each op once would be banned in a large one.
fn default_limits() -> Limits {
    let backoff = Some(Backoff::default());
    Limits { iterations: 30, nodes: 10_000, nodes_per_input: 8, backoff, matches_per_input: 1 }
}

impl<'r> Optimizer<'r> {
    /// Sets what [`run`](Self::run) minimises.
    pub fn costs(mut self, costs: Costs) -> Self {
        self.costs = Some(costs);
        self
    }

    /// Turns a part of [`run`](Self::run) on or off.
    pub fn stage(mut self, stage: Stage, is_on: bool) -> Self {
        self.stages = self.stages.with(stage, is_on);
        self
    }

    /// If the e-graphs of a program have at most so many e-nodes in all, [`run`](Self::run) optimises
    /// each function that saturates again, until it stays as it is. The default is 10,000. In a larger
    /// program a function gets another round only where that is likely to gain.
    pub fn max_recheck(mut self, nodes: usize) -> Self {
        self.max_recheck = nodes;
        self
    }

    /// Adds rewrites that hold in one direction only, such as the library's `FastMath`.
    /// [`run`](Self::run) makes those that lower the cost, before and after it saturates.
    pub fn refinement(mut self, refinement: impl Refinement + 'r) -> Self {
        self.refinements.push(Arc::new(refinement));
        self
    }

    /// Saturates each function and replaces it by the cheapest form found, if that is cheaper.
    ///
    /// The result does all that the input did: the manual's page "Correctness" says what
    /// rules must obey for that. Unless told otherwise it uses back-off, and stops after 30
    /// iterations or at 10,000 e-nodes and 8 more for each of the function's own. A run that is
    /// stopped early still gives the best program so far.
    ///
    /// # Errors
    /// As for [`saturate`](Self::saturate), if the rules prove two different constants equal or
    /// lead to a program that does not verify, and if the module holds an e-graph with choices
    /// already. The module is then as it was.
    pub fn run(&self, module: &mut Module) -> Result<Outcome, Error> {
        self.run_within(module, module.root(), Module::verify)
    }

    /// Optimises what `program` holds, and keeps the result if `check` accepts it.
    pub(crate) fn run_within(
        &self,
        module: &mut Module,
        program: OpId,
        check: impl FnOnce(&Module) -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        let mut transaction = Transaction::default();
        let outcome = self.improve(module, program, &mut transaction);
        match outcome.and_then(|outcome| check(module).map(|()| outcome)) {
            Ok(outcome) => {
                for op in transaction.created() {
                    module[op].attributes.remove(CREATED);
                    strip_costs(module, op);
                }
                transaction.commit(module);
                Ok(outcome)
            }
            Err(error) => {
                transaction.roll_back(module);
                Err(error)
            }
        }
    }

    fn improve(
        &self,
        module: &mut Module,
        program: OpId,
        transaction: &mut Transaction,
    ) -> Result<Outcome, Error> {
        dissolve_graphs(module, program, transaction)?;
        let costs = &self.costs.clone().unwrap_or_default();
        let (rulebook, settings) = self.parts()?;
        let run = &settings.start(rulebook, default_limits())?;
        let rules = &rulebook.link(module.dialects(), run)?;
        let (threads, named_ops) = (&self.new_threads(), &NamedOps::new(rulebook));
        // Nothing else reads the facts that control flow gives.
        let has_ranges = run.analyses.iter().any(|it| it.id() == TypeId::of::<Ranges>());
        let stages = self.stages.with(Stage::Facts, self.stages.has(Stage::Facts) && has_ranges);
        let mut subjects =
            rounds::subjects(module, program, costs, Approach { stages, invests_in_control: true });
        let mut rounds = Rounds {
            max_recheck: self.max_recheck,
            is_small: false,
            rules,
            run,
            threads,
            costs,
            named_ops,
            refiner: Refiner::new(&self.refinements, costs, run.budget),
            report: None,
            opaque_ops: IndexSet::default(),
        };
        let result = rounds.optimise(module, &mut subjects);

        let report = rounds.report.unwrap_or_else(|| Report::new(Vec::new(), Vec::new()));
        let mut outcome = Outcome::new(report, rounds.is_small);
        let mut warnings = IndexMap::default();
        for subject in subjects.into_values() {
            transaction.append(subject.transaction);
            outcome.add(subject.costs, subject.functions.into_values(), subject.explanations);
            subject
                .warnings
                .into_iter()
                .for_each(|(topic, text)| _ = warnings.entry(topic).or_insert(text));
        }
        outcome.saturation.warnings.extend(settings.former_rules(rulebook));
        let unmatchable = unmatchable::warnings(&rounds.opaque_ops, || rulebook.matched_ops());
        outcome.saturation.warnings.extend(unmatchable.into_iter().chain(warnings.into_values()));
        result.map(|()| outcome)
    }
}
