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

/// How many bits are set. Rust's default target for x86-64 lacks the instruction for that, and a
/// search waits for this number at the start of every loop.
#[inline(always)]
#[allow(unsafe_code)]
pub fn count(flags: u64) -> u32 {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "popcnt"), not(miri)))]
    if std::is_x86_feature_detected!("popcnt") {
        let mut count = flags;
        // SAFETY: the processor has the instruction, which changes only this register and the flags.
        unsafe {
            std::arch::asm!("popcnt {0}, {0}", inout(reg) count, options(pure, nomem, nostack))
        };
        return count as u32;
    }
    flags.count_ones()
}
