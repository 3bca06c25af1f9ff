//! `-equivalence-select-ilp`.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::input::warn_without_graph;
use super::options::Seconds;
use super::{Context, Options, Pass, PassOption, cost_options};
use crate::extract::Ilp;
use crate::ir::{Error, Module};
use crate::program::Costs;
use crate::program::stored::extraction::{Proofs, select_ilp};

const WARM_START: PassOption<bool> =
    PassOption::new("warm-start", "true", "Start the solver from the best selection so far");
const TIME_LIMIT: PassOption<Seconds> = PassOption::new(
    "time-limit",
    "60",
    "Seconds after which the best selection so far is taken; 0 is no limit",
);

pub(super) fn pass() -> Pass {
    let summary = "Choose the members that are cheapest together, by integer linear programming";
    cost_options::declare(Pass::new("equivalence-select-ilp", summary, run))
        .option(&WARM_START)
        .option(&TIME_LIMIT)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    warn_without_graph(module, context);
    let time_limit = options.get(&TIME_LIMIT).0.unwrap_or(Duration::MAX);
    let ilp = Ilp::default().warm_start(options.get(&WARM_START));
    let costs = cost_options::read(options, Costs::empty(), module, context)?;
    match select_ilp(module, &costs, ilp, time_limit, Some(&context.interrupt))? {
        Proofs { total: 0, .. } => {}
        Proofs { proved, total } if proved == total => {
            context.remark("the selection is proved optimal");
        }
        Proofs { .. } if context.interrupt.load(Ordering::Relaxed) => {
            context.warn("interrupted: the selection is the best found so far");
        }
        Proofs { proved, total } => context.warn(format!(
            "the selection is the best found, but is proved optimal for only {proved} of {total} \
             functions; a greater 'time-limit' may help"
        )),
    }
    Ok(())
}
