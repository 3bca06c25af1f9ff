//! `-equivalence-graph-size`.

use super::input::warn_without_graph;
use super::{Context, Options, Pass};
use crate::ir::{Error, Module};
use crate::program::stored::{GraphSize, graph_sizes};

pub(super) fn pass() -> Pass {
    Pass::new("equivalence-graph-size", "Print how many e-classes and e-nodes each graph has", run)
}

fn run(module: &mut Module, _: &Options, context: &mut Context) -> Result<(), Error> {
    warn_without_graph(module, context);
    for GraphSize { classes, nodes } in graph_sizes(module) {
        context.print_line(format!("Graph has {classes} e-classes and {nodes} e-nodes."));
    }
    Ok(())
}
