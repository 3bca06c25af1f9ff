//! What is known about each bit of an integer.

use std::fmt;

use crate::arith::{Int, NARROW_INDEX, ScalarType, is_index};
use crate::ir::Type;

/// The bits of an integer that are known to be 0, and those that are known to be 1.
///
/// For a vector or a tensor they hold in every lane. For `index` there are 64, and the low 32 also
/// hold where it has only those. A type that is no integer has none. They display with the highest
/// first, as in `00??1??0`.
#[derive(Clone, PartialEq, Eq)]
pub struct Bits {
    pub(super) zeros: Int,
    pub(super) ones: Int,
    pub(super) is_index: bool,
}

impl Bits {
    /// The bits that are known to be 0.
    pub fn zeros(&self) -> &Int {
        &self.zeros
    }

    /// The bits that are known to be 1.
    pub fn ones(&self) -> &Int {
        &self.ones
    }

    /// The value, if every bit is known.
    pub fn constant(&self) -> Option<&Int> {
        (self.width() > 0 && (&self.zeros ^ &self.ones).is_all_ones()).then_some(&self.ones)
    }

    /// Whether the sign bit is known to be 0, on every target.
    pub fn is_non_negative(&self) -> bool {
        self.zeros.is_negative() && (!self.is_index || self.zeros.bit(NARROW_INDEX - 1))
    }

    /// The fact about a value of a type that has these known bits.
    pub(crate) fn of_value(ty: &Type, zeros: Int, ones: Int) -> Self {
        Self { zeros, ones, is_index: is_index(ty) }
    }

    pub(super) fn new(zeros: Int, ones: Int) -> Self {
        Self { zeros, ones, is_index: false }
    }

    pub(super) fn unknown(width: u32) -> Self {
        Self::new(Int::new(width, 0), Int::new(width, 0))
    }

    #[inline]
    pub(super) fn of_type(ty: &Type) -> Self {
        let width = if let Some(ScalarType::Int(width)) = ScalarType::of(ty) { width } else { 0 };
        Self { is_index: is_index(ty), ..Self::unknown(width) }
    }

    pub(super) fn exactly(value: Int) -> Self {
        Self::new(!&value, value)
    }

    /// The known bits of a value that is no greater than `bound`, as an unsigned number.
    pub(super) fn at_most(bound: &Int) -> Self {
        let width = bound.width();
        Self::new(!Int::low_mask(width, width - bound.leading_zeros()), Int::new(width, 0))
    }

    pub(super) fn width(&self) -> u32 {
        self.zeros.width()
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.zeros.is_zero() && self.ones.is_zero()
    }

    /// The greatest unsigned value. The least is `ones`.
    pub(super) fn greatest(&self) -> Int {
        !&self.zeros
    }

    /// Combines two facts that both hold of one value.
    #[inline]
    pub(super) fn both(&self, other: &Self) -> Self {
        Self { zeros: &self.zeros | &other.zeros, ones: &self.ones | &other.ones, ..*self }
    }

    /// The bits on which two facts agree, for a value that satisfies either.
    pub(super) fn either(&self, other: &Self) -> Self {
        Self { zeros: &self.zeros & &other.zeros, ones: &self.ones & &other.ones, ..*self }
    }

    pub(super) fn not(&self) -> Self {
        Self::new(self.ones.clone(), self.zeros.clone())
    }

    /// Applies a shift or a resize to both masks. Zeros that `change` fills in are unknown bits.
    pub(super) fn map(&self, change: impl Fn(&Int) -> Int) -> Self {
        Self::new(change(&self.zeros), change(&self.ones))
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.width()).rev().try_for_each(|bit| {
            match (self.zeros.bit(bit), self.ones.bit(bit)) {
                (true, _) => f.write_str("0"),
                (_, true) => f.write_str("1"),
                _ => f.write_str("?"),
            }
        })
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bits({self})")
    }
}
