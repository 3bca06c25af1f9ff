//! `-ematch-check-patterns`.

use super::input::submodule;
use super::{Context, Options, Pass, PassOption};
use crate::check::{CheckedRule, RuleChecker};
use crate::engine::Rules;
use crate::ir::{Error, Module};
use crate::rules::Patterns;

const CASES: PassOption<usize> =
    PassOption::new("cases", "100000", "About how many cases to try for each rule");
const STRICT: PassOption<bool> =
    PassOption::new("strict", "false", "Also check vectors, a 32-bit index and the total model");

pub(super) fn pass() -> Pass {
    let summary = "Look for counter-examples to the arith and math rules of the input";
    Pass::new("ematch-check-patterns", summary, run).option(&CASES).option(&STRICT)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let holder = submodule(module, "patterns").unwrap_or(module.root());
    let loaded = Patterns::from_submodule(module, holder)?.with_natives(context.natives.clone());
    let rules = (loaded, context.rules.clone());
    if rules.rule_names().is_empty() {
        return Err(module.error_at(holder, "there are no patterns to check"));
    }
    let report =
        RuleChecker::new(&rules).cases(options.get(&CASES)).strict(options.get(&STRICT)).run()?;
    let faults = report.wrong().chain(report.unjudged()).filter_map(CheckedRule::diagnostic);
    faults.for_each(|fault| context.report(fault));
    if report.wrong().next().is_some() {
        return Err(Error::new(report.summary()));
    }
    context.remark(report.summary());
    Ok(())
}
