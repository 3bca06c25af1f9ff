//! The semantics of `arith` and `math`, the rule checker, and the built-in rules and analyses.

mod analyses;
mod canonicalize;
mod checker;
mod examples;
mod folding;
mod library;
mod mechanisms;
mod mlir;
mod prover;
mod sampled_analyses;
mod small_functions;
