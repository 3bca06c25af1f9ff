//! Finding the parts of an input that passes work on, and saying when there are none.

use super::Context;
use crate::ir::{Attribute, Module, OpId};
use crate::program::stored::{CLASS, GRAPH};

pub(super) const NO_GRAPH: &str =
    "the program has no equivalence.graph; run equivalence-insert-graph first";

/// The module of this name that stands directly in the outermost one.
pub(super) fn submodule(module: &Module, name: &str) -> Option<OpId> {
    module.children(module.root()).find(|&op| {
        module[op].name == "builtin.module"
            && module[op].attribute("sym_name").and_then(Attribute::as_str) == Some(name)
    })
}

/// Warns that a pass on stored e-graphs has nothing to work on, if that is so.
pub(super) fn warn_without_graph(module: &Module, context: &mut Context) {
    let is_stored = |op: OpId| module[op].name == GRAPH || module[op].name == CLASS;
    if !module.pre_order(module.root()).into_iter().any(is_stored) {
        context.warn(NO_GRAPH);
    }
}
