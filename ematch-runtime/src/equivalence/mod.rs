//! The `equivalence` dialect: e-graphs stored as ordinary ops.
//!
//! [`Graph`] and [`Class`] read those ops and [`Builder`] makes them, so that no other layer knows
//! their operand groups or property names. The rest are the passes that need no e-graph.

mod graph_size;
mod ops;

pub use graph_size::{GraphSize, graph_sizes};
pub use ops::{Builder, CLASS, Class, GRAPH, Graph, YIELD, graphs, select, set_operands};
