//! Between a module and its e-graphs.
//!
//! A *unit* is what one isolated op holds, but for further isolated ops, and becomes one e-graph.
//! Its [`Outline`] numbers its ops and finds its scopes, the [`Importer`] adds them to a graph, and
//! [`export`] writes the saturated graph back as `equivalence` ops.

mod claims;
mod export;
mod groups;
mod import;
mod outline;
mod ready;

pub(crate) use claims::OldProperties;
pub(super) use export::export;
pub(super) use import::{Imported, Importer, OpaqueOp};
pub(super) use outline::{Outline, Scoping};
