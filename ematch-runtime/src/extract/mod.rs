//! Choosing the cheapest program that an e-graph holds.
//!
//! [`flat`] has the algorithms, on a graph that knows nothing of the IR.

pub mod flat;
