//! Numbers, and the attributes that hold them.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use super::{Float, Format, Int, trace};
use crate::ir::limits::MAX_ELEMENT_WIDTH;
use crate::ir::{Attribute, AttributeKind, Type, TypeKind};

/// An integer or a float: a constant, or one lane of a vector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Int(Int),
    Float(Float),
}

/// The type of a [`Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarType {
    /// An integer of this width.
    Int(u32),
    /// A float of this format.
    Float(Format),
}

impl ScalarType {
    /// The type of a value's lanes, with `index` at 64 bits.
    #[inline]
    pub fn of(ty: &Type) -> Option<Self> {
        let element = ty.element_type();
        match element.kind() {
            TypeKind::Float(kind) => Format::of(*kind).map(Self::Float),
            _ => element.integer_width().filter(|&width| width > 0).map(Self::Int),
        }
    }

    /// The signless integer type or the float type.
    pub fn to_type(self) -> Type {
        match self {
            Self::Int(width) => Type::integer(width),
            Self::Float(format) => Type::float(format.kind()),
        }
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
        }
    }
}

impl Scalar {
    /// The number in an attribute, or in every lane of a splat.
    #[inline]
    pub fn from_attribute(attribute: &Attribute) -> Option<Self> {
        if let Some(traced) = trace::read(attribute) {
            return Some(traced.into());
        }
        // Guards read plain integers far more often than anything else.
        if let AttributeKind::Integer(value, ty) = attribute.kind()
            && let &TypeKind::Integer(width @ 1.., _) = ty.kind()
        {
            return Some(Int::from_big(width, value).into());
        }
        Self::from_any_attribute(attribute)
    }

    fn from_any_attribute(attribute: &Attribute) -> Option<Self> {
        match (attribute.kind(), ScalarType::of(attribute.ty()?)?) {
            (AttributeKind::Integer(value, _), ScalarType::Int(width)) => {
                Some(Int::from_big(width, value).into())
            }
            (AttributeKind::Float(bits, _), ScalarType::Float(format)) => {
                Some(Float::from_bits(format, *bits).into())
            }
            _ => Self::from_attribute(&attribute.as_splat()?),
        }
    }

    /// The number as a constant of a type: a splat if that has a shape. The widths must agree.
    pub fn to_attribute(&self, ty: &Type) -> Option<Attribute> {
        from_lanes(std::slice::from_ref(self), ty)
    }

    /// The number's type.
    pub fn ty(&self) -> ScalarType {
        match self {
            Self::Int(int) => ScalarType::Int(int.width()),
            Self::Float(float) => ScalarType::Float(float.format()),
        }
    }

    /// The number, if it is an integer.
    pub fn as_int(&self) -> Option<&Int> {
        match self {
            Self::Int(int) => Some(int),
            Self::Float(_) => None,
        }
    }

    /// The number, if it is a float.
    pub fn as_float(&self) -> Option<Float> {
        match self {
            Self::Int(_) => None,
            Self::Float(float) => Some(*float),
        }
    }

    /// The same number at another type, unless it would be rounded or wrapped. An integer is read
    /// as signed, and fits a width if it is a signed or an unsigned number of it.
    pub fn convert_exactly(&self, to: ScalarType) -> Option<Self> {
        match (self, to) {
            (Self::Int(int), ScalarType::Int(width)) => {
                let resized = int.resize_signed(width);
                let fits = [resized.signed(), resized.unsigned()].contains(&int.signed());
                fits.then(|| resized.into())
            }
            (Self::Int(int), ScalarType::Float(format)) => {
                let float = Float::from_integer(format, &int.signed());
                (float.to_integer()? == int.signed()).then(|| float.into())
            }
            (Self::Float(float), ScalarType::Float(format)) => {
                float.convert_exactly(format).map(Self::Float)
            }
            (Self::Float(_), ScalarType::Int(_)) => None,
        }
    }

    /// The same bits at another type of the same width.
    pub fn bitcast(&self, to: ScalarType) -> Option<Self> {
        let bits = match self {
            Self::Int(int) => int.clone(),
            Self::Float(float) => Int::from_u128(float.format().width(), float.to_bits()),
        };
        match to {
            _ if to.width() != bits.width() => None,
            ScalarType::Int(_) => Some(bits.into()),
            ScalarType::Float(format) => Some(Float::from_bits(format, bits.to_u128()?).into()),
        }
    }
}

impl From<Int> for Scalar {
    fn from(int: Int) -> Self {
        Self::Int(int)
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Self {
        Self::Int(value.into())
    }
}

impl From<Float> for Scalar {
    fn from(float: Float) -> Self {
        Self::Float(float)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}

/// The lanes of a constant. A scalar or a splat has one.
pub fn lanes(attribute: &Attribute) -> Option<SmallVec<[Scalar; 1]>> {
    match Scalar::from_attribute(attribute) {
        Some(lane) => Some(smallvec![lane]),
        None => attribute.elements()?.map(|element| Scalar::from_attribute(&element)).collect(),
    }
}

/// The constant with these lanes, or with this one lane throughout. There is none that is so wide
/// that the reader would refuse its text.
pub(super) fn from_lanes(lanes: &[Scalar], ty: &Type) -> Option<Attribute> {
    if let [Scalar::Int(int)] = lanes
        && int.is_traced()
    {
        return trace::write(int, ty);
    }
    let (lane_type, element) = (ScalarType::of(ty)?, ty.element_type());
    let attribute = |lane: &Scalar| match lane {
        _ if lane.ty() != lane_type => None,
        Scalar::Int(int) => Some(int.signed())
            .filter(|value| value.bits() <= MAX_ELEMENT_WIDTH.into())
            .map(|value| Attribute::big_integer(value, element.clone())),
        Scalar::Float(float) => {
            Some(Attribute::new(AttributeKind::Float(float.to_bits(), element.clone())))
        }
    };
    match lanes {
        [lane] if element == ty => attribute(lane),
        _ if lane_type.width() > MAX_ELEMENT_WIDTH => None,
        _ => {
            Attribute::dense(&lanes.iter().map(attribute).collect::<Option<Vec<_>>>()?, ty.clone())
        }
    }
}
