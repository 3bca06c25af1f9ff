//! Choosing the cheapest program that an e-graph holds, and turning the e-graph into it.
//!
//! [`crate::extract`] has the algorithms, on a graph that knows nothing of the IR. `model` turns the
//! `equivalence` ops of a function into such a graph, `select` writes the choices back, and `apply`
//! carries them out. `improvement` does all three, under the eye of `poison`.

mod apply;
mod costs;
mod e_classes;
mod id_map;
mod improvement;
mod model;
mod poison;
mod select;
mod sharing;
mod snapshot;
mod unit;

pub use apply::{Graphs, extract};
pub use costs::{COST_ATTRIBUTE, Costs};
pub(crate) use improvement::{Improver, Verdict};
pub(crate) use poison::Doubt;
pub use select::{select_constants, select_greedy};
pub use sharing::{Proofs, select_dag, select_ilp};
