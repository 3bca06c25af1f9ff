//! The `patterns!` language.
//!
//! These tests are also the proof that generated code passes the strictest lints.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic, unused_qualifications, unreachable_pub, unused_results)]

mod alternatives;
mod analyses;
mod attributes;
mod check;
mod egraph;
mod errors;
mod included;
mod long_form;
mod manners;
#[path = "../syntax/mlir_opt.rs"]
#[allow(unreachable_pub)]
mod mlir_opt;
mod rust;
mod sets;
mod sexp;
mod terms;
mod types;
