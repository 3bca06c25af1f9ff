//! The built-in e-class analyses.
//!
//! Their facts are true of a value in the total model of [`crate::arith`], and so of every value
//! that is not poison. An op that is poison, or that never runs, cannot contradict them.

mod bits;
mod constant_folding;
mod known_bits;
mod range;
mod ranges;
mod transfer;

pub use bits::Bits;
pub use constant_folding::ConstantFolding;
pub use known_bits::KnownBits;
pub use range::Range;
pub use ranges::Ranges;
