//! Floats of the IEEE formats, computed in software so that no result depends on the host.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as _, FloatConvert, Round, Status};

use crate::ir::FloatKind;

/// A float format that can be computed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Format {
    BF16,
    F16,
    F32,
    F64,
    F80,
    F128,
}

/// Evaluates `$body` with `$F` as the software float type of a format.
macro_rules! with_format {
    ($format:expr, $F:ident => $body:expr) => {
        with_format!($format, $F => $body;
            BF16 BFloat, F16 Half, F32 Single, F64 Double, F80 X87DoubleExtended, F128 Quad)
    };
    ($format:expr, $F:ident => $body:expr; $($name:ident $soft:ty),*) => {
        match $format {
            $(Format::$name => {
                type $F = $soft;
                $body
            })*
        }
    };
}

impl Format {
    const KINDS: [(Self, FloatKind); 6] = [
        (Self::BF16, FloatKind::BF16),
        (Self::F16, FloatKind::F16),
        (Self::F32, FloatKind::F32),
        (Self::F64, FloatKind::F64),
        (Self::F80, FloatKind::F80),
        (Self::F128, FloatKind::F128),
    ];

    /// The format of a kind of float. The formats below 16 bits and `tf32` have none.
    pub fn of(kind: FloatKind) -> Option<Self> {
        Self::KINDS.iter().find(|entry| entry.1 == kind).map(|entry| entry.0)
    }

    /// The kind of float with this format.
    pub fn kind(self) -> FloatKind {
        Self::KINDS[self as usize].1
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        with_format!(self, F => F::BITS as u32)
    }

    /// The number of bits in the significand, the implied one included.
    pub fn precision(self) -> u32 {
        with_format!(self, F => F::PRECISION as u32)
    }
}

/// A float of one of the types `bf16`, `f16`, `f32`, `f64`, `f80` and `f128`.
///
/// The operators round to nearest, ties to even, and panic if the formats differ. `==` compares
/// bits, so `0.0` is not `-0.0`; [`compare`](Self::compare) is IEEE's comparison.
///
/// ```
/// # use ematch_runtime::arith::Float;
/// let four = Float::from(4.0_f32);
/// assert_eq!(four.exact_inverse(), Some(four.with_value(0.25)));
/// assert!((four - four).is(0.0) && !(four - four).is(-0.0));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: Format,
    bits: u128,
}

impl Float {
    #[doc(hidden)]
    pub fn from_bits(format: Format, bits: u128) -> Self {
        Self { format, bits: bits & (u128::MAX >> (128 - format.width())) }
    }

    #[doc(hidden)]
    pub fn from_f64(format: Format, value: f64) -> Self {
        Self::from(value).convert(format, Round::NearestTiesToEven)
    }

    #[doc(hidden)]
    pub fn format(self) -> Format {
        self.format
    }

    /// The float of this one's format that is nearest to `value`.
    #[must_use]
    pub fn with_value(self, value: f64) -> Self {
        Self::from_f64(self.format, value)
    }

    /// The bits.
    pub fn to_bits(self) -> u128 {
        self.bits
    }

    /// The value as an `f64`, if it is exactly one.
    pub fn to_f64(self) -> Option<f64> {
        let double = self.convert_exactly(Format::F64)?;
        Some(f64::from_bits(double.bits as u64))
    }

    /// Whether the value is exactly `value`, with the same sign if that is zero.
    pub fn is(self, value: f64) -> bool {
        self.to_f64().is_some_and(|own| own.to_bits() == value.to_bits())
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> bool {
        with_format!(self.format, F => F::from_bits(self.bits).is_nan())
    }

    /// Whether this is either infinity.
    pub fn is_infinite(self) -> bool {
        with_format!(self.format, F => F::from_bits(self.bits).is_infinite())
    }

    /// Whether this is neither infinite nor a NaN.
    pub fn is_finite(self) -> bool {
        !self.is_nan() && !self.is_infinite()
    }

    /// Whether this is finite, and neither zero nor subnormal.
    pub fn is_normal(self) -> bool {
        with_format!(self.format, F => F::from_bits(self.bits).is_normal())
    }

    /// Whether this is either zero.
    pub fn is_zero(self) -> bool {
        self.abs().bits == 0
    }

    /// Whether the sign bit is set.
    pub fn is_negative(self) -> bool {
        self.bits & self.sign_bit() != 0
    }

    /// With the sign bit clear.
    #[must_use]
    pub fn abs(self) -> Self {
        Self { bits: self.bits & !self.sign_bit(), ..self }
    }

    /// With the sign bit of another.
    #[must_use]
    pub fn copy_sign(self, sign: Self) -> Self {
        if self.is_negative() == sign.is_negative() { self } else { -self }
    }

    /// `1 / self`, if both are normal and the quotient is exact.
    pub fn exact_inverse(self) -> Option<Self> {
        let bits =
            with_format!(self.format, F => F::from_bits(self.bits).get_exact_inverse()?.to_bits());
        Some(Self { bits, ..self })
    }

    /// IEEE's comparison: the zeros are equal, and a NaN is unordered.
    ///
    /// # Panics
    /// If the formats differ.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        self.assert_same_format(other);
        with_format!(self.format, F => F::from_bits(self.bits).partial_cmp(&F::from_bits(other.bits)))
    }

