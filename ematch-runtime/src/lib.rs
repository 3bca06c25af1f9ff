//! All of ematch that works without the macro. Use it through the `ematch` crate: only what that
//! crate re-exports is stable.
//!
//! The modules are layers, and each imports only from those declared above it.

#[cfg(feature = "engine")]
mod ablation;
pub mod hash;
pub mod suggest;

pub mod ir;

pub mod pattern;

#[cfg(feature = "engine")]
pub mod eval;

#[cfg(feature = "engine")]
pub mod egraph;

#[cfg(feature = "engine")]
pub mod interp;

#[cfg(feature = "engine")]
pub mod search;

#[cfg(feature = "engine")]
pub mod explain;

#[cfg(feature = "engine")]
pub mod compiled;

#[cfg(feature = "engine")]
pub mod analyses;

#[cfg(feature = "engine")]
pub mod check;

#[cfg(feature = "engine")]
pub mod greedy;

#[cfg(feature = "engine")]
pub mod equivalence;

#[cfg(feature = "engine")]
pub mod extract;

#[cfg(feature = "engine")]
pub mod saturate;

#[cfg(feature = "engine")]
pub mod optimize;

#[cfg(feature = "engine")]
pub mod language;

#[cfg(feature = "engine")]
mod page;

#[cfg(feature = "engine")]
pub mod passes;
