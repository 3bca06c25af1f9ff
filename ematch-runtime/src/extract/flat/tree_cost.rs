//! The cost of a term written out as a tree, which can double at each level.

use std::ops::Add;

const DIGITS: u32 = 96;
const DIGIT_MASK: u128 = (1 << DIGITS) - 1;
const MAX_EXPONENT: u32 = u32::MAX - 1;

/// A sum of costs that cannot overflow. It is exact below 2^96, and keeps 96 significant bits above.
///
/// It is a floating-point number with the exponent in the top 32 bits, so it compares as an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TreeCost(u128);

impl TreeCost {
    /// The cost of a class that holds no finite term.
    pub(super) const INFINITE: Self = Self(u128::MAX);

    /// The cost as an integer, if it is exact.
    pub fn exact(self) -> Option<u128> {
        (self.0 <= DIGIT_MASK).then_some(self.0)
    }

    fn exponent(self) -> u32 {
        (self.0 >> DIGITS) as u32
    }

    fn add_inexact(self, other: Self) -> Self {
        let (small, large) = (self.min(other), self.max(other));
        if large == Self::INFINITE {
            return large;
        }
        let aligned = (small.0 & DIGIT_MASK).checked_shr(large.exponent() - small.exponent());
        let digits = (large.0 & DIGIT_MASK) + aligned.unwrap_or(0);
        let carry = u32::from(digits > DIGIT_MASK);
        let exponent = (large.exponent() + carry).min(MAX_EXPONENT);
        large.max(Self(u128::from(exponent) << DIGITS | digits >> carry))
    }
}

impl From<u64> for TreeCost {
    #[inline]
    fn from(cost: u64) -> Self {
        Self(cost.into())
    }
}

impl Add for TreeCost {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if (self.0 | other.0) >> (DIGITS - 1) == 0 {
            Self(self.0 + other.0)
        } else {
            self.add_inexact(other)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TreeCost;

    fn doubled(start: u64, times: usize) -> TreeCost {
        (0..times).fold(TreeCost::from(start), |cost, _| cost + cost)
    }

    #[test]
    fn is_exact_past_64_bits() {
        assert_eq!((doubled(1, 95) + 1.into()).exact(), Some((1 << 95) + 1));
        assert_eq!(doubled(1, 96).exact(), None);
    }

    #[test]
    fn keeps_its_order_far_past_any_float() {
        assert!(doubled(2, 5000) < doubled(3, 5000));
        assert_eq!(doubled(2, 5000) + doubled(1, 5000), doubled(3, 5000));
        assert!(doubled(3, 5000) < doubled(1, 5002));
        assert!(doubled(3, 5000) < TreeCost::INFINITE);
    }
}
