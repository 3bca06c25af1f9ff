//! Between a module and its e-graphs.
//!
//! A *unit* is what one isolated op holds, but for further isolated ops, and becomes one e-graph.
//! Its `Outline` numbers its ops and finds its scopes, and the `Importer` adds them to a graph.
//! After saturation there are two ways out: `optimize` selects a cheaper program and emits it, and
//! [`stored`] writes the whole e-graph as `equivalence` ops.

mod buffers;
mod claims;
mod contains;
pub(crate) mod control;
mod costs;
mod explaining;
mod import;
pub(crate) mod optimize;
mod outline;
mod ready;
pub mod refine;
mod requirements;
mod saturated;
pub mod stored;
mod transaction;
mod units;
pub(crate) mod unmatchable;

pub use contains::{Containment, containment};
pub(crate) use costs::strip_costs;
pub use costs::{COST_ATTRIBUTE, CostedOp, Costs};
pub(crate) use explaining::Recording;
pub(crate) use import::OpaqueOp;
use import::{Imported, Importer};
use outline::Outline;
pub(crate) use outline::Scoping;
use requirements::Requirements;
pub use saturated::Saturated;
pub(crate) use transaction::Transaction;
pub(crate) use units::Job;
