//! The whole pipeline, from a plain program to a cheaper one: [`Optimizer::run`].
//!
//! The input stays untouched as the measure of what is safe, while a copy is saturated and
//! extracted. Functions whose e-graphs are in doubt get a second attempt, with their traps pinned.

mod attempt;
mod builder;
mod named_ops;
mod outcome;

use attempt::{Attempt, Run};
pub use builder::Optimizer;
pub use outcome::Outcome;

use crate::ir::{Attribute, Effects, Error, Module, OpId, PINNED};
use crate::program::extraction::{Costs, Graphs, Verdict, extract};
use crate::program::stored::{Class, Graph, select};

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
        let (output, outcome) = self.optimized(module, module.root())?;
        output.verify()?;
        *module = output;
        Ok(outcome)
    }

    /// A copy of a module in which what `program` holds is optimised. It is not verified.
    pub(crate) fn optimized(
        &self,
        module: &Module,
        program: OpId,
    ) -> Result<(Module, Outcome), Error> {
        let default_costs = Costs::default();
        let costs = self.costs.as_ref().unwrap_or(&default_costs);
        let plain = without_graphs(module, program)?;
        let input = plain.as_ref().unwrap_or(module);
        let run = Run { optimizer: self, costs, threads: &self.new_threads() };
        let mut attempt = Attempt::new(run, input, &[program], false)?;
        let is_doubtful = |(_, verdict): &&(OpId, Verdict)| matches!(verdict, Verdict::Doubtful(_));
        let doubtful: Vec<_> = attempt.verdicts.iter().filter(is_doubtful).map(|it| it.0).collect();
        if !doubtful.is_empty() {
            retry(run, &mut attempt, &doubtful)?;
        }
        let Attempt { output, report, verdicts, mut explanations } = attempt;
        explanations.sort_by_key(|&(function, _)| output[function].span);
        let explanations = explanations.into_iter().map(|(_, it)| it).collect();
        let totals = [input, &output].map(|module| costs.total_within(module, program));
        Ok((output, Outcome::new(totals, &verdicts, report, explanations)))
    }
}

/// Gives the functions in doubt a second attempt, with the ops that may trap pinned. None of them
/// holds another: one within has its turn with the one around it.
fn retry(run: Run<'_, '_>, first: &mut Attempt, functions: &[OpId]) -> Result<(), Error> {
    let module = &mut first.output;
    // A mark of our own, so that the user's pins stay.
    let mark = Attribute::string("retry");
    for op in Vec::from_iter(functions.iter().flat_map(|&it| module.pre_order(it))) {
        if module[op].regions().is_empty() && module.effects(op) == Effects::MayTrap {
            module[op].attributes.insert(PINNED, mark.clone());
        }
    }
    let Attempt { mut output, verdicts, explanations, .. } =
        Attempt::new(run, module, functions, true)?;
    for op in output.pre_order(output.root()) {
        if output[op].attributes.get(PINNED) == Some(&mark) {
            output[op].attributes.remove(PINNED);
        }
    }
    first.output = output;
    first.verdicts.extend(verdicts);
    first.explanations.extend(explanations);
    Ok(())
}

/// The program without its graphs, if it has any. They must hold no choice, as after
/// `equivalence-insert-graph`: of a saturated one, nobody knows which members are safe.
fn without_graphs(module: &Module, program: OpId) -> Result<Option<Module>, Error> {
    let mut ops = module.pre_order(program);
    ops.retain(|&op| Graph::of(module, op).is_some() || Class::of(module, op).is_some());
    if ops.is_empty() {
        return Ok(None);
    }
    let mut plain = module.clone();
    for class in ops.into_iter().filter(|&op| Class::of(module, op).is_some()) {
        if module[class].operands.len() > 1 {
            let message = "cannot optimise an e-graph that holds choices; give the plain program, \
                           or use equivalence-select-dag and equivalence-extract";
            return Err(module.error_at(class, message));
        }
        select(&mut plain, class, Some(0));
    }
    extract(&mut plain, Graphs::Remove)?;
    Ok(Some(plain))
}
