//! Extraction on a flat e-graph: dense ids in arrays, and nothing of the IR.
//!
//! Every extractor returns a [`Selection`] without a cycle, and none recurses.

mod candidates;
mod dag;
mod descent;
mod graph;
mod ilp;
mod json_error;
mod lists;
mod selection;
mod small_trees;
mod snapshot;
mod tree;
mod tree_cost;

pub(crate) use graph::Role;
pub use graph::{ClassId, Graph, NodeId};
pub use ilp::{Ilp, IlpOutcome};
pub(crate) use json_error::{error_at_key, json_error};
pub(crate) use lists::Lists;
pub use selection::Selection;
pub(crate) use small_trees::{Offer, SmallTrees};
pub use snapshot::{Problem, Snapshot};
pub use tree::Trees;
pub use tree_cost::TreeCost;
