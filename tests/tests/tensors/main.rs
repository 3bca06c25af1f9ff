//! Rules on ops with bodies, shapes, and the built-in rules for tensors.

mod bodies;
mod chains;
mod generator;
mod inference;
mod random;
mod shapes;
