//! What the code that `patterns!` generates is written against.
//!
//! A rule set becomes a static [`Table`], one method for each native, a [`plan`], and a general
//! matcher made of small functions over a [`HostSearch`]. None of this is stable: the macro and the runtime share a version.

mod bound;
mod natives;
mod search;
mod table;

pub use std::mem::forget;
pub use std::vec::Vec;

pub use bound::{Called, Takes, call_built_in, code};
pub use natives::{
    Bindable, Computed, ComputedPayload, ComputedType, Replacement, attempt, bind,
    computed_attribute, computed_payload, computed_type, replace, run, type_argument,
};
pub use search::{HostSearch, get, item};
pub use table::{Cache, Compiled, File, GeneratedMatcher, NativeEntry, RuleEntry, Table, part};

pub use crate::engine::{Parts, Rules};
pub use crate::ir::{
    Attribute, AttributeKind, Container, Dimension, Error, FloatKind, Shaped, Signedness, Type,
    TypeKind,
};
pub use crate::pattern::{Kind, Literal, Spelt};
pub use crate::rules::spelt::{infer_type, written_body};
pub use crate::rules::{
    AnyAnalysis, Context, Dependence, Item, Items, NativeKind, Op, OpSignature, Ops, Payload, Side,
    Types, Value, Values,
};

/// What a compiled plan uses.
pub mod plan {
    pub use std::borrow::Cow::Borrowed;

    pub use super::{
        Attribute, AttributeKind, Compiled, Container, Dependence, Dimension, FloatKind, Shaped,
        Signedness, Type, TypeKind, Vec,
    };
    pub use crate::egraph::Side::{Left, Right};
    pub use crate::egraph::{ClassId, Entry, HeadId, JoinKey, Kind, Stamp, digest};
    pub use crate::engine::search::{Id, Roots, Search};
    pub use crate::ir::Span;
    pub use crate::pattern::RewriterId;
    pub use crate::pattern::plan::{
        Filling, PatternNode, PlannedRule, Preparation, Record, Shape, Site, Slot, Sort, Source,
        Tables, Template,
    };
}

/// What a native or a rewriter gives: whether it matched.
pub type Outcome = Result<bool, Error>;

/// A `!pdl.range<attribute>`.
pub type Attributes = smallvec::SmallVec<[Attribute; 4]>;
