//! Arrays that may grow large, and hints to the processor and the system about them.
//!
//! A growing graph writes to fresh memory all the time. A page fault for every 4 KiB of it can cost
//! as much as the work that fills them, and one for a huge page costs about as much as sixty. So
//! on Linux all but tiny arrays lie on huge pages, which the smaller ones share.

use std::alloc::Layout;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use allocator_api2::alloc::{AllocError, Allocator, Global};

use super::helpers;

/// The size of a huge page on x86-64 and on most other systems.
const HUGE_PAGE: usize = 2 << 20;
/// A smaller array is left to the global allocator, which serves it without a lock.
const SMALLEST_BLOCK: usize = 256;

/// A `Vec` that lies on huge pages, unless it is tiny.
#[derive(Clone, Debug)]
pub struct Array<T>(allocator_api2::vec::Vec<T, HugePages>);

/// A `Box` that lies on huge pages, for values of which many are kept.
pub type Boxed<T> = allocator_api2::boxed::Box<T, HugePages>;

/// Moves a value to huge pages.
pub fn boxed<T>(value: T) -> Boxed<T> {
    Boxed::new_in(value, HugePages)
}

impl<T> Array<T> {
    /// Appends an element. Growing is out of line, which keeps the caller's common path short.
    #[inline(always)]
    pub fn push(&mut self, element: T) {
        if self.len() == self.capacity() {
            self.grow();
        }
        // It succeeds, and unlike `push` it has no code of its own for growing.
        let _ = self.0.push_within_capacity(element);
    }

    /// A small array doubles. A large one grows within its block, by one huge page at a time, so that
    /// another thread can have the system supply the next page while this one is being filled.
    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        let needed = (self.len() + 16) * size_of::<T>();
        let is_large = needed > HUGE_PAGE / 2 && cfg!(target_os = "linux");
        let bytes =
            if is_large { needed.next_multiple_of(HUGE_PAGE) } else { needed.next_power_of_two() };
        self.0.reserve_exact(bytes / size_of::<T>() - self.len());
        if is_large && bytes < large_block_size(bytes) {
            let next_page = self.as_ptr().addr() + bytes;
            helpers::offer(move || populate(next_page));
        }
    }
}

impl<T: Clone> Array<T> {
    /// So many copies of an element.
    pub fn filled(element: T, count: usize) -> Self {
        let mut array = Self::default();
        array.reserve_exact(count);
        populate_together(array.as_ptr(), count * size_of::<T>());
        array.resize(count, element);
        array
    }

    /// The first so many elements, of which only those that the array lacked are set to `filler`. It
    /// never shrinks the array, so one that serves many small graphs is seldom filled.
    #[inline]
    pub fn room(&mut self, count: usize, filler: T) -> &mut [T] {
        if self.len() < count {
            self.resize(count, filler);
        }
        &mut self[..count]
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Self(allocator_api2::vec::Vec::new_in(HugePages))
    }
}

