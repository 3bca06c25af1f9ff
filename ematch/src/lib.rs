//! Equality saturation for compiler engineers.

#[cfg(feature = "cli")]
pub mod cli;

pub use ematch_runtime::ir::{Attribute, Dialects, Error, Module, Type};

pub use ematch_runtime::greedy::{Greedy, GreedyReport};
pub use ematch_runtime::interp::{Natives, Patterns, Rules};

/// What Rust functions that rules call can take, return and do.
pub mod natives {
    pub use ematch_runtime::interp::{
        Callable, Context, FromItem, IntoItem, Op, Returned, Value, Verdict,
    };
}
