//! The pattern compiler: typed trees, and the stages between them.
//!
//! [`pdl`] is what an author writes, [`matcher`] is the `match` dialect, and [`pdl_interp`] is a
//! control-flow graph. For an e-graph the result is a [`plan`]. [`pipeline::compile`] calls the
//! stages in order. MLIR ops are met only in [`read`]
//! and [`write`](mod@write).

mod combine_matchers;
mod convert_ematch_to_match;
mod convert_match_to_pdl_interp;
mod convert_pdl_to_match;
mod dataflow;
mod ematchify;
mod instruction;
mod lift;
pub mod matcher;
pub mod natives;
mod order_joins;
mod payload;
pub mod pdl;
pub mod pdl_interp;
pub mod pipeline;
pub mod plan;
mod range_members;
pub mod read;
mod representatives;
mod retain;
mod sink;
mod spelt;
mod survey;
mod symbols;
mod vars;
pub mod write;

pub use combine_matchers::{Branch, CombineOptions, Trie, combine_matchers};
pub use convert_ematch_to_match::{convert_ematch_in_matcher, convert_ematch_in_rewriter};
pub use convert_match_to_pdl_interp::convert_match_to_pdl_interp;
pub use convert_pdl_to_match::{convert_pdl_to_match, rewriter_names};
pub use dataflow::Operands;
pub use ematchify::{ematchify_matcher, ematchify_rewriter};
pub use instruction::{
    Call, Case, Count, Foreign, Instruction, NewOperation, Query, Question, RewriterId, Spanned,
    Success, Switch, Test,
};
pub use lift::lift;
pub use payload::Payload;
pub use sink::sink_class_helpers;
pub use spelt::{Literal, Spelt};
pub use symbols::{Symbols, symbol_name};
pub use vars::{Kind, Signature, Var, Vars};

/// How deeply a pattern may nest ops, and a matcher scopes. The stages recurse no deeper, which
/// fits a stack of 2 MiB without optimisation. For an e-graph, each operand that a pattern follows
/// to its op is one scope.
pub const MAX_NESTING: usize = 128;

/// The most native constraints in one pattern. Each depends on every step before it.
pub const MAX_CONSTRAINTS: usize = 256;

/// How many roots a pattern may have.
pub const MAX_ROOTS: usize = 32;
