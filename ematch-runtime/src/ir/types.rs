//! Types.

use super::shared::Shared;

/// The type of a value. Types compare by structure and are cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(super) Shared<TypeKind>);

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// `i32`, `si8`, `ui64`: a width and a signedness.
    Integer(u32, Signedness),
    /// `index`.
    Index,
    /// `f32` and the like.
    Float(FloatKind),
    /// `none`.
    None,
    /// `(i32) -> i1`: inputs and results.
    Function(Vec<Type>, Vec<Type>),
    /// A dialect's type, as the text after the `!`: `pdl.range<value>`.
    Dialect(Box<str>),
}

/// How the bits of an integer type are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatKind {
    /// `bf16`.
    BF16,
    /// `f16`.
    F16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `f80`.
    F80,
    /// `f128`.
    F128,
}

impl Type {
    /// The type with this structure.
    pub fn new(kind: TypeKind) -> Self {
        Self(Shared::new(kind))
    }

    /// The signless integer type of this width.
    pub fn integer(width: u32) -> Self {
        Self::new(TypeKind::Integer(width, Signedness::Signless))
    }

    /// `index`.
    pub fn index() -> Self {
        Self::new(TypeKind::Index)
    }

    /// The floating-point type of this format.
    pub fn float(kind: FloatKind) -> Self {
        Self::new(TypeKind::Float(kind))
    }

    /// `none`.
    pub fn none() -> Self {
        Self::new(TypeKind::None)
    }

    /// A dialect's type, from the text after the `!`.
    pub fn dialect(text: &str) -> Self {
        Self::new(TypeKind::Dialect(text.into()))
    }

    /// What the type is made of.
    pub fn kind(&self) -> &TypeKind {
        &self.0
    }

    /// The width of an integer type. Constants of type `index` have 64 bits.
    pub fn integer_width(&self) -> Option<u32> {
        match self.kind() {
            TypeKind::Integer(width, _) => Some(*width),
            TypeKind::Index => Some(64),
            _ => None,
        }
    }
}
