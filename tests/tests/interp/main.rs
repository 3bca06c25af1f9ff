//! Loaded rules: the `ematch` ops, the bytecode and natives, under the greedy driver and saturation.

mod bad_input;
mod built_in_natives;
mod bytecode;
mod conformance;
mod differential;
mod egraph;
mod folding;
mod greedy;
mod mutation;
mod natives;
mod ops;
mod oracle;
mod queries;
mod same_egraph;
mod saturation;
mod support;
