//! Types.

use std::sync::LazyLock;

use super::shared::Shared;
use super::{Attribute, DialectText, FloatKind};

/// The type of a value. Types compare by structure and are cheap to clone. Any type can be parsed
/// from its text.
///
/// ```
/// # use ematch_runtime::ir::Type;
/// let vector: Type = "vector<4xf32>".parse()?;
/// assert_eq!(vector.with_element_type(Type::integer(1)).to_string(), "vector<4xi1>");
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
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
    Dialect(DialectText),
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(Vec<Type>),
    /// `vector<4xf32>`, `tensor<?xi8>` or `memref<*xf32>`.
    Shaped(Shaped),
}

/// A vector, tensor or memref type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shaped {
    /// Which of the three it is.
    pub container: Container,
    /// The dimensions, outermost first, or nothing if the rank is unknown.
    pub shape: Option<Vec<Dimension>>,
    /// The type of the elements.
    pub element: Type,
}

/// What holds the elements of a [`Shaped`] type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Container {
    /// `vector<…>`.
    Vector,
    /// `tensor<…>`.
    Tensor {
        /// What follows the element type.
        encoding: Option<Attribute>,
    },
    /// `memref<…>`.
    MemRef {
        /// The strides or the affine map, unless it is the identity.
        layout: Option<Attribute>,
        /// The memory space, unless it is 0.
        memory_space: Option<Attribute>,
    },
}

impl Container {
    /// Whether MLIR allows such elements in it.
    pub(crate) fn may_hold(&self, element: &Type) -> bool {
        match element.kind() {
            TypeKind::Integer(..) | TypeKind::Index | TypeKind::Float(_) | TypeKind::Dialect(_) => {
                true
            }
            TypeKind::Complex(_) | TypeKind::Shaped(Shaped { container: Self::Vector, .. }) => {
                *self != Self::Vector
            }
            TypeKind::Shaped(Shaped { container: Self::MemRef { .. }, .. }) => {
                matches!(self, Self::MemRef { .. })
            }
            _ => false,
        }
    }
}

/// The size of a [`Shaped`] type along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dimension {
    /// `4`.
    Fixed(u64),
    /// `[4]`: a multiple that the hardware chooses.
    Scalable(u64),
    /// `?`.
    Dynamic,
}

impl Dimension {
    /// The size that is written.
    pub fn size(self) -> Option<u64> {
        match self {
            Self::Fixed(size) | Self::Scalable(size) => Some(size),
            Self::Dynamic => None,
        }
    }
}

impl Shaped {
    /// The product of the written sizes, if all are known and it fits.
    pub fn element_count(&self) -> Option<u64> {
        let mut dimensions = self.shape.as_ref()?.iter();
        dimensions.try_fold(1_u64, |count, dimension| count.checked_mul(dimension.size()?))
    }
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

impl Type {
    /// The type with this structure.
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn float(kind: FloatKind) -> Self {
        Self::new(TypeKind::Float(kind))
    }

    /// `none`.
    pub fn none() -> Self {
        static NONE: LazyLock<Type> = LazyLock::new(|| Type::new(TypeKind::None));
        NONE.clone()
    }

    pub(super) fn vector(shape: Vec<Dimension>, element: Type) -> Self {
        let (container, shape) = (Container::Vector, Some(shape));
        Self::new(TypeKind::Shaped(Shaped { container, shape, element }))
    }

    /// A dialect's type, from the text after the `!`.
    #[doc(hidden)]
    pub fn dialect(text: &str) -> Self {
        Self::new(TypeKind::Dialect(DialectText::new(true, text.into(), Vec::new())))
    }

    /// What the type is made of.
    #[doc(hidden)]
    pub fn kind(&self) -> &TypeKind {
        &self.0
    }

    /// The shape and elements of a vector, tensor or memref.
    #[doc(hidden)]
    pub fn as_shaped(&self) -> Option<&Shaped> {
        match self.kind() {
            TypeKind::Shaped(shaped) => Some(shaped),
            _ => None,
        }
    }

    /// The dimensions of a vector, or of a tensor or memref whose rank is known.
    pub fn shape(&self) -> Option<&[Dimension]> {
        self.as_shaped()?.shape.as_deref()
    }

    /// The type of the elements of a vector, tensor or memref. Any other type gives itself.
    pub fn element_type(&self) -> &Type {
        self.as_shaped().map_or(self, |shaped| &shaped.element)
    }

    /// The same vector, tensor or memref with other elements. Any other type gives `element`.
    #[must_use]
    pub fn with_element_type(&self, element: Type) -> Self {
        match self.as_shaped() {
            Some(shaped) => Self::new(TypeKind::Shaped(Shaped { element, ..shaped.clone() })),
            None => element,
        }
    }

    /// The format of a floating-point type.
    #[doc(hidden)]
    pub fn float_kind(&self) -> Option<FloatKind> {
        match self.kind() {
            TypeKind::Float(kind) => Some(*kind),
            _ => None,
        }
    }

    /// The number of bits in an integer, an `index` or a float.
    pub fn bit_width(&self) -> Option<u32> {
        self.integer_width().or_else(|| self.float_kind().map(FloatKind::width))
    }

    pub(super) fn is_unsigned(&self) -> bool {
        matches!(self.kind(), TypeKind::Integer(_, Signedness::Unsigned))
    }

    /// The inputs and results of a function type.
    pub(super) fn as_signature(&self) -> Option<(&[Type], &[Type])> {
        match self.kind() {
            TypeKind::Function(inputs, results) => Some((inputs, results)),
            _ => None,
        }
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
