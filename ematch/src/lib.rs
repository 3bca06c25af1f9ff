//! Equality saturation for compiler engineers.
//!
//! Write rules with [`patterns!`], or load them from `pdl` as [`Patterns`]. An [`Optimizer`] runs
//! them on an MLIR [`Module`], or on an [`EGraph`] of a language of your own. Start with the
//! [tutorial](manual::tutorial).
//!
//! ```
//! ematch::patterns! {
//!     struct Algebra;
//!     cancel: arith.subi(arith.addi(a, b), b) => a;
//! }
//!
//! let mut module = ematch::Module::parse(
//!     "func.func @f(%x: i32, %y: i32) -> i32 {
//!        %sum = arith.addi %x, %y : i32
//!        %difference = arith.subi %sum, %y : i32
//!        return %difference : i32
//!      }",
//! )?;
//! ematch::Optimizer::new(&Algebra).run(&mut module)?;
//! assert!(module.to_string().contains("return %arg0"));
//! # Ok::<(), ematch::Error>(())
//! ```
//!
//! | Feature | Default | Adds |
//! | --- | --- | --- |
//! | `cli` | on | `ematch-opt`, and the module `cli` to build a command of your own |
//! | `library` | with `cli` | The built-in rules for `arith` and `math` |
//! | `formulas` | on | Formulas in the cost files that [`Costs::with_json`] reads |
//! | `serde` | off | `Serialize` for an [`EGraph`], its ids and terms, and `EGraph::deserialize` |
//! | `highs` | off | The solver HiGHS for ILP extraction, which needs CMake and a C++ compiler |

#[cfg(feature = "cli")]
pub mod cli;
mod generated;
#[cfg(feature = "library")]
pub mod library;
#[cfg(any(doc, doctest))]
pub mod manual;

pub use ematch_runtime::arith::{Float, Int};
pub use ematch_runtime::check::{CheckReport, CheckedRule, Judgement, RuleChecker};
pub use ematch_runtime::engine::Rules;
pub use ematch_runtime::engine::{
    Backoff, Goal, GraphReport, Iteration, Progress, Report, RuleReport, Stop,
};
pub use ematch_runtime::greedy::{Greedy, GreedyReport};
pub use ematch_runtime::ir::{
    Attribute, Body, Dialects, Dimension, Error, ErrorKind, Module, PrintOptions, Source, Type,
    shapes,
};
pub use ematch_runtime::language::{
    EGraph, ENode, Extractor, Id, Match, Pattern, Rewrite, Rewrites, Session, Term, Turn,
};
pub use ematch_runtime::optimizer::{Optimizer, Outcome, Stage};
pub use ematch_runtime::program::Saturated;
pub use ematch_runtime::program::refine::Refinement;
pub use ematch_runtime::program::{CostedOp, Costs};
pub use ematch_runtime::rules::{Language, Natives, Patterns, SymbolLang};

/// Facts about e-classes that saturation keeps up to date.
pub mod analysis {
    pub use ematch_runtime::analyses::{Bits, ConstantFolding, KnownBits, Range, Ranges};
    pub use ematch_runtime::engine::Pruning;
    pub use ematch_runtime::rules::{Analysis, Class, Classes, Node};

    /// Analyses that have state.
    ///
    /// The trait stands apart because its methods have the names of those of [`Analysis`].
    pub mod stateful {
        pub use ematch_runtime::rules::Analyzer;
    }
}

/// Why two values are equal.
pub mod explain {
    pub use ematch_runtime::explain::{Chain, Explanation, Origin, Reason, Step, Term};
}

/// The extractors, on any e-graph, and e-graphs as JSON and DOT.
pub mod extract {
    pub use ematch_runtime::extract::{
        ClassId, Graph, Ilp, IlpOutcome, NodeId, Selection, TreeCost, Trees,
    };
    pub use ematch_runtime::extract::{Problem, Snapshot};
}

/// Walking and editing a [`Module`], as for a pass of your own.
///
/// Start from [`Module::top`] to read, and from [`Module::edit`] to change.
pub mod ir {
    pub use ematch_runtime::ir::view::{Block, Editor, NewOperation, Operation, Region, Value};
    pub use ematch_runtime::ir::{BlockId, OpId, Position, RegionId, ValueId};
}

/// What Rust functions that rules call can take, return and do.
pub mod natives {
    pub use ematch_runtime::rules::{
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

/// Declares a language of your own, for any number of rule sets in any module or crate.
///
/// The name is that of an enum with a variant for each op, which implements [`Language`] and has a
/// function that builds each op's [`Term`]. It also stands for the language as a value, as in
/// `EGraph::new(&Calc)`. A rule set names it with `language Calc;`.
///
/// ```
/// use ematch::{EGraph, Optimizer};
///
/// ematch::language! {
///     pub enum Calc {
///         num { value: i64 };
///         var { name: String };
///         add(a, b) as "+";
///     }
/// }
///
/// ematch::patterns! {
///     struct Identities;
///     language Calc;
///     add_zero: add(a, 0) => a;
/// }
///
/// let mut egraph = EGraph::new(&Calc);
/// let root = egraph.add(Calc::add(Calc::var("x"), Calc::num(0)))?;
/// egraph.saturate(&Optimizer::new(&Identities))?;
/// assert!(egraph.nodes(root).any(|node| node.decode() == Some(Calc::Var("x".into()))));
/// # Ok::<(), ematch::Error>(())
/// ```
#[macro_export]
macro_rules! language {
    ($($input:tt)*) => {
        $crate::__private::language! { [$crate] $($input)* }
    };
}

/// What generated code uses. It is not stable.
#[doc(hidden)]
pub mod __private {
    pub use ematch_macros::{language, patterns};
    pub use ematch_runtime::engine::compiled::*;
    pub use ematch_runtime::ir::Dialects;
    pub use ematch_runtime::language::DeclaredLanguage;
    pub use ematch_runtime::rules::{
        CustomType, FromItem, Id, Language, SignatureCache, Term, declared_term,
    };

    pub use crate::generated::*;
}
