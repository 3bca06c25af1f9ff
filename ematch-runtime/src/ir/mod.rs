//! MLIR's data model, its text, and the descriptions of dialects.
//!
//! Types and attributes are immutable values that belong to no module. Ops, blocks, regions and
//! values live in a [`Module`] and are named by ids.

mod affine;
mod affine_evaluation;
mod assembly;
mod attribute;
mod body;
mod custom;
mod dialect;
mod dialect_text;
mod dictionary;
mod dominance;
mod elements;
mod fields;
mod float;
pub mod limits;
mod llvm_types;
mod location;
mod module;
mod name;
pub mod named_constraints;
mod op;
mod pdl_types;
mod property_places;
mod shaped_types;
pub mod shapes;
mod shared;
pub mod source_file;
mod text;
mod types;
mod verify;
pub mod view;
mod walk;
pub mod watch;

pub use crate::error::{Diagnostic, Error, ErrorKind, Severity, Source, Span};
pub use affine::{AffineMap, IntegerSet};
pub use assembly::PrintOptions;
pub use attribute::{Attribute, AttributeKind};
pub use body::{BODY, Body, BodyBuilder, Local};
pub use custom::{AnyKey, CustomValue};
pub use dialect::{
    Access, Action, Arithmetic, Arity, Bound, Branch, CREATED, Dialects, Effects, Enum, ForLoop,
    OpDescription, PINNED, Poison, Property, PropertyKind, RegionRole, Requirement, Selector,
    Shapes, Trait, ValueGroup,
};
#[cfg(feature = "engine")]
pub use dialect::{Imported, import_ods};
pub use dialect_text::DialectText;
pub use dictionary::Dictionary;
pub use dominance::Dominance;
pub use elements::Elements;
pub use float::FloatKind;
pub use location::Location;
pub use module::{BlockId, Definition, Module, OpId, Position, RegionId, ValueId};
pub use name::Name;
pub use op::{NewOp, Op};
#[doc(hidden)]
pub use property_places::UndescribedProperties;
pub use types::{Container, Dimension, Shaped, Signedness, Type, TypeKind};
