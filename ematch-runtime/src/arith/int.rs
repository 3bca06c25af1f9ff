//! Integers of any width.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{int_traced as traced, trace};

/// An integer of a fixed width, as `arith` sees it: bits that each method reads as signed or
/// unsigned.
///
/// The operators `+ - * & | ^ !` wrap, and take another `Int` or an `i64` on the right. An `Int`
/// equals an `i64` that is its signed or its unsigned reading. Widths up to 128 never allocate.
///
/// Operators and methods on two `Int`s panic if the widths differ.
///
/// ```
/// # use ematch_runtime::arith::Int;
/// let n = Int::new(8, 128);
/// assert!(n == -128 && n == 128);
/// assert_eq!(n.exact_log2(), Some(7));
/// assert!((&n + &n).is_zero());
/// ```
#[derive(Clone, Eq)]
pub struct Int {
    width: u32,
    /// 0, unless the rule prover is tracing this integer.
    tag: u32,
    /// Read it through `bits()`, or the prover may prove a wrong rule.
    storage: Storage,
}

/// The unsigned reading. The width alone decides the variant. Facts and normal forms hold many
/// integers, so it is kept small: a `u128` would be aligned to 16 bytes.
#[derive(Clone, PartialEq, Eq)]
enum Storage {
    Words([u64; 2]),
    Boxed(Box<BigInt>),
}

/// The same, as it is computed with.
#[derive(Hash)]
enum Reading<'a> {
    Inline(u128),
    Big(&'a BigInt),
}

impl Storage {
    #[inline]
    fn read(&self) -> Reading<'_> {
        match self {
            &Self::Words([low, high]) => Reading::Inline(u128::from(high) << 64 | u128::from(low)),
            Self::Boxed(big) => Reading::Big(big),
        }
    }
}

impl Int {
    /// `value`, wrapped to `width` bits.
    #[inline]
    pub fn new(width: u32, value: i128) -> Self {
        match width {
            0..=128 => Self::inline(width, value.cast_unsigned()),
            _ => Self::wrapping(width, &value.into()),
        }
    }

    /// `value`, wrapped to `width` bits.
    pub fn from_u128(width: u32, value: u128) -> Self {
        match width {
            0..=128 => Self::inline(width, value),
            _ => Self::from_big(width, &value.into()),
        }
    }

    #[inline]
    fn inline(width: u32, value: u128) -> Self {
        let value = value & Self::mask(width);
        Self { width, tag: 0, storage: Storage::Words([value as u64, (value >> 64) as u64]) }
    }

    /// The bits of a width of up to 128. A table is faster than a shift of two words.
    #[inline]
    fn mask(width: u32) -> u128 {
        static MASKS: [u128; 129] = {
            let (mut masks, mut width) = ([0; 129], 1);
            while width < masks.len() {
                masks[width] = u128::MAX >> (128 - width);
                width += 1;
            }
            masks
        };
        MASKS[width as usize]
    }

    #[inline]
    pub(crate) fn from_big(width: u32, value: &BigInt) -> Self {
        match (width, value.to_i64()) {
            (0..=128, Some(value)) => Self::new(width, value.into()),
            _ => Self::wrapping(width, value),
        }
    }

    #[cold]
    #[inline(never)]
    fn wrapping(width: u32, value: &BigInt) -> Self {
        let wrapped: BigInt = value & ((BigInt::from(1) << width) - 1);
        match (width, wrapped.to_u128()) {
            (0..=128, Some(value)) => Self::inline(width, value),
            _ => Self { width, tag: 0, storage: Storage::Boxed(Box::new(wrapped)) },
        }
    }

