//! Equality saturation for compiler engineers.

pub use ematch_runtime::ir::{Attribute, Dialects, Error, Module, Type};
