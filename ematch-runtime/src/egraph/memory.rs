//! Hints to the processor and the system about large arrays. None changes what the program computes.

/// Starts to fetch an element into the cache, and does not wait for it. The index need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn prefetch<T: Copy>(array: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, which ignores an invalid address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(array.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(array.get(index).copied());
}

/// The size of a huge page on x86-64 and on most other systems.
const HUGE_PAGE: usize = 2 << 20;

/// Appends an element to an array that may grow large.
#[inline(always)]
pub(super) fn push<T>(array: &mut Vec<T>, element: T) {
    if array.len() == array.capacity() {
        return grow_and_push(array, element);
    }
    array.push(element);
}

#[cold]
#[inline(never)]
fn grow_and_push<T>(array: &mut Vec<T>, element: T) {
    reserve(array, 2 * array.len());
    array.push(element);
}

/// Makes room for `capacity` elements in all. A large array asks for huge pages, which are far
/// cheaper to fault in and to read at random.
pub(super) fn reserve<T>(array: &mut Vec<T>, capacity: usize) {
    if capacity <= array.capacity() {
        return;
    } else if capacity * size_of::<T>() < HUGE_PAGE {
        return array.reserve(capacity - array.len());
    }
    // Growing in place would keep the small pages.
    let mut larger = Vec::with_capacity(capacity.max(array.capacity() * 4));
    prefer_huge_pages(larger.spare_capacity_mut());
    larger.append(array);
    *array = larger;
}

#[allow(unsafe_code)]
fn prefer_huge_pages<T>(memory: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        let std::ops::Range { start, end } = memory.as_mut_ptr_range();
        let first = start.map_addr(|it| it.next_multiple_of(HUGE_PAGE));
        let length = end.addr().saturating_sub(first.addr()) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within `memory`, and this advice leaves its content as it is.
        unsafe { libc::madvise(first.cast(), length, libc::MADV_HUGEPAGE) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = memory;
}
