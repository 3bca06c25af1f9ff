//! `-ematch-optimize`.

use super::input::submodule;
use super::insight_options::{self, Insight};
use super::rule_inputs::{PATTERNS_FILE, RuleInputs};
use super::saturation_options::{self, Steering, limit};
use super::{Context, Options, Pass, PassOption, cost_options};
use crate::ir::{Error, Module, Type};
use crate::optimizer::{DEFAULT_MAX_RECHECK, Optimizer, Stage};
use crate::program::{Costs, strip_costs};

const MAX_ITERS: PassOption<usize> = PassOption::new("max-iters", "30", "The most iterations");
const MAX_NODES: PassOption<Option<usize>> = PassOption::new(
    "max-nodes",
    "",
    "The most e-nodes for one function; 0 is no limit; by default 10000, plus 8 times those that it starts with",
);
const MAX_RECHECK: PassOption<usize> = PassOption::new(
    "max-recheck",
    DEFAULT_MAX_RECHECK,
    "The most e-nodes in all for a program to be optimised again until it stays as it is; 0 is no limit",
);
const LIBRARY: PassOption<bool> =
    PassOption::new("library", "false", "Run the built-in rules even though there are others");
const REFINE: PassOption<bool> = PassOption::new(
    "refine",
    "true",
    "With the built-in rules, also make the rewrites that hold in one direction only",
);
const REASSOCIATE_FLOATS: PassOption<bool> = PassOption::new(
    "reassociate-floats",
    "false",
    "Let the built-in rules regroup and factor products of float tensors, which changes rounding",
);

const STAGES: [(Stage, PassOption<bool>); 5] = [
    (
        Stage::Placement,
        PassOption::new("placement", "true", "Move pure ops to where they run least"),
    ),
    (Stage::Weights, PassOption::new("weights", "true", "Count an op as often as loops run it")),
    (
        Stage::Branches,
        PassOption::new("branches", "true", "Simplify branches, loops and what they pass"),
    ),
    (Stage::Facts, PassOption::new("facts", "true", "Take ranges from loop bounds and conditions")),
    (
        Stage::Memory,
        PassOption::new("memory", "true", "Merge loads, forward stores, drop unused loads"),
    ),
];

pub(super) fn pass() -> Pass {
    let summary = "Saturate each function, and replace it by the cheapest safe form";
    let pass = Pass::new("ematch-optimize", summary, run)
        .option(&PATTERNS_FILE)
        .option(&LIBRARY)
        .option(&REFINE)
        .option(&REASSOCIATE_FLOATS);
    let pass =
        cost_options::declare(pass.option(&MAX_ITERS).option(&MAX_NODES).option(&MAX_RECHECK));
    let pass = STAGES.iter().fold(pass, |pass, (_, option)| pass.option(option));
    insight_options::declare(saturation_options::declare(pass))
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let is_refined = options.get(&REFINE) && uses_library(module, options, context);
    let refinements = if is_refined { context.refinements.clone() } else { Vec::new() };
    let mut inputs = rule_inputs(module, options, context)?;
    inputs.remove_patterns(module);
    let steering = Steering::read(options, module, context)?;
    let optimizer = Optimizer::new(&inputs.rules).max_iterations(options.get(&MAX_ITERS));
    let named = || optimizer.parts().map(|(rules, _)| rules.named_ops()).unwrap_or_default();
    let costs = cost_options::read_for_rules(options, Costs::default(), module, context, named)?;
    let mut optimizer = optimizer.costs(costs).max_recheck(limit(options.get(&MAX_RECHECK)));
    for (stage, option) in &STAGES {
        optimizer = optimizer.stage(*stage, options.get(option));
    }
    optimizer.refinements.extend(refinements.into_iter().map(|it| it as _));
    if let Some(nodes) = options.get(&MAX_NODES) {
        optimizer = optimizer.max_nodes(limit(nodes));
    }
    let insight = Insight::new(options, module, context);
    // The command verifies the module after each pass.
    let outcome = insight.apply(steering.apply(optimizer, context)).run_within(
        module,
        inputs.program,
        |_| Ok(()),
    )?;
    module.pre_order(inputs.program).into_iter().for_each(|op| strip_costs(module, op));
    if outcome.functions() == 0 {
        context.warn("ematch-optimize: the program has no function with a body to optimise");
    } else {
        context.remark(format!("ematch-optimize: {outcome}"));
    }
    let costs = Some([outcome.cost_before(), outcome.cost_after()]);
    insight.publish(
        (&outcome, costs),
        (outcome.saturation(), outcome.explanations()),
        module,
        context,
    );
    Ok(())
}

fn has_own_rules(module: &Module, options: &Options, context: &Context) -> bool {
    options.is_set(&PATTERNS_FILE)
        || submodule(module, "patterns").is_some()
        || !context.rules.is_empty()
}

fn uses_library(module: &Module, options: &Options, context: &Context) -> bool {
    options.get(&LIBRARY) || !has_own_rules(module, options, context)
}

/// The user's rules, and the built-in ones if there are no others or the options ask for them.
fn rule_inputs(
    module: &Module,
    options: &Options,
    context: &mut Context,
) -> Result<RuleInputs, Error> {
    let has_own = has_own_rules(module, options, context);
    let library = context.library.clone().filter(|_| uses_library(module, options, context));
    let mut inputs = match library {
        Some(_) if !has_own => {
            RuleInputs { rules: Vec::new(), program: module.root(), holder: None }
        }
        _ => RuleInputs::find(module, options, context)?,
    };
    let reassociates = options.get(&REASSOCIATE_FLOATS);
    if library.is_none() && reassociates {
        context
            .warn("ematch-optimize: 'reassociate-floats' has no effect without the built-in rules");
    }
    // A program without tensors does not pay for setting their rules up, unless an option may name one.
    let is_needed =
        || saturation_options::names_rules(options) || module.all_types().any(Type::is_tensor);
    let on_tensors = context.tensor_library.clone().filter(|_| library.is_some() && is_needed());
    inputs.rules.extend(library);
    inputs.rules.extend(on_tensors.into_iter().flatten().take(if reassociates { 2 } else { 1 }));
    Ok(inputs)
}
