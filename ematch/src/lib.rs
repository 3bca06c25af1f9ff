//! Equality saturation for compiler engineers.

#[cfg(feature = "cli")]
pub mod cli;

pub use ematch_runtime::ir::{Attribute, Dialects, Error, Module, Type};
