//! `-equivalence-select-dag`.

use super::input::warn_without_graph;
use super::{Context, Options, Pass, cost_options};
use crate::ir::{Error, Module};
use crate::program::Costs;
use crate::program::stored::extraction::select_dag;

pub(super) fn pass() -> Pass {
    let summary = "Choose members that are cheap together, counting a shared op once";
    cost_options::declare(Pass::new("equivalence-select-dag", summary, run))
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    warn_without_graph(module, context);
    let costs = cost_options::read(options, Costs::default(), module, context)?;
    select_dag(module, &costs)
}
