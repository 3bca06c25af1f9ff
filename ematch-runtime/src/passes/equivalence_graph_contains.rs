//! `-equivalence-graph-contains`.

use super::input::warn_without_graph;
use super::rule_inputs::{PATTERNS_FILE, RuleInputs};
use super::saturation_options::limit;
use super::{Context, Options, Pass, PassOption};
use crate::ir::{Error, Module};
use crate::program::{Containment, containment};

const MAX_SEARCH: PassOption<usize> = PassOption::new(
    "max-search",
    "200000000",
    "Fail after visiting so many e-nodes in one function; 0 is no limit",
);

pub(super) fn pass() -> Pass {
    Pass::new("equivalence-graph-contains", "Report which patterns match a yielded value", run)
        .option(&PATTERNS_FILE)
        .option(&MAX_SEARCH)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let mut inputs = RuleInputs::find(module, options, context)?;
    inputs.remove_patterns(module);
    let visits = limit(options.get(&MAX_SEARCH));
    let (mut answers, warnings) = containment(module, inputs.program, &inputs.rules, visits)?;
    warnings.into_iter().for_each(|warning| context.warn(warning));
    warn_without_graph(module, context);
    answers.sort_by(|a, b| a.name.cmp(&b.name));
    context.print_line("Pattern containment results:");
    for Containment { name, matches, is_contained } in answers {
        let verdict = if is_contained { "contained" } else { "not contained" };
        let noun = if matches == 1 { "match" } else { "matches" };
        context.print_line(format!("  @{name}: {verdict} ({matches} {noun})"));
    }
    Ok(())
}
