//! The `equivalence` dialect: e-graphs stored as ordinary ops.
//!
//! [`Graph`] and [`Class`] read those ops and [`Builder`] makes them, so that no other layer knows
//! their operand groups or property names. `export` writes an e-graph in this form,
//! [`extraction`] turns it back into a program, and the rest are the passes that need no e-graph.

mod dissolve;
mod export;
pub mod extraction;
mod graph_size;
mod groups;
mod insert_graph;
mod ops;
mod restore_invariants;

pub(crate) use dissolve::dissolve_graphs;
pub(super) use export::export;
pub use graph_size::{GraphSize, graph_sizes};
pub use insert_graph::insert_graphs;
pub(crate) use insert_graph::{
    Boundary, defines_before_use, has_graph, is_function, runs_in_order,
};
pub use ops::{Builder, CLASS, Class, GRAPH, Graph, YIELD, graphs, select, set_operands};
pub use restore_invariants::restore_invariants;

use crate::ir::{Attribute, Module, OpId};

/// Whether an op is a pattern, a matcher, a rewriter or the module `@patterns`: no program.
pub(crate) fn holds_patterns(module: &Module, op: OpId) -> bool {
    let op = &module[op];
    match op.name.dialect() {
        "pdl" | "pdl_interp" | "match" => op.operands.is_empty() && !op.regions().is_empty(),
        "builtin" => op.attribute("sym_name").and_then(Attribute::as_str) == Some("patterns"),
        _ => false,
    }
}
