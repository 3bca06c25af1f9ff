//! The semantics of `arith` and `math`, the rule checker, and the built-in rules and analyses.

mod analyses;
mod canonicalize;
mod checker;
mod examples;
mod folding;
mod interpreter;
mod library;
mod mlir;
mod random;
mod random_program;
