//! Handing parts of the work on a large graph to other threads.
//!
//! That happens only [`with_helpers`], and anywhere else the parts are done in turn. So a graph keeps no
//! threads alive, and never draws on a pool of the user's. No result may depend on who does a part.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rayon::{ThreadPool, Yield};

/// How long one helper waits for the next job before it may sleep.
const PATIENCE: Duration = Duration::from_millis(2);

thread_local!(static HAS_HELPERS: Cell<bool> = const { Cell::new(false) });

/// Runs `work` on a thread of a pool, whose idle threads then help with any graph that it changes.
pub fn with_helpers<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    pool.install(|| {
        let had_helpers = HAS_HELPERS.replace(true);
        let is_done = AtomicBool::new(false);
        let result = rayon::in_place_scope(|scope| {
            scope.spawn(|_| stay_awake(&is_done));
            let result = work();
            is_done.store(true, Ordering::Relaxed);
            result
        });
        HAS_HELPERS.set(had_helpers);
        result
    })
}

/// Takes the pool's jobs without sleeping between them, since many take less time than waking a
/// thread does. It gives up after a while, so a thread that has other work to go back to can do so.
fn stay_awake(is_done: &AtomicBool) {
    let mut last_job = Instant::now();
    while !are_available() && !is_done.load(Ordering::Relaxed) && last_job.elapsed() < PATIENCE {
        match rayon::yield_now() {
            Some(Yield::Executed) => last_job = Instant::now(),
            _ => std::thread::yield_now(),
        }
    }
}

/// Whether other threads may help this one.
pub(super) fn are_available() -> bool {
    HAS_HELPERS.get()
}

/// Does some work on each part, in any order.
pub(super) fn share<T: Send>(parts: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    if are_available() {
        Vec::from_iter(parts).into_par_iter().with_max_len(1).for_each(&work);
    } else {
        parts.for_each(work);
    }
}

/// Does two pieces of work, in either order.
pub(super) fn join(one: impl FnOnce() + Send, other: impl FnOnce() + Send) {
    if are_available() {
        rayon::join(one, other);
    } else {
        one();
        other();
    }
}

/// Has an idle thread do work that only saves time, if there are threads. Nobody waits for it.
pub(super) fn offer(work: impl FnOnce() + Send + 'static) {
    if are_available() {
        rayon::spawn(work);
    }
}
