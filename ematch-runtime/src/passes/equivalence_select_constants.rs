//! `-equivalence-select-constants`.

use super::Pass;
use super::input::warn_without_graph;
use crate::program::stored::extraction::select_constants;

pub(super) fn pass() -> Pass {
    let summary = "Choose the constant of each class that has one and no choice yet";
    Pass::new("equivalence-select-constants", summary, |module, _, context| {
        warn_without_graph(module, context);
        select_constants(module);
        Ok(())
    })
}
