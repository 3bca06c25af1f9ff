//! All of ematch that works without the macro. Use it through the `ematch` crate: only what that
//! crate re-exports is stable.
//!
//! The modules are layers, and each imports only from those declared above it.

#[cfg(feature = "engine")]
mod ablation;
pub mod advice;
pub mod error;
pub mod hash;
pub mod partition;
pub mod suggest;

/// All that the macro needs of the e-graph: how it groups nodes and lays out their operands.
#[cfg(not(feature = "engine"))]
pub mod egraph {
    mod kind;
    mod layout;

    pub use kind::{JoinKey, Kind};
    pub use layout::{Side, fold_operands, path_to_operand};
}

#[cfg(feature = "engine")]
pub mod egraph;

#[cfg(feature = "engine")]
pub mod extract;

pub mod ir;

pub mod pattern;

#[cfg(feature = "engine")]
pub mod arith;

#[cfg(feature = "engine")]
pub mod rules;

#[cfg(feature = "engine")]
pub mod engine;

#[cfg(feature = "engine")]
pub mod analyses;

#[cfg(feature = "engine")]
pub mod explain;

#[cfg(feature = "engine")]
pub mod check;

#[cfg(feature = "engine")]
pub mod greedy;

#[cfg(feature = "engine")]
pub mod program;

#[cfg(feature = "engine")]
pub mod optimizer;

#[cfg(feature = "engine")]
pub mod language;

#[cfg(feature = "engine")]
pub mod passes;
