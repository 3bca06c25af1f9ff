//! Loaded rules: the bytecode, natives and the greedy driver.

mod bad_input;
mod built_in_natives;
mod bytecode;
mod conformance;
mod differential;
mod folding;
mod greedy;
mod mutation;
mod natives;
mod ops;
mod support;
