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

/// Counts the bits that are set. Rust's default target for x86-64 lacks the instruction for that, and
/// a search waits for such a count at the start of every loop.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    #[cfg(target_arch = "x86_64")]
    has_instruction: bool,
}

impl Default for Counter {
    fn default() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            has_instruction: std::is_x86_feature_detected!("popcnt"),
        }
    }
}

impl Counter {
    /// How many bits are set.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn count(self, flags: u64) -> usize {
        #[cfg(target_arch = "x86_64")]
        if self.has_instruction {
            let count;
            // SAFETY: the processor has the instruction, which changes only this register and the flags.
            unsafe {
                std::arch::asm!("popcnt {0}, {0}", inout(reg) flags => count, options(nomem, nostack))
            };
            return count;
        }
        count_portably(flags)
    }
}

#[cfg_attr(target_arch = "x86_64", cold)]
#[inline(always)]
fn count_portably(flags: u64) -> usize {
    flags.count_ones() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_counted_alike_with_and_without_the_instruction() {
        for (flags, count) in [(0, 0), (0b1011, 3), (1 << 63 | 1, 2), (u64::MAX, 64)] {
            assert_eq!([Counter::default().count(flags), count_portably(flags)], [count; 2]);
        }
    }
}
