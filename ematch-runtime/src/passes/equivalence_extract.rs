//! `-equivalence-extract`.

use super::input::warn_without_graph;
use super::{Context, Options, Pass, PassOption};
use crate::ir::{Diagnostic, Error, Module};
use crate::program::stored::extraction::{Graphs, extract};
use crate::program::stored::graphs;

const REMOVE_GRAPHS: PassOption<bool> =
    PassOption::new("remove-graphs", "false", "Replace each graph without a class by its ops");

pub(super) fn pass() -> Pass {
    Pass::new("equivalence-extract", "Replace each class by its chosen member", run)
        .option(&REMOVE_GRAPHS)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    warn_without_graph(module, context);
    if !options.get(&REMOVE_GRAPHS) {
        return extract(module, Graphs::Keep);
    }
    extract(module, Graphs::Remove)?;
    if let Some(&graph) = graphs(module).first() {
        let message = "this graph stays, as a class in it has no chosen member; run a selection \
                       pass first, with a cost for every op (option 'default-cost')";
        context.report(module.source().error(Diagnostic::warning(module[graph].span, message)));
    }
    Ok(())
}
