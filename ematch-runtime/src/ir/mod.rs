//! MLIR's data model, its text, and the descriptions of dialects.
//!
//! Types and attributes are immutable values that belong to no module. Ops, blocks, regions and
//! values live in a [`Module`] and are named by ids.

mod assembly;
mod attribute;
mod dialect;
mod dictionary;
mod dominance;
mod error;
pub mod limits;
mod module;
mod name;
mod op;
mod shared;
pub mod source_file;
mod text;
mod types;
mod verify;
mod walk;

pub use assembly::PrintOptions;
pub use attribute::{Attribute, AttributeKind};
pub use dialect::{
    Arity, Dialects, Effects, Enum, OpDescription, Property, PropertyKind, Trait, ValueGroup,
};
pub use dictionary::Dictionary;
pub use dominance::Dominance;
pub use error::{Diagnostic, Error, Severity, Source, Span};
pub use module::{BlockId, Definition, Module, OpId, Position, RegionId, ValueId};
pub use name::Name;
pub use op::{NewOp, Op};
pub use types::{FloatKind, Signedness, Type, TypeKind};
