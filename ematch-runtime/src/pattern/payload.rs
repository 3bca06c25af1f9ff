//! What the ops of a user's own language carry.

use crate::ir::{FloatKind, Type};

/// The Rust type of an attribute of a declared op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    /// An `i64`, held as an attribute of type `i64`.
    Integer,
    /// An `f64`, held as an attribute of type `f64`.
    Float,
    /// A `bool`, held as an attribute of type `i1`.
    Bool,
    /// A `String`.
    String,
    /// A `Type`, held as a type attribute.
    Type,
    /// Any `Attribute`.
    Attribute,
    /// A type of the user's, held as a custom attribute.
    Custom {
        /// Its place among the custom types of its language.
        number: usize,
        /// The type, as the declaration writes it.
        name: &'static str,
    },
}

impl Payload {
    /// Every payload that is built in.
    pub const ALL: [Self; 6] =
        [Self::Integer, Self::Float, Self::Bool, Self::String, Self::Type, Self::Attribute];

    /// The type, as a declaration writes it.
    pub fn rust_name(self) -> &'static str {
        match self {
            Self::Integer => "i64",
            Self::Float => "f64",
            Self::Bool => "bool",
            Self::String => "String",
            Self::Type => "Type",
            Self::Attribute => "Attribute",
            Self::Custom { name, .. } => name,
        }
    }

    /// The type of its attribute, if that is a number.
    pub fn number_type(self) -> Option<Type> {
        match self {
            Self::Integer => Some(Type::integer(64)),
            Self::Float => Some(Type::float(FloatKind::F64)),
            Self::Bool => Some(Type::integer(1)),
            Self::String | Self::Type | Self::Attribute | Self::Custom { .. } => None,
        }
    }
}
