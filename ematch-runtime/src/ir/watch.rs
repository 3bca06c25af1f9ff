//! Notices when code looks into some chosen attributes.
//!
//! The rule prover follows what a guard computes from a constant, which it can do only while the
//! guard holds that constant as an `Int`. A proof is sound only if it learns of every other read, so
//! [`Attribute`] reports each here. While no thread watches, that costs one load of a counter.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Attribute;

static WATCHING_THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Each watched attribute, and whether it has been read.
    static WATCHED: RefCell<Vec<(Attribute, bool)>> = const { RefCell::new(Vec::new()) };
    static IS_PAUSED: Cell<bool> = const { Cell::new(false) };
}

/// Watches attributes on this thread, until it is dropped.
#[derive(Debug)]
pub struct Watch(());

impl Watch {
    /// Starts with no attribute.
    pub fn start() -> Self {
        WATCHING_THREADS.fetch_add(1, Ordering::Relaxed);
        Self(())
    }

    /// The attributes in the order in which they were added, and whether each has been read.
    pub fn finish(self) -> Vec<(Attribute, bool)> {
        WATCHED.take()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHED.take();
        IS_PAUSED.set(false);
        WATCHING_THREADS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Watches an attribute and its clones, but no other that is equal to it.
pub fn add(attribute: Attribute) {
    WATCHED.with_borrow_mut(|watched| watched.push((attribute, false)));
}

/// How many attributes were added before this one, if it is watched.
#[inline]
pub fn position(attribute: &Attribute) -> Option<usize> {
    if WATCHING_THREADS.load(Ordering::Relaxed) == 0 { None } else { search(attribute) }
}

#[cold]
fn search(attribute: &Attribute) -> Option<usize> {
    WATCHED.with_borrow(|watched| watched.iter().position(|it| it.0.is_clone_of(attribute)))
}

/// Runs code whose reads decide nothing, and so need not be noticed.
pub fn paused<T>(run: impl FnOnce() -> T) -> T {
    let was_paused = IS_PAUSED.replace(true);
    let result = run();
    IS_PAUSED.set(was_paused);
    result
}

#[inline]
pub(super) fn note_read(attribute: &Attribute) {
    if let Some(position) = position(attribute) {
        mark(position);
    }
}

#[cold]
fn mark(position: usize) {
    WATCHED.with_borrow_mut(|watched| watched[position].1 |= !IS_PAUSED.get());
}