impl<T> Deref for Array<T> {
    type Target = allocator_api2::vec::Vec<T, HugePages>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'a, T> IntoIterator for &'a Array<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Copy> From<&[T]> for Array<T> {
    fn from(elements: &[T]) -> Self {
        Self(allocator_api2::SliceExt::to_vec_in(elements, HugePages))
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        let (mut array, elements) = (Self::default(), elements.into_iter());
        array.reserve_exact(elements.size_hint().0);
        elements.for_each(|element| array.push(element));
        array
    }
}

/// Takes whole huge pages from the global allocator. A block that is smaller than one is cut from a
/// shared page, and once freed it waits for the next array. Blocks are never merged, and shared pages
/// are never given back.
#[derive(Clone, Copy, Debug)]
pub struct HugePages;

/// The addresses of the free blocks in shared pages, by the logarithm of their size.
type FreeBlocks = [Vec<usize>; HUGE_PAGE.ilog2() as usize];

fn free_blocks() -> MutexGuard<'static, FreeBlocks> {
    static FREE: Mutex<FreeBlocks> = Mutex::new([const { Vec::new() }; _]);
    FREE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A large block has room to grow into, which costs only addresses until it is written.
fn large_block_size(array: usize) -> usize {
    if array <= 4 * HUGE_PAGE {
        4 * HUGE_PAGE
    } else {
        array.next_power_of_two().max(32 * HUGE_PAGE)
    }
}

/// The block for an array, unless the global allocator serves it as it is.
fn block_for(array: Layout) -> Option<Layout> {
    let size = match array.pad_to_align().size().checked_next_power_of_two()? {
        _ if array.size() < SMALLEST_BLOCK || !cfg!(target_os = "linux") => return None,
        size if size < HUGE_PAGE => size,
        size => large_block_size(size),
    };
    Layout::from_size_align(size, size.min(HUGE_PAGE).max(array.align())).ok()
}

#[allow(unsafe_code)]
fn whole_pages(block: Layout) -> Result<NonNull<u8>, AllocError> {
    let start = Global.allocate(block)?.cast::<u8>();
    #[cfg(target_os = "linux")]
    // SAFETY: the range is that of the allocation, and this advice leaves its content as it is.
    unsafe {
        libc::madvise(start.as_ptr().cast(), block.size(), libc::MADV_HUGEPAGE);
    }
    Ok(start)
}

/// Has the system supply the huge page at an address now, and not when it is first written.
#[allow(unsafe_code, unused_variables)]
fn populate(page: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no content, so it is harmless even if the array has been freed.
    unsafe {
        libc::madvise(std::ptr::without_provenance_mut(page), HUGE_PAGE, libc::MADV_POPULATE_WRITE);
    }
}

/// Has threads share the supply of the pages that are about to be written, in a large block.
fn populate_together<T>(start: *const T, bytes: usize) {
    if bytes >= 2 * HUGE_PAGE && helpers::are_available() && cfg!(target_os = "linux") {
        helpers::share((start.addr()..start.addr() + bytes).step_by(HUGE_PAGE), populate);
    }
}

/// The address of a free block, which may be half of a larger one.
fn shared_block(free: &mut FreeBlocks, size: usize) -> Result<usize, AllocError> {
    if size == HUGE_PAGE {
        let page = Layout::from_size_align(size, size).map_err(|_| AllocError)?;
        return Ok(whole_pages(page)?.expose_provenance().get());
    }
    free[size.ilog2() as usize].pop().map_or_else(
        || shared_block(free, 2 * size).inspect(|it| free[size.ilog2() as usize].push(it + size)),
        Ok,
    )
}

// SAFETY: a block is at least as large and as aligned as its array, and belongs to no other until it
// is freed. `block_for` gives the same block for a layout each time, so each returns to its source.
#[allow(unsafe_code)]
unsafe impl Allocator for HugePages {
    fn allocate(&self, array: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let start = match block_for(array) {
            None => Global.allocate(array)?.cast(),
            Some(block) if block.size() >= HUGE_PAGE => whole_pages(block)?,
            Some(block) => {
                let address = shared_block(&mut free_blocks(), block.size())?;
                NonNull::new(std::ptr::with_exposed_provenance_mut(address)).ok_or(AllocError)?
            }
        };
        Ok(NonNull::slice_from_raw_parts(start, array.size()))
    }

    unsafe fn deallocate(&self, start: NonNull<u8>, array: Layout) {
        match block_for(array).filter(|block| block.size() < HUGE_PAGE) {
            Some(block) => free_blocks()[block.size().ilog2() as usize].push(start.addr().get()),
            None => unsafe { Global.deallocate(start, block_for(array).unwrap_or(array)) },
        }
    }

    unsafe fn grow(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Result<NonNull<[u8]>, AllocError> {
        match (block_for(old), block_for(new)) {
            (None, None) => return unsafe { Global.grow(start, old, new) },
            (a, b) if a == b => return Ok(NonNull::slice_from_raw_parts(start, new.size())),
            _ => {}
        }
        let larger = self.allocate(new)?;
        populate_together(larger.as_ptr().cast::<u8>(), old.size());
        unsafe {
            start.copy_to_nonoverlapping(larger.cast(), old.size());
            self.deallocate(start, old);
        }
        Ok(larger)
    }
}

/// Starts to fetch an element into the cache, and does not wait for it. The index need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T: Copy>(array: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, which ignores an invalid address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(array.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(array.get(index).copied());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_that_grow_side_by_side_keep_their_elements_in_every_size_of_block() {
        let (mut evens, mut odds) = (Array::default(), Array::default());
        for number in 0..(5 * HUGE_PAGE / size_of::<u64>()) as u64 {
            evens.push(2 * number);
            odds.push(2 * number + 1);
        }
        assert!(evens.iter().copied().eq((0..).step_by(2).take(evens.len())));
        assert!(odds.iter().copied().eq((1..).step_by(2).take(odds.len())));
    }

    #[test]
    fn threads_never_share_a_block() {
        let churn = |mark: u8| {
            let mut kept = Vec::new();
            for size in (1..5000).step_by(7) {
                kept.push(Array::filled(mark, size));
                drop(Array::filled(0, size));
            }
            assert!(kept.iter().flatten().all(|&byte| byte == mark));
        };
        std::thread::scope(|scope| (1..4).for_each(|mark| _ = scope.spawn(move || churn(mark))));
    }
}
