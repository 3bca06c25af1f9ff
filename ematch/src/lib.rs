//! Equality saturation for compiler engineers.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "library")]
pub mod library;
#[cfg(any(doc, doctest))]
pub mod manual;

pub use ematch_runtime::ir::{Attribute, Dialects, Error, Module, Source, Type};

pub use ematch_runtime::check::{CheckReport, CheckedRule, Judgement, RuleChecker};
pub use ematch_runtime::eval::{Float, Int};
pub use ematch_runtime::greedy::{Greedy, GreedyReport};
pub use ematch_runtime::interp::{Natives, Patterns, Rules};
pub use ematch_runtime::language::{EGraph, ENode, Extractor, Id, Match, Term};
pub use ematch_runtime::optimize::Outcome;
pub use ematch_runtime::saturate::{
    Backoff, Goal, GraphReport, Iteration, Optimizer, Progress, Report, RuleReport, Saturated, Stop,
};

/// Facts about e-classes that saturation keeps up to date.
pub mod analysis {
    pub use ematch_runtime::analyses::{Bits, ConstantFolding, KnownBits, Pruning};
    pub use ematch_runtime::interp::{Analysis, Class, Node};
}

/// Why two values are equal.
pub mod explain {
    pub use ematch_runtime::explain::{Chain, Explanation, Origin, Reason, Step, Term};
}

/// What Rust functions that rules call can take, return and do.
pub mod natives {
    pub use ematch_runtime::interp::{
        Callable, Context, FromItem, IntoItem, Op, Returned, Value, Verdict,
    };
}

/// Declares a struct, and compiles the rewrite rules after it to Rust.
///
/// The struct implements [`Rules`]. Start with the [tutorial](manual::tutorial), or see the
/// [reference](manual::language).
///
/// ```
/// ematch::patterns! {
///     /// Algebra on integers of any width.
///     pub struct Algebra;
///
///     add_zero: arith.addi(x, 0) => x;
///     sub_self: arith.subi(x, x) => 0;
///     mul_pow2: arith.muli(x, n: u64) if n.is_power_of_two() => arith.shli(x, { n.ilog2() });
/// }
///
/// use ematch::Rules;
/// assert_eq!(Algebra.rule_names(), ["add_zero", "sub_self", "mul_pow2"]);
/// ```
#[macro_export]
macro_rules! patterns {
    // Passing `$crate` on is what lets the macro work when the dependency is renamed.
    ($($input:tt)*) => {
        $crate::__private::patterns! { [$crate] $($input)* }
    };
}

/// What generated code uses. It is not stable.
#[doc(hidden)]
pub mod __private {
    pub use ematch_macros::patterns;
    pub use ematch_runtime::compiled::*;
    pub use ematch_runtime::language::{Term, declared_term};
}

#[cfg(doctest)]
#[doc = include_str!("../manual/checking.md")]
struct CheckingRules;

#[cfg(doctest)]
#[doc = include_str!("../manual/analyses.md")]
struct Analyses;

#[cfg(all(doctest, feature = "library"))]
#[doc = include_str!("../manual/library.md")]
struct BuiltInRules;

#[cfg(doctest)]
#[doc = include_str!("../manual/extraction.md")]
struct Extraction;

#[cfg(doctest)]
#[doc = include_str!("../manual/explanations.md")]
struct Explanations;

pub use ematch_runtime::extract::Costs;

/// The extractors, on any e-graph, and e-graphs as JSON and DOT.
pub mod extract {
    pub use ematch_runtime::extract::flat::{
        ClassId, Graph, Ilp, IlpOutcome, NodeId, Selection, TreeCost, Trees,
    };
    pub use ematch_runtime::extract::{Problem, Snapshot};
}

#[cfg(doctest)]
#[doc = include_str!("../manual/saturation.md")]
struct Saturation;

#[cfg(doctest)]
#[doc = include_str!("../manual/greedy.md")]
struct GreedyRewriting;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../manual/natives.md")]
struct NativeFunctions;
