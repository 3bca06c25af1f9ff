//! Choosing the cheapest program that a stored e-graph holds, and turning its ops into it.
//!
//! [`crate::extract`] has the algorithms, on a graph that knows nothing of the IR. `model` turns the
//! `equivalence` ops of a function into such a graph, `select` writes the choices back, and `apply`
//! carries them out.

mod apply;
mod e_classes;
mod id_map;
mod model;
mod select;
mod sharing;
mod snapshot;
mod unit;

pub use apply::{Graphs, extract};
pub use select::{select_constants, select_greedy};
pub use sharing::{Proofs, select_dag, select_ilp};
