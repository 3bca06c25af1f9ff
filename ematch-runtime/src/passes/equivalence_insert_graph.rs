//! `-equivalence-insert-graph`.

use super::Pass;
use crate::program::stored::insert_graphs;

pub(super) fn pass() -> Pass {
    let summary = "Move the ops of each block of each function into a graph";
    Pass::new("equivalence-insert-graph", summary, |module, _, _| {
        insert_graphs(module);
        Ok(())
    })
}
