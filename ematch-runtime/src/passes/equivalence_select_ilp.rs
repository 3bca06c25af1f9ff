//! `-equivalence-select-ilp`.

use std::time::Duration;

use super::{Context, Options, Pass, PassOption, cost_options};
use crate::extract::flat::Ilp;
use crate::extract::{Costs, Proofs, select_ilp};
use crate::ir::{Error, Module};

const WARM_START: PassOption<bool> =
    PassOption::new("warm-start", "true", "Start the solver from the best selection so far");
const TIME_LIMIT: PassOption<f64> =
    PassOption::new("time-limit", "60", "Seconds after which the best selection so far is taken");

pub(super) fn pass() -> Pass {
    let summary = "Choose the members that are cheapest together, by integer linear programming";
    cost_options::declare(Pass::new("equivalence-select-ilp", summary, run))
        .option(&WARM_START)
        .option(&TIME_LIMIT)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let seconds = options.get(&TIME_LIMIT);
    let time_limit = Duration::try_from_secs_f64(seconds).map_err(|_| {
        Error::new(format!("option 'time-limit' must be a number of seconds, but is {seconds}"))
    })?;
    let ilp = Ilp::default().warm_start(options.get(&WARM_START));
    let costs = cost_options::read(options, Costs::empty(), module, context)?;
    match select_ilp(module, &costs, ilp, time_limit)? {
        Proofs { total: 0, .. } => {}
        Proofs { proved, total } if proved == total => {
            context.remark("the selection is proved optimal");
        }
        Proofs { proved, total } => context.warn(format!(
            "the selection is the best found, but is proved optimal for only {proved} of {total} \
             functions; a greater 'time-limit' may help"
        )),
    }
    Ok(())
}
