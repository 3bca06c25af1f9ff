//! Why two values are equal.
//!
//! The e-graph keeps no proofs. A `Recorder` watches a saturation and writes a `Trace` of what
//! changed the graph. `Proofs` replays that on terms, in a congruence closure that remembers why
//! it merged what it did, and an [`Explanation`] is read off that closure.
//!
//! Terms and lemmas are shared, so an explanation is about as large as the part of the trace that
//! it needs. Nothing recurses on the depth of a term.

mod chains;
mod closure;
mod constants;
mod explanation;
mod forest;
mod instance;
mod lemmas;
mod proofs;
mod symbols;
mod text;
mod trace;

pub(crate) use closure::TermId;
pub use explanation::{Chain, Explanation, Origin, Reason, Step, Term};
pub(crate) use proofs::{Claim, Proofs};
pub(crate) use trace::{Leaf, Program, Recorder, Trace};
