//! `-ematch-saturate`.

use super::input::NO_GRAPH;
use super::insight_options::{self, Insight};
use super::rule_inputs::{PATTERNS_FILE, RuleInputs};
use super::saturation_options::{self, Steering, limit};
use super::{Context, Options, Pass, PassOption};
use crate::engine::{Deferring, Limits, Rules, Stop};
use crate::ir::{Error, Module};
use crate::optimizer::Optimizer;
use crate::program::stored::restore_invariants;

pub(super) const MAX_ITERS: PassOption<usize> =
    PassOption::new("max-iters", "4", "The most iterations");
pub(super) const MAX_NODES: PassOption<usize> =
    PassOption::new("max-nodes", "0", "The most e-nodes for one function; 0 is no limit");
const EAGER_REWRITE: PassOption<bool> = PassOption::new(
    "eager-rewrite",
    "true",
    "Apply each match as it is found; if false, once all of an iteration's have been found",
);
const CHECK_CONSTANTS: PassOption<bool> = PassOption::new(
    "check-constants",
    "false",
    "Fail, and explain how, if two different constants become equal",
);

pub(super) fn pass() -> Pass {
    let pass = Pass::new("ematch-saturate", "Run equality saturation on the program's graphs", run);
    let pass =
        pass.option(&MAX_ITERS).option(&MAX_NODES).option(&PATTERNS_FILE).option(&EAGER_REWRITE);
    insight_options::declare(saturation_options::declare(pass)).option(&CHECK_CONSTANTS)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let mut inputs = RuleInputs::find(module, options, context)?;
    inputs.remove_patterns(module);
    let steering = Steering::read(options, module, context)?;
    let deferring = Deferring(&inputs.rules);
    let rules: &dyn Rules = if options.get(&EAGER_REWRITE) { &inputs.rules } else { &deferring };
    let optimizer = Optimizer::new(&rules)
        .max_iterations(options.get(&MAX_ITERS))
        .max_nodes(limit(options.get(&MAX_NODES)))
        .check_constants(options.get(&CHECK_CONSTANTS));
    let insight = Insight::new(options, module, context);
    let optimizer = insight.apply(steering.apply(optimizer, context));

    restore_invariants(module);
    let saturated = optimizer.saturate_graphs(module, inputs.program, Limits::SATURATE)?;
    let explanations =
        if optimizer.settings.explains { saturated.explain_results() } else { Vec::new() };
    let report = saturated.export(module);
    if report.graphs().is_empty() {
        context.warn(NO_GRAPH);
    } else if report.stop() != Stop::Saturated {
        context.remark(format!("ematch-saturate: {report}"));
    }
    insight.publish((&report, None), (&report, &explanations), module, context);
    Ok(())
}