    pub(super) fn is_signalling(self) -> bool {
        with_format!(self.format, F => F::from_bits(self.bits).is_signaling())
    }

    pub(super) fn mul_add(self, factor: Self, addend: Self) -> Self {
        let bits = with_format!(self.format, F => {
            let [a, b, c] = [self, factor, addend].map(|float| F::from_bits(float.bits));
            a.mul_add(b, c).value.to_bits()
        });
        Self { bits, ..self }
    }

    /// The product, unless it would be rounded.
    pub(super) fn mul_exactly(self, other: Self) -> Option<Self> {
        with_format!(self.format, F => {
            let product = F::from_bits(self.bits) * F::from_bits(other.bits);
            (product.status == Status::OK).then(|| Self { bits: product.value.to_bits(), ..self })
        })
    }

    pub(super) fn round_to_integral(self, round: Round) -> Self {
        let bits = with_format!(self.format, F => {
            F::from_bits(self.bits).round_to_integral(round).value.to_bits()
        });
        Self { bits, ..self }
    }

    /// The exponent of the highest set bit of a finite value that is not zero.
    pub(super) fn exponent(self) -> i32 {
        with_format!(self.format, F => F::from_bits(self.bits).ilogb())
    }

    /// `self * 2^exponent`.
    pub(super) fn scale(self, exponent: i32) -> Self {
        let bits =
            with_format!(self.format, F => F::from_bits(self.bits).scalbn(exponent).to_bits());
        Self { bits, ..self }
    }

    pub(super) fn convert(self, format: Format, round: Round) -> Self {
        // Quad holds every other format exactly, so the way through it rounds once.
        let quad: Quad = with_format!(self.format, F => {
            F::from_bits(self.bits).convert(&mut false).value
        });
        let bits = with_format!(format, F => {
            FloatConvert::<F>::convert_r(quad, round, &mut false).value.to_bits()
        });
        Self { format, bits }
    }

    pub(super) fn convert_exactly(self, format: Format) -> Option<Self> {
        let converted = self.convert(format, Round::NearestTiesToEven);
        let back = converted.convert(self.format, Round::NearestTiesToEven);
        (back == self || self.is_nan()).then_some(converted)
    }

    /// The float nearest to an integer.
    pub(super) fn from_integer(format: Format, value: &BigInt) -> Self {
        // Bits far below the significand matter only in whether any is set.
        let dropped = value.bits().saturating_sub(128);
        let sticky = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = (value.magnitude() >> dropped).to_u128().expect("128 bits are left");
        let bits =
            with_format!(format, F => F::from_u128(top | u128::from(sticky)).value.to_bits());
        let magnitude = Self { format, bits }.scale(dropped.try_into().unwrap_or(i32::MAX));
        if value.is_negative() { -magnitude } else { magnitude }
    }

    /// A finite value as `significand * 2^exponent`.
    pub(super) fn decompose(self) -> Option<(BigInt, i32)> {
        if self.is_zero() || !self.is_finite() {
            return self.is_zero().then_some((BigInt::ZERO, 0));
        }
        let exponent = self.exponent() - (self.format.precision() as i32 - 1);
        let whole = self.abs().scale(-exponent);
        let magnitude = BigInt::from(
            with_format!(self.format, F => F::from_bits(whole.bits).to_u128(128).value),
        );
        Some((if self.is_negative() { -magnitude } else { magnitude }, exponent))
    }

    /// A finite value, rounded towards zero.
    pub(super) fn to_integer(self) -> Option<BigInt> {
        let (significand, exponent) = self.round_to_integral(Round::TowardZero).decompose()?;
        Some(if exponent < 0 { significand >> -exponent } else { significand << exponent })
    }

    fn sign_bit(self) -> u128 {
        1 << (self.format.width() - 1)
    }

    fn assert_same_format(self, other: Self) {
        assert_eq!(self.format, other.format, "the two floats must have one format");
    }
}

macro_rules! binary_operators {
    ($($Trait:ident::$method:ident),*) => {$(
        impl $Trait for Float {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.assert_same_format(other);
                let bits = with_format!(self.format, F => {
                    F::from_bits(self.bits).$method(F::from_bits(other.bits)).value.to_bits()
                });
                Self { bits, ..self }
            }
        }
    )*};
}

binary_operators!(Add::add, Sub::sub, Mul::mul, Div::div, Rem::rem);

impl Neg for Float {
    type Output = Self;

    fn neg(self) -> Self {
        Self { bits: self.bits ^ self.sign_bit(), ..self }
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Self { format: Format::F32, bits: value.to_bits().into() }
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self { format: Format::F64, bits: value.to_bits().into() }
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.format, self.to_f64()) {
            (Format::F32, _) => write!(f, "{:?}", f32::from_bits(self.bits as u32)),
            (_, Some(value)) => write!(f, "{value:?}"),
            (format, None) => with_format!(format, F => F::from_bits(self.bits).fmt(f)),
        }
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {:?}", self.format)
    }
}
