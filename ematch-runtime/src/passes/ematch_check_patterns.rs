//! `-ematch-check-patterns`.

use std::time::Duration;

use super::input::submodule;
use super::options::Seconds;
use super::{Context, Options, Pass, PassOption};
use crate::check::{CheckedRule, RuleChecker};
use crate::engine::Rules;
use crate::ir::{Error, Module};
use crate::rules::Patterns;

const CASES: PassOption<usize> =
    PassOption::new("cases", "100000", "About how many cases to try for each rule");
const STRICT: PassOption<bool> =
    PassOption::new("strict", "false", "Also check vectors, a 32-bit index and the total model");
const SOLVER: PassOption<Option<String>> =
    PassOption::new("solver", "", "Prove the rules on integers with this SMT solver, such as z3");
const WIDTHS: PassOption<Vec<u32>> =
    PassOption::new("widths", "4,8,32,64", "The integer widths of a proof");
const SOLVER_TIME: PassOption<Seconds> =
    PassOption::new("solver-time", "60", "How many seconds the solver may take over one question");
const LIBRARY: PassOption<bool> =
    PassOption::new("library", "false", "Also check the built-in rules");

pub(super) fn pass() -> Pass {
    let summary = "Look for counter-examples to the arith and math rules of the input";
    Pass::new("ematch-check-patterns", summary, run)
        .option(&CASES)
        .option(&STRICT)
        .option(&SOLVER)
        .option(&WIDTHS)
        .option(&SOLVER_TIME)
        .option(&LIBRARY)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let holder = submodule(module, "patterns").unwrap_or(module.root());
    let loaded = Patterns::from_submodule(module, holder)?.with_natives(context.natives.clone());
    let mut rules = (loaded, context.rules.clone());
    if options.get(&LIBRARY) {
        let missing = || Error::new("this command has no built-in rules");
        rules.1.push(context.library.clone().ok_or_else(missing)?);
    }
    if rules.rule_names().is_empty() {
        return Err(module.error_at(holder, "there are no patterns to check"));
    }
    let (solver, widths) = (options.get(&SOLVER), options.get(&WIDTHS));
    let checker = RuleChecker::new(&rules).cases(options.get(&CASES)).strict(options.get(&STRICT));
    let checker = checker.interrupt(&context.interrupt);
    let report = match &solver {
        Some(solver) => checker
            .solver(solver)
            .widths(&widths)
            .solver_time(options.get(&SOLVER_TIME).0.unwrap_or(Duration::MAX))
            .run()?,
        None if options.is_set(&WIDTHS) || options.is_set(&SOLVER_TIME) => {
            return Err(Error::new("'widths' and 'solver-time' need a 'solver'"));
        }
        None => checker.run()?,
    };
    let held = report.proved().chain(report.sampled());
    let listed = held.chain(report.wrong()).chain(report.unjudged());
    listed.filter_map(CheckedRule::diagnostic).for_each(|message| context.report(message));
    report.rules().iter().filter_map(CheckedRule::caveat).for_each(|it| context.remark(it));
    if report.wrong().next().is_some() {
        return Err(Error::new(report.summary()));
    }
    context.remark(report.summary());
    Ok(())
}
