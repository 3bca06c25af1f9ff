//! The workloads whose rules need Rust: an analysis, conditions, or a right-hand side.
//!
//! Each engine has its own spelling of the rules, and both share the functions in this file.
//!
//! - `folding` is algebra on wrapping integers. A constant's class keeps only its leaves.
//! - `binders` is the lambda calculus with explicit substitution. The fact is a set of names.

#[cfg(feature = "egg")]
pub mod egg;
#[cfg(feature = "ematch")]
pub mod ours;

/// A set of names, which are the numbers below 64.
pub type Names = u64;

/// The number of a name that the workload writes as `x3`.
pub fn number_of(label: &str) -> i64 {
    label[1..].parse().expect("a name is a letter and a number")
}

/// The first name that is not taken, or else the last.
pub fn fresh(taken: Names) -> i64 {
    taken.trailing_ones().min(63).into()
}

/// The amount of the shift that multiplies by a factor above 1, if there is one.
pub fn shift_for(factor: i64) -> Option<i64> {
    (factor > 1 && factor.count_ones() == 1).then(|| factor.trailing_zeros().into())
}
