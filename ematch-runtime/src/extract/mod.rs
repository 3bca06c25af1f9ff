//! Choosing the cheapest program that an e-graph holds, and turning the e-graph into it.
//!
//! [`flat`] has the algorithms, on a graph that knows nothing of the IR. `model` turns the
//! `equivalence` ops of a function into such a graph, `select` writes the choices back, and `apply`
//! carries them out.

pub mod flat;

mod apply;
mod costs;
mod json_error;
mod model;
mod select;
mod unit;

pub use apply::{Graphs, extract};
pub use costs::{COST_ATTRIBUTE, Costs};
pub use select::{select_constants, select_greedy};
