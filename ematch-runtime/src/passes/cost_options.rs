//! The options that say what ops cost, for every pass that selects.

use std::path::PathBuf;

use super::{Context, Options, Pass, PassOption};
use crate::hash::HashSet;
use crate::ir::{Error, Module, Name, Source};
use crate::program::{COST_ATTRIBUTE, Costs};

const DEFAULT_COST: PassOption<i64> = PassOption::new(
    "default-cost",
    "-1",
    "Cost of an op that neither an attribute nor the cost file prices; -1 sets none",
);
const ATTRIBUTE_NAME: PassOption<String> =
    PassOption::new("attribute-name", COST_ATTRIBUTE, "Where an op holds its #equivalence.cost");
const COST_FILE: PassOption<Option<PathBuf>> =
    PassOption::new("cost-file", "", "JSON object from op names to costs or formulas");

pub(super) fn declare(pass: Pass) -> Pass {
    pass.option(&DEFAULT_COST).option(&ATTRIBUTE_NAME).option(&COST_FILE)
}

/// The costs that the options give. `table` prices the other ops, unless there is a default cost.
pub(super) fn read(
    options: &Options,
    table: Costs,
    module: &Module,
    context: &mut Context,
) -> Result<Costs, Error> {
    read_for_rules(options, table, module, context, HashSet::default)
}

/// The same for a pass that runs rules. `named` gives the ops that those look for or create.
pub(super) fn read_for_rules(
    options: &Options,
    table: Costs,
    module: &Module,
    context: &mut Context,
    named: impl Fn() -> HashSet<Name>,
) -> Result<Costs, Error> {
    let costs = match options.get(&DEFAULT_COST) {
        -1 => table,
        cost @ 0.. => Costs::empty().with("*", cost.unsigned_abs()),
        cost => {
            let message = format!("option 'default-cost' must be -1 or more, but is {cost}");
            return Err(Error::new(message));
        }
    };
    let mut costs = costs.with_attribute_name(&options.get(&ATTRIBUTE_NAME));
    if let Some(warning) = costs.ignored_attribute(module) {
        context.report(warning);
    }
    let mut files = context.cost_files.clone();
    if let Some(path) = options.get(&COST_FILE) {
        let name = path.display().to_string();
        let text = std::fs::read_to_string(&path)
            .map_err(|error| Error::new(format!("cannot read the cost file '{name}': {error}")))?;
        files.push(Source::new(name, text));
    }
    let mut warned = 0;
    for file in &files {
        costs = costs.with_json(file.name(), file.text())?;
        // The entries of the earlier files come first.
        for entry in costs.idle_entries(module, &named).into_iter().skip(warned) {
            let similar = module.dialects().similar_op(entry);
            let hint = similar.map(|it| format!("; did you mean '{it}'?")).unwrap_or_default();
            let name = file.name();
            context.warn(format!("'{entry}' in the cost file '{name}' matches no op{hint}"));
            warned += 1;
        }
    }
    if let Some(warning) = costs.unfit_formula(module) {
        context.report(warning);
    }
    Ok(costs)
}
