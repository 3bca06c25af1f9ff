//! Between a module and its e-graphs.
//!
//! A *unit* is what one isolated op holds, but for further isolated ops, and becomes one e-graph.
//! Its [`Outline`] numbers its ops and finds its scopes, the [`Importer`] adds them to a graph, and
//! [`export`] writes the saturated graph back as `equivalence` ops.

mod claims;
mod contains;
mod explaining;
mod export;
pub mod extraction;
mod groups;
mod import;
mod outline;
mod ready;
mod saturated;
pub mod stored;
pub(crate) mod units;
pub(crate) mod unmatchable;

pub(crate) use claims::OldProperties;
pub use contains::{Containment, containment};
pub(crate) use explaining::Recording;
pub(super) use export::export;
pub(super) use import::{Imported, Importer, OpaqueOp};
pub(super) use outline::{Outline, Scoping};
pub use saturated::Saturated;
