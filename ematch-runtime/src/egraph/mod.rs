//! The e-graph: flat arrays of 16-byte nodes, and the index that a search reads.
//!
//! A [`Graph`] takes new nodes and unions at any time, and restores congruence in
//! [`Graph::rebuild`]. An [`Index`] is a snapshot of a rebuilt graph, so a search never sees what
//! its own matches add. Both refer to a table of [`Heads`], which many graphs may share.

mod compact;
mod frozen;
mod graph;
mod hash_cons;
mod head;
mod ids;
mod index;
mod join;
mod order;
mod places;
mod pruning;
mod rebuild;
mod union_find;
mod uses;

pub use frozen::Frozen;
pub use graph::{Graph, Journal, Node};
pub use hash_cons::Key;
pub use head::{Head, Heads, OpHead};
pub use ids::{AttributeId, ClassId, HeadId, NodeId, Stamp, TypeId};
pub use index::{Changed, Entry, Index};
pub use places::{Place, Places, ScopeId, Scopes};