    #[inline]
    fn bits(&self) -> Reading<'_> {
        if self.is_traced() {
            trace::take_number(self);
        }
        self.storage.read()
    }

    #[inline]
    pub(super) fn is_traced(&self) -> bool {
        self.tag != 0
    }

    pub(super) fn tag(&self) -> usize {
        self.tag as usize
    }

    pub(super) fn with_tag(&self, tag: usize) -> Self {
        Self { tag: tag as u32, ..self.clone() }
    }

    pub(super) fn untraced(&self) -> Self {
        self.with_tag(0)
    }

    /// Another value at this one's width.
    #[must_use]
    #[inline]
    pub fn with_value(&self, value: impl Into<i128>) -> Self {
        Self::new(self.width, value.into())
    }

    /// The integer whose lowest `count` bits are set.
    pub fn low_mask(width: u32, count: u32) -> Self {
        !Self::new(width, -1).shl(count)
    }

    /// The least signed integer: the sign bit alone.
    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width.saturating_sub(1))
    }

    /// The greatest signed integer.
    pub fn signed_max(width: u32) -> Self {
        !Self::signed_min(width)
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The unsigned reading, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        match self.bits() {
            Reading::Inline(bits) => Some(bits),
            Reading::Big(bits) => bits.to_u128(),
        }
    }

    /// The signed reading, if it fits.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        match self.bits() {
            Reading::Inline(bits) => {
                let spare = 128 - self.width;
                Some(bits.unbounded_shl(spare).cast_signed().unbounded_shr(spare))
            }
            Reading::Big(_) => self.signed().to_i128(),
        }
    }

    /// The unsigned reading, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The signed reading, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.to_i128()?.try_into().ok()
    }

    /// The unsigned reading, if it is less than the width, so that a shift by it is defined.
    pub fn shift_amount(&self) -> Option<u32> {
        if self.is_traced() {
            return traced::shift_amount(self);
        }
        u32::try_from(self.to_u128()?).ok().filter(|&amount| amount < self.width)
    }

    pub(crate) fn unsigned(&self) -> BigInt {
        match self.bits() {
            Reading::Inline(bits) => bits.into(),
            Reading::Big(bits) => bits.clone(),
        }
    }

    pub(crate) fn signed(&self) -> BigInt {
        match self.bits() {
            Reading::Inline(_) => self.to_i128().unwrap_or_default().into(),
            Reading::Big(_) => {
                self.unsigned() - (BigInt::from(u8::from(self.is_negative())) << self.width)
            }
        }
    }

    /// Whether a bit is set. Bit 0 is the lowest.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        if self.is_traced() {
            return traced::bit(self, index);
        }
        match self.bits() {
            Reading::Inline(bits) => bits.unbounded_shr(index) & 1 == 1,
            Reading::Big(bits) => bits.bit(index.into()),
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        if self.is_traced() {
            return *self == self.with_value(0);
        }
        self.to_u128() == Some(0)
    }

    /// Whether the lowest bit alone is set.
    #[inline]
    pub fn is_one(&self) -> bool {
        if self.is_traced() {
            return *self == self.with_value(1);
        }
        self.to_u128() == Some(1)
    }

    /// Whether every bit is set: the signed -1.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        if self.is_traced() {
            return *self == self.with_value(-1);
        }
        match self.storage.read() {
            Reading::Inline(bits) => bits == Self::mask(self.width),
            Reading::Big(_) => self.count_ones() == self.width,
        }
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width.saturating_sub(1))
    }

    /// Whether the sign bit alone is set.
    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.is_power_of_two()
    }

    /// Whether all but the sign bit are set.
    pub fn is_signed_max(&self) -> bool {
        (!self).is_signed_min()
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(&self) -> bool {
        if self.is_traced() {
            return traced::exact_log2(self).is_some();
        }
        self.count_ones() == 1
    }

    /// The exponent of a power of two.
    pub fn exact_log2(&self) -> Option<u32> {
        if self.is_traced() {
            return traced::exact_log2(self);
        }
        self.is_power_of_two().then(|| self.trailing_zeros())
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        if self.is_traced() {
            return traced::count_ones(self);
        }
        match self.bits() {
            Reading::Inline(bits) => bits.count_ones(),
            Reading::Big(bits) => bits.iter_u64_digits().map(u64::count_ones).sum(),
        }
    }

    /// The number of clear bits above the highest set one.
    pub fn leading_zeros(&self) -> u32 {
        if self.is_traced() {
            return traced::leading_zeros(self);
        }
        match self.bits() {
            Reading::Inline(bits) => bits.leading_zeros() - (128 - self.width),
            Reading::Big(bits) => self.width - bits.bits() as u32,
        }
    }

    /// The number of clear bits below the lowest set one.
    pub fn trailing_zeros(&self) -> u32 {
        if self.is_traced() {
            return traced::trailing_zeros(self);
        }
        match self.bits() {
            Reading::Inline(bits) => bits.trailing_zeros().min(self.width),
            Reading::Big(bits) => bits.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// Compares the unsigned readings.
    #[inline]
    pub fn cmp_unsigned(&self, other: &Self) -> Ordering {
        if self.is_traced() || other.is_traced() {
            return traced::compare([self, other], "bvult", Self::cmp_unsigned);
        }
        self.assert_same_width(other);
        match (self.bits(), other.bits()) {
            (Reading::Inline(left), Reading::Inline(right)) => left.cmp(&right),
            _ => self.unsigned().cmp(&other.unsigned()),
        }
    }

    /// Compares the signed readings.
    pub fn cmp_signed(&self, other: &Self) -> Ordering {
        if self.is_traced() || other.is_traced() {
            return traced::compare([self, other], "bvslt", Self::cmp_signed);
        }
        other.is_negative().cmp(&self.is_negative()).then(self.cmp_unsigned(other))
    }

    /// At another width: truncated, or extended with zeros.
    #[must_use]
    pub fn resize_unsigned(&self, width: u32) -> Self {
        if self.is_traced() {
            return traced::resize(self, width, false);
        }
        match self.to_u128() {
            Some(value) => Self::from_u128(width, value),
            None => Self::from_big(width, &self.unsigned()),
        }
    }

    /// At another width: truncated, or extended with the sign bit.
    #[must_use]
    pub fn resize_signed(&self, width: u32) -> Self {
        if self.is_traced() {
            return traced::resize(self, width, true);
        }
        match self.to_i128() {
            Some(value) => Self::new(width, value),
            None => Self::from_big(width, &self.signed()),
        }
    }

    /// Shifts left. The width or more gives zero.
    #[must_use]
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        if self.is_traced() {
            return traced::shift(self, amount, "bvshl", Self::shl);
        }
        match self.bits() {
            Reading::Inline(bits) => Self::inline(self.width, bits.unbounded_shl(amount)),
            Reading::Big(bits) => Self::from_big(self.width, &(bits << amount.min(self.width))),
        }
    }

    /// Shifts right, filling with zeros. The width or more gives zero.
    #[must_use]
    pub fn shr_unsigned(&self, amount: u32) -> Self {
        if self.is_traced() {
            return traced::shift(self, amount, "bvlshr", Self::shr_unsigned);
        }
        match self.bits() {
            Reading::Inline(bits) => Self::inline(self.width, bits.unbounded_shr(amount)),
            Reading::Big(bits) => Self::from_big(self.width, &(bits >> amount)),
        }
    }

    /// Shifts right, filling with the sign bit.
    #[must_use]
    pub fn shr_signed(&self, amount: u32) -> Self {
        if self.is_traced() {
            return traced::shift(self, amount, "bvashr", Self::shr_signed);
        }
        if self.is_negative() { !(!self).shr_unsigned(amount) } else { self.shr_unsigned(amount) }
    }

    /// The magnitude of the signed reading, to be read as unsigned.
    #[must_use]
    #[inline]
    pub fn abs(&self) -> Self {
        if self.is_traced() {
            return traced::abs(self);
        }
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The unsigned quotient and remainder, unless the divisor is zero.
    pub fn div_rem_unsigned(&self, divisor: &Self) -> Option<(Self, Self)> {
        (!divisor.is_zero()).then(|| {
            let quotient = self.combine(divisor, "bvudiv", |a, b| a / b, |a, b| a / b);
            (quotient, self.combine(divisor, "bvurem", |a, b| a % b, |a, b| a % b))
        })
    }

    /// The signed quotient, rounded towards zero and wrapped, and the remainder, unless the
    /// divisor is zero.
    pub fn div_rem_signed(&self, divisor: &Self) -> Option<(Self, Self)> {
        let (quotient, remainder) = self.abs().div_rem_unsigned(&divisor.abs())?;
        Some((
            if self.is_negative() == divisor.is_negative() { quotient } else { -quotient },
            if self.is_negative() { -remainder } else { remainder },
        ))
    }

    /// Applies an operation to the unsigned readings, and wraps the result. `function` is its name in
    /// SMT-LIB.
    #[inline(always)]
    pub(super) fn combine(
        &self,
        other: &Self,
        function: &'static str,
        inline: impl FnOnce(u128, u128) -> u128,
        big: fn(BigInt, BigInt) -> BigInt,
    ) -> Self {
        match (self.storage.read(), other.storage.read()) {
            (Reading::Inline(left), Reading::Inline(right))
                if self.width == other.width && self.tag | other.tag == 0 =>
            {
                Self::inline(self.width, inline(left, right))
            }
            _ => self.combine_slowly(other, function, big),
        }
    }

    #[cold]
    #[inline(never)]
    fn combine_slowly(
        &self,
        other: &Self,
        function: &'static str,
        big: fn(BigInt, BigInt) -> BigInt,
    ) -> Self {
        self.assert_same_width(other);
        let plain = |a: &Self, b: &Self| Self::wrapping(a.width, &big(a.unsigned(), b.unsigned()));
        if self.is_traced() || other.is_traced() {
            return traced::combine([self, other], function, plain);
        }
        plain(self, other)
    }

    fn assert_same_width(&self, other: &Self) {
        assert_eq!(self.width, other.width, "the two integers must have one width");
    }
}

impl PartialEq for Int {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width
            && match self.tag | other.tag {
                0 => self.storage == other.storage,
                _ => traced::equals(self, other),
            }
    }
}

impl Hash for Int {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.width, self.bits()).hash(state);
    }
}

/// An `i1`.
impl From<bool> for Int {
    fn from(value: bool) -> Self {
        Self::inline(1, value.into())
    }
}

/// The signed reading; for an `i1`, `true` or `false`.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.width == 1 { self.is_one().fmt(f) } else { self.signed().fmt(f) }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : i{}", self.width)
    }
}
