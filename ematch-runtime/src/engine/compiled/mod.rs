//! What the code that `patterns!` generates is written against.
//!
//! A rule set becomes a static [`Table`], one method for each native, and a matcher made of small
//! functions over a [`Search`]. None of this is stable: the macro and the runtime share a version.

mod bound;
mod natives;
mod search;
mod table;

pub use bound::{Called, Takes, call_built_in, code};
pub use natives::{
    Bindable, Computed, ComputedPayload, ComputedType, Replacement, attempt, bind,
    computed_attribute, computed_payload, computed_type, replace, run, type_argument,
};
pub use search::{Search, get, item};
pub use table::{Cache, Compiled, File, GeneratedMatcher, NativeEntry, RuleEntry, Table, part};

pub use crate::ir::{Attribute, Error, Type};
pub use crate::pattern::{Kind, Literal, Spelt};
pub use crate::rules::spelt::infer_type;
pub use crate::rules::{
    AnyAnalysis, Context, Item, Items, NativeKind, Op, OpSignature, Ops, Parts, Payload, Rules,
    Side, Types, Value, Values,
};

/// What a compiled plan uses.
pub mod plan {
    pub use crate::egraph::Kind;
    pub use crate::egraph::Side::{Left, Right};
    pub use crate::egraph::{ClassId, Entry, HeadId, Stamp};
    pub use crate::engine::search::{CompiledPlan, Id, Search};
    pub use crate::pattern::plan::{Edge, Filling, Sort, Source, StaticTables};
}

/// What a native or a rewriter gives: whether it matched.
pub type Outcome = Result<bool, Error>;

/// A `!pdl.range<attribute>`.
pub type Attributes = smallvec::SmallVec<[Attribute; 4]>;
