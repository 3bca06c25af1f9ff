//! The e-graph: flat arrays of 16-byte nodes, and the index that a search reads.
//!
//! A [`Graph`] takes new nodes and unions at any time, and restores congruence in
//! [`Graph::rebuild`]. An [`Index`] is a snapshot of a rebuilt graph, so a search never sees what
//! its own matches add. Here a head is only a number: a [`HeadTable`], which many graphs may share,
//! holds the little that the index must know about it.

mod class_lists;
mod compact;
pub mod flags;
mod frozen;
mod graph;
mod groups;
mod hash_cons;
mod head_table;
mod helpers;
mod ids;
mod index;
mod insertion;
mod join;
mod join_table;
mod kind;
mod layout;
mod memory;
mod order;
mod pairs;
mod patching;
mod places;
mod pruning;
mod rebuild;
mod union_find;
mod uses;
mod watches;

pub use class_lists::ClassLists;
pub use frozen::Frozen;
pub use graph::{Graph, Journal, Node, Usage};
pub use groups::Groups;
pub use hash_cons::{Key, PrefetchedSlots, TableSlot};
pub use head_table::{HeadSummary, HeadTable};
pub use helpers::with_helpers;
pub use ids::{AttributeId, ClassId, HeadId, NodeId, Stamp, TypeId};
pub use index::{Changed, Entry, Index};
pub use insertion::Lookup;
pub use join::SMALL_GROUP;
pub use join_table::{JoinTable, digest};
pub use kind::{JoinKey, Kind};
pub use layout::{Side, each_operand, fold_operands, nth_operand, path_to_operand};
pub use memory::{Array, Boxed, boxed, prefetch};
pub use places::{Place, PlaceList, Places, Reach, ScopeId, Scopes};
pub use watches::Aspect;
