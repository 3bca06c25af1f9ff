//! Attributes: the constants that ops carry.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::shared::Shared;
use super::{
    AffineMap, DialectText, Dictionary, Elements, IntegerSet, Location, Name, Type, watch,
};

/// A constant. Attributes compare by type and bits, and are cheap to clone. Any attribute can be
/// parsed from its text.
///
/// ```
/// # use ematch_runtime::ir::{Attribute, Type};
/// let all_ones: Attribute = "255 : i8".parse()?;
/// assert_eq!(all_ones, Attribute::integer(-1, Type::integer(8)));
/// assert_eq!(all_ones.to_string(), "-1 : i8");
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Eq)]
pub struct Attribute(pub(super) Shared<AttributeKind>);

/// What an [`Attribute`] is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttributeKind {
    /// `unit`.
    Unit,
    /// `7 : i32`. The value is signed unless the type is unsigned, so `true` is -1.
    Integer(BigInt, Type),
    /// `1.5 : f32`, as its bits.
    Float(u128, Type),
    /// `"text"`, of type `none` unless one is written.
    String(Box<[u8]>, Type),
    /// A type used as an attribute.
    Type(Type),
    /// `[1, "two"]`.
    Array(Vec<Attribute>),
    /// `{a = 1}`.
    Dictionary(Dictionary),
    /// `@outer::@inner`.
    Symbol(Vec<Name>),
    /// `array<i32: 1, 2>`: the element type, and each integer or the bits of each float.
    DenseArray(Type, Vec<i128>),
    /// A dialect's attribute, as the text after the `#`, and its type if one is written.
    Dialect(DialectText, Option<Type>),
    /// `dense<[1, 2]> : tensor<2xi32>`. See [`Attribute::as_splat`] and [`Attribute::elements`].
    Dense(Elements, Type),
    /// `sparse<[[0]], [7]> : tensor<2xi32>`: dense indices, dense values and the type.
    Sparse(Attribute, Attribute, Type),
    /// `dense_resource<blob> : tensor<2xi32>`, whose data is in the file's trailer.
    Resource(Name, Type),
    /// `strided<[4, 1], offset: ?>`: the strides and the offset, each of which may be unknown.
    Strided(Vec<Option<i64>>, Option<i64>),
    /// `distinct[0]<"text">`: the number that it has in its file, and its content.
    Distinct(u64, Attribute),
    /// `affine_map<(d0) -> (d0 + 1)>`.
    AffineMap(AffineMap),
    /// `affine_set<(d0) : (d0 >= 0)>`.
    IntegerSet(IntegerSet),
    /// `loc("file":1:2)`.
    Location(Location),
    /// A Rust value: see [`Attribute::custom`].
    Custom(super::CustomValue),
}

impl Attribute {
    /// The attribute with this structure.
    #[doc(hidden)]
    pub fn new(kind: AttributeKind) -> Self {
        Self(Shared::new(kind))
    }

    /// `unit`.
    pub fn unit() -> Self {
        Self::new(AttributeKind::Unit)
    }

    /// An integer, wrapped to the width of its type, which must be an integer type or `index`.
    pub fn integer(value: impl Into<i128>, ty: Type) -> Self {
        Self::big_integer(value.into().into(), ty)
    }

    pub(crate) fn big_integer(mut value: BigInt, ty: Type) -> Self {
        if let Some(width) = ty.integer_width().map(u64::from) {
            let unsigned = ty.is_unsigned();
            if value.bits() >= width || (unsigned && value < BigInt::ZERO) {
                let modulus = BigInt::from(1) << width;
                value &= &modulus - 1;
                if !unsigned && width > 0 && value.bit(width - 1) {
                    value -= modulus;
                }
            }
        }
        Self::new(AttributeKind::Integer(value, ty))
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        Self::integer(u8::from(value), Type::integer(1))
    }

    /// A string without a type.
    pub fn string(text: &str) -> Self {
        Self::new(AttributeKind::String(text.as_bytes().into(), Type::none()))
    }

    /// An array of attributes.
    pub fn array(elements: impl IntoIterator<Item = Attribute>) -> Self {
        Self::new(AttributeKind::Array(elements.into_iter().collect()))
    }

