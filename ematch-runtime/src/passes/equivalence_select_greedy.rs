//! `-equivalence-select-greedy`.

use super::input::warn_without_graph;
use super::{Context, Options, Pass, cost_options};
use crate::ir::{Error, Module};
use crate::program::Costs;
use crate::program::stored::extraction::select_greedy;

pub(super) fn pass() -> Pass {
    let summary = "Choose the member of each class whose tree is cheapest";
    cost_options::declare(Pass::new("equivalence-select-greedy", summary, run))
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    warn_without_graph(module, context);
    let costs = cost_options::read(options, Costs::empty(), module, context)?;
    select_greedy(module, &costs)
}
