//! Filtering without a branch for each element, for tests whose outcome follows no pattern.

use std::num::NonZero;

/// So many elements are filtered at once.
pub const GROUP: usize = u64::BITS as usize;

/// A bit for each of at most [`GROUP`] elements, which is set if it passes a test.
#[inline(always)]
pub fn of<T>(group: &[T], test: impl Fn(&T) -> bool) -> u64 {
    group.iter().rev().fold(0, |flags, element| flags << 1 | u64::from(test(element)))
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub fn positions(mut flags: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = NonZero::new(flags)?.trailing_zeros();
        flags &= flags - 1;
        Some(position as usize)
    })
}
