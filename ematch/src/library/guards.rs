//! What the rules ask of constants, types and values.
//!
//! `index` has 32 bits on some targets. Wrapping arithmetic on its constants holds there too, so a
//! plain [`Int`] serves for that. The types here bind the constants that are safe for more.

use ematch_runtime::arith::{NARROW_INDEX, ScalarType, is_index};
use ematch_runtime::ir::FloatKind;

use crate::natives::FromItem;
use crate::{Attribute, Float, Int, Type};

/// An integer constant of a known width: one that is no `index`.
pub(super) struct Fixed(pub(super) Int);

/// An integer constant that compares and divides alike on every target.
pub(super) struct Portable(pub(super) Int);

/// A constant by which a shift is defined on every target.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    pub(super) bits: u32,
    /// The width of the constant as it is stored.
    pub(super) width: u32,
    /// The least width that its type can have.
    pub(super) limit: u32,
}

/// A power of two, by its exponent.
pub(super) struct Power(pub(super) Amount);

/// A positive constant that is the same number, signed or unsigned, on every target.
#[derive(Clone, Copy)]
pub(super) struct Divisor {
    pub(super) value: u64,
    /// The shift by 0, which knows the widths of the type.
    widths: Amount,
}

macro_rules! bind {
    ($ty:ty, |$int:ident, $index:ident| $convert:expr) => {
        impl FromItem for $ty {
            fn from_attribute(attribute: &Attribute) -> Option<Self> {
                let ($int, $index) = (Int::from_attribute(attribute)?, is_index(attribute.ty()?));
                $convert
            }
        }
    };
}

bind!(Fixed, |n, index| (!index).then_some(Self(n)));
bind!(Portable, |n, index| {
    (!index || n.resize_signed(NARROW_INDEX).resize_signed(n.width()) == n).then_some(Self(n))
});
bind!(Amount, |n, index| Self::new(n.shift_amount()?, &n, index));
bind!(Power, |n, index| Amount::new(n.exact_log2()?, &n, index).map(Self));
bind!(Divisor, |n, index| Self::new(n.to_u64()?, Amount::new(0, &n, index)?));

impl Divisor {
    fn new(value: u64, widths: Amount) -> Option<Self> {
        (value > 0 && value.ilog2() + 1 < widths.limit.min(64)).then_some(Self { value, widths })
    }

    /// The product, if that is a divisor too.
    pub(super) fn times(self, factor: u64) -> Option<Int> {
        Some(self.widths.constant(Self::new(self.value.checked_mul(factor)?, self.widths)?.value))
    }
}

impl Amount {
    fn new(bits: u32, constant: &Int, index: bool) -> Option<Self> {
        let width = constant.width();
        let limit = if index { NARROW_INDEX } else { width };
        (bits < limit).then_some(Self { bits, width, limit })
    }

    /// The amount that a constant of a type is.
    pub(super) fn at_type(constant: &Int, ty: &Type) -> Option<Self> {
        Self::new(constant.shift_amount()?, constant, is_index(ty))
    }

    /// Whether the type is no `index`.
    pub(super) fn is_fixed(self) -> bool {
        self.limit == self.width
    }

    /// A constant of the same type.
    pub(super) fn constant(self, value: impl Into<i128>) -> Int {
        Int::new(self.width, value.into())
    }
}

/// The width of an integer type's lanes, or 0 for any other type and for `index`.
pub(super) fn width(ty: &Type) -> u32 {
    ty.element_type().integer_width().filter(|_| !is_index(ty)).unwrap_or(0)
}

/// Whether both are scalars, or have the same shape.
pub(super) fn same_shape(a: &Type, b: &Type) -> bool {
    a.with_element_type(b.element_type().clone()) == *b
}

/// The width of a float type's lanes, or 0 for any other type.
pub(super) fn float_width(ty: &Type) -> u32 {
    ty.element_type().float_kind().map_or(0, FloatKind::width)
}

/// Whether an `extf` is sure to keep every value. It asks only for more bits, and among the small
/// formats those may still mean less range or less precision.
pub(super) fn is_lossless(from: &Type, to: &Type) -> bool {
    let kinds = [from, to].map(|ty| ty.element_type().float_kind());
    float_width(to) >= 16 && kinds != [Some(FloatKind::F8E8M0FNU), Some(FloatKind::F16)]
}

/// Whether a float type rounds every integer to a whole number or an infinity. A small format may
/// not: the greatest `f6E2M3FN` is 7.5.
pub(super) fn keeps_whole(ty: &Type) -> bool {
    float_width(ty) >= 16
}

/// Whether a float type holds every signed and unsigned value of an integer type.
pub(super) fn is_exact(integer: &Type, float: &Type) -> bool {
    let Some(ScalarType::Float(format)) = ScalarType::of(float) else { return false };
    let greatest = 2f64.powf(width(integer).into()) - 1.0;
    (1..=format.precision().min(f64::MANTISSA_DIGITS)).contains(&width(integer))
        && Float::from_f64(format, greatest).is(greatest)
}
