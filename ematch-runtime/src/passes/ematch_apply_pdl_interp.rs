//! `-ematch-apply-pdl-interp`.

use super::rule_inputs::{PATTERNS_FILE, RuleInputs};
use super::{Context, Options, Pass, PassOption};
use crate::greedy::Greedy;
use crate::ir::{Error, Module};

const MAX_REWRITES: PassOption<Option<usize>> = PassOption::new(
    "max-rewrites",
    "",
    "Fail after this many rewrites; by default 250000, and 20 more for each op",
);
const FOLD: PassOption<bool> =
    PassOption::new("fold", "true", "Fold arith and math ops before patterns see them");

pub(super) fn pass() -> Pass {
    Pass::new("ematch-apply-pdl-interp", "Apply patterns greedily, replacing what they match", run)
        .option(&PATTERNS_FILE)
        .option(&MAX_REWRITES)
        .option(&FOLD)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let mut inputs = RuleInputs::find(module, options, context)?;
    inputs.remove_patterns(module);
    let mut greedy =
        Greedy::new(&inputs.rules).fold(options.get(&FOLD)).interrupt(&context.interrupt);
    if let Some(limit) = options.get(&MAX_REWRITES) {
        greedy = greedy.max_rewrites(limit);
    }
    let report = greedy.run_within(module, inputs.program)?;
    report.warnings.iter().for_each(|warning| context.warn(warning));
    if report.interrupted {
        context.warn("interrupted: patterns may still apply");
    }
    Ok(())
}