    /// `array<i32: …>`, the form of segment sizes.
    #[doc(hidden)]
    pub fn i32_array(elements: impl IntoIterator<Item = i32>) -> Self {
        Self::dense_array(Type::integer(32), elements.into_iter().map(i128::from).collect())
    }

    pub(super) fn dense_array(ty: Type, elements: Vec<i128>) -> Self {
        Self::new(AttributeKind::DenseArray(ty, elements))
    }

    /// A dialect's attribute, from the text after the `#`.
    #[doc(hidden)]
    pub fn dialect(text: &str) -> Self {
        DialectText::new(false, text.into(), Vec::new()).to_attribute()
    }

    /// `loc("file":line:column)`.
    #[doc(hidden)]
    pub fn file_location(file: &str, line: u32, column: u32) -> Self {
        let (start, end) = ((line, column), (line, column));
        Self::new(AttributeKind::Location(Location::File { file: file.into(), start, end }))
    }

    /// `loc(unknown)`.
    #[doc(hidden)]
    pub fn unknown_location() -> Self {
        Self::new(AttributeKind::Location(Location::Unknown))
    }

    /// What the attribute is made of.
    #[doc(hidden)]
    #[inline]
    pub fn kind(&self) -> &AttributeKind {
        watch::note_read(self);
        &self.0
    }

    /// Whether both are clones of one attribute, which is more than being equal.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        self.0.is_clone_of(&other.0)
    }

    /// The attribute's type, if it is of a kind that has one.
    pub fn ty(&self) -> Option<&Type> {
        // The type tells nothing of the value, so this is no read to report.
        match &*self.0 {
            AttributeKind::Integer(_, ty)
            | AttributeKind::Float(_, ty)
            | AttributeKind::String(_, ty)
            | AttributeKind::Dense(_, ty)
            | AttributeKind::Sparse(_, _, ty)
            | AttributeKind::Resource(_, ty) => Some(ty),
            AttributeKind::Dialect(_, ty) => ty.as_ref(),
            _ => None,
        }
    }

    pub(super) fn is_location(&self) -> bool {
        matches!(self.kind(), AttributeKind::Location(_))
    }

    /// The value of an integer that fits in 64 signed bits. Unless its type is unsigned it is read
    /// as signed, so `true` is -1.
    pub fn as_i64(&self) -> Option<i64> {
        match self.kind() {
            AttributeKind::Integer(value, _) => value.to_i64(),
            _ => None,
        }
    }

    /// The elements of an array.
    pub fn as_array(&self) -> Option<&[Attribute]> {
        match self.kind() {
            AttributeKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// The inputs and results of a function type that is used as an attribute.
    pub(super) fn as_signature(&self) -> Option<(&[Type], &[Type])> {
        match self.kind() {
            AttributeKind::Type(ty) => ty.as_signature(),
            _ => None,
        }
    }

    /// The text of a string that is valid UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        match self.kind() {
            AttributeKind::String(bytes, _) => std::str::from_utf8(bytes).ok(),
            _ => None,
        }
    }
}

impl PartialEq for Attribute {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is_clone_of(other) || {
            [self, other].into_iter().for_each(watch::note_read);
            self.0 == other.0
        }
    }
}

impl Hash for Attribute {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        watch::note_read(self);
        self.0.hash(state);
    }
}

impl From<i64> for Attribute {
    fn from(value: i64) -> Self {
        static I64: LazyLock<Type> = LazyLock::new(|| Type::integer(64));
        Self::new(AttributeKind::Integer(value.into(), I64.clone()))
    }
}

impl From<f64> for Attribute {
    fn from(value: f64) -> Self {
        static F64: LazyLock<Type> = LazyLock::new(|| Type::float(super::FloatKind::F64));
        Self::new(AttributeKind::Float(value.to_bits().into(), F64.clone()))
    }
}

impl From<bool> for Attribute {
    fn from(value: bool) -> Self {
        Self::bool(value)
    }
}

impl From<&str> for Attribute {
    fn from(text: &str) -> Self {
        Self::string(text)
    }
}

impl From<Type> for Attribute {
    fn from(ty: Type) -> Self {
        Self::new(AttributeKind::Type(ty))
    }
}
