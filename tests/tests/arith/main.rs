//! The semantics of `arith` and `math`, the rule checker, and the built-in rules and analyses.

mod analyses;
mod checker;
mod folding;
mod interpreter;
mod library;
mod mlir;
mod random;
mod random_program;
