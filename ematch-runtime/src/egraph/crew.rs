//! Handing parts of the work on a large graph to other threads.
//!
//! Only a thread that has been [enlisted](enlist) does so, within its own pool. So a graph keeps no
//! threads alive, and never draws on a pool of the user's. No result may depend on who does a part.

use std::cell::Cell;

use rayon::prelude::*;

thread_local!(static IS_ENLISTED: Cell<bool> = const { Cell::new(false) });

/// Lets this thread share the work on graphs with the others of its pool.
pub fn enlist() {
    IS_ENLISTED.set(true);
}

/// Whether this thread may.
pub(super) fn is_enlisted() -> bool {
    IS_ENLISTED.get()
}

/// Does some work on each part, in any order.
pub(super) fn share<T: Send>(parts: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    if IS_ENLISTED.get() {
        Vec::from_iter(parts).into_par_iter().with_max_len(1).for_each(&work);
    } else {
        parts.for_each(work);
    }
}

/// Does two pieces of work, in either order.
pub(super) fn join(one: impl FnOnce() + Send, other: impl FnOnce() + Send) {
    if IS_ENLISTED.get() {
        rayon::join(one, other);
    } else {
        one();
        other();
    }
}

/// Has an idle thread do work that only saves time, if there are threads. Nobody waits for it.
pub(super) fn offer(work: impl FnOnce() + Send + 'static) {
    if IS_ENLISTED.get() {
        rayon::spawn(work);
    }
}
