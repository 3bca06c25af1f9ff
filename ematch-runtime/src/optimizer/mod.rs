//! The way in for a Rust user with a module: [`Optimizer`], and the whole pipeline from a plain
//! program to a cheaper one.

mod builder;
mod named_ops;
mod outcome;

pub use builder::Optimizer;
use named_ops::NamedOps;
pub use outcome::Outcome;

use crate::engine::{Backoff, Limits};
use crate::hash::IndexMap;
use crate::ir::{CREATED, Error, Module, OpId};
use crate::program::optimize::Improver;
use crate::program::stored::{dissolve_graphs, is_function};
use crate::program::{Costs, Job, Recording, Scoping, Transaction, strip_costs, unmatchable};

/// They grow with the function, or a rule that matches each op once would be banned in a large one.
fn default_limits() -> Limits {
    let backoff = Some(Backoff::default());
    Limits { iterations: 30, nodes: 10_000, nodes_per_input: 8, backoff, matches_per_input: 1 }
}

impl Optimizer<'_> {
    /// Sets what [`run`](Self::run) minimises.
    pub fn costs(mut self, costs: Costs) -> Self {
        self.costs = Some(costs);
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
        let cost_before = costs.total_within(module, program);
        let (rulebook, settings) = self.parts()?;
        let (rules, run) =
            (&rulebook.link(module.dialects())?, &settings.start(rulebook, default_limits())?);
        let recording = if settings.explains { Recording::On } else { Recording::Off };
        let (threads, named) = (&self.new_threads(), NamedOps::new(rulebook));
        let job = Job { module, scoping: Scoping::Floating, recording, rules, run, threads };
        let improver = Improver { job, costs, in_rules: &|name| named.contains(name) };
        let (mut units, mut saturation) = improver.improve(&[program])?;

        let opaque_ops = units.iter().flat_map(|unit| &unit.opaque_ops);
        saturation.warnings.extend(unmatchable::warnings(opaque_ops, || rulebook.matched_ops()));
        let explanations = units.iter_mut().filter_map(|unit| unit.explanation.take()).collect();
        // For each function, whether it was improved and whether some part of it was abandoned.
        let mut functions = IndexMap::<OpId, [bool; 2]>::default();
        for unit in units.into_iter().rev() {
            let mut ancestors = std::iter::successors(Some(unit.owner), |&op| module.parent(op));
            let function = ancestors.find(|&op| is_function(module, op)).unwrap_or(unit.owner);
            let [is_improved, is_abandoned] = functions.entry(function).or_default();
            *is_improved |= unit.edit.is_some();
            *is_abandoned |= unit.is_abandoned;
            unit.edit.into_iter().for_each(|edit| edit.apply(module, transaction));
        }
        Ok(Outcome {
            costs: [cost_before, costs.total_within(module, program)],
            functions: functions.len(),
            improved: functions.values().filter(|it| it[0]).count(),
            skipped: functions.values().filter(|it| it[1]).count(),
            saturation,
            explanations,
        })
    }
}
