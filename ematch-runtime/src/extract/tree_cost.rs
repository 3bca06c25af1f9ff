//! The cost of a term written out as a tree, which can double at each level.

use std::ops::Add;

const DIGITS: u32 = 32;
const DIGIT_MASK: u64 = (1 << DIGITS) - 1;
const MAX_EXPONENT: u64 = u32::MAX as u64 - 1;
const EXACT_BITS: u32 = 64 + DIGITS;

/// A sum of costs that cannot overflow. It is exact below 2^96.
///
/// Above, its upper half is a floating-point count of units of 2^64, and its lower half sums the
/// small costs that were added since. So `huge + 2` is still less than `huge + 6`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TreeCost(u128);

impl TreeCost {
    /// The cost of a term with a node that has no price.
    pub(super) const UNKNOWN: Self = Self(u128::MAX - 1);
    /// The cost of a class that holds no finite term.
    pub(super) const INFINITE: Self = Self(u128::MAX);

    /// The cost as an integer, if it is exact.
    pub fn exact(self) -> Option<u128> {
        (self.0 >> EXACT_BITS == 0).then_some(self.0)
    }

    fn exponent(self) -> u64 {
        (self.0 >> EXACT_BITS) as u64
    }

    fn digits(self) -> u64 {
        (self.0 >> 64) as u64 & DIGIT_MASK
    }

    fn rounded(exponent: u64, digits: u64) -> Self {
        let carry = u64::from(digits > DIGIT_MASK);
        let upper = (exponent + carry).min(MAX_EXPONENT) << DIGITS | digits >> carry;
        Self(u128::from(upper) << 64)
    }

    /// The extractors rely on two things: no sum is less than either part, and none falls when a
    /// part grows.
    #[cold]
    fn add_large(self, other: Self) -> Self {
        let (small, large) = (self.min(other), self.max(other));
        if large >= Self::UNKNOWN {
            large
        } else if large.exponent() == 0 {
            let sum = Self(small.0 + large.0);
            if sum.exponent() == 0 { sum } else { Self::rounded(0, (sum.0 >> 64) as u64) }
        } else if let Ok(small) = u64::try_from(small.0) {
            Self(large.0 >> 64 << 64 | u128::from((large.0 as u64).saturating_add(small)))
        } else {
            let aligned = small.digits() >> (large.exponent() - small.exponent()).min(63);
            let least = 1 + u64::from(large.digits() == DIGIT_MASK);
            large.max(Self::rounded(large.exponent(), large.digits() + aligned.max(least)))
        }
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
        if (self.0 | other.0) >> (EXACT_BITS - 1) == 0 {
            Self(self.0 + other.0)
        } else {
            self.add_large(other)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{DIGIT_MASK, TreeCost};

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
        assert!(doubled(3, 5000) + 2.into() < doubled(3, 5000) + 6.into());
        assert!(doubled(3, 5000) < TreeCost::UNKNOWN);
    }

    #[test]
    fn no_sum_falls_when_a_part_grows() {
        let half = 1 << 31;
        let mut costs = vec![TreeCost::UNKNOWN, TreeCost::INFINITE];
        for exponent in [0, 1, 2, 3, 40] {
            for digits in [0, 1, 2, half, half + 1, half + 2, DIGIT_MASK - 1, DIGIT_MASK] {
                let upper = TreeCost::rounded(exponent, digits).0;
                let lower = [0, 1, u64::MAX].map(|lower| TreeCost(upper | u128::from(lower)));
                costs.extend(lower.into_iter().filter(|_| exponent == 0 || digits >= half));
            }
        }
        costs.sort();
        for &part in &costs {
            for pair in costs.windows(2) {
                assert!(pair[0] + part <= pair[1] + part, "{pair:x?} + {part:x?}");
                assert!(pair[0] + part >= part.max(pair[0]));
            }
        }
    }
}
