//! Handing parts of the work on a large graph to other threads.
//!
//! That happens only [`with_helpers`], and anywhere else the parts are done in turn. So a graph keeps no
//! threads alive, and never draws on a pool of the user's. No result may depend on who does a part.

use std::cell::Cell;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rayon::{ThreadPool, Yield};

/// How long a helper stays awake before it sees whether it is needed elsewhere.
const SHIFT: Duration = Duration::from_millis(2);

thread_local!(static HAS_HELPERS: Cell<bool> = const { Cell::new(false) });

/// Runs `work` on a thread of a pool, whose idle threads then help with any graph that it changes.
pub fn with_helpers<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    pool.install(|| {
        let had_helpers = HAS_HELPERS.replace(true);
        let running = Arc::new(());
        keep_a_helper_awake(Arc::downgrade(&running));
        let result = work();
        HAS_HELPERS.set(had_helpers);
        result
    })
}

/// Has an idle thread take the pool's jobs without sleeping between them, for as long as something is
/// `running` and there are jobs. Many take less time than waking a thread does.
///
/// The thread may have taken this job while it waits in another. So it stays for one shift at a time.
fn keep_a_helper_awake(running: Weak<()>) {
    rayon::spawn(move || {
        let (start, mut has_worked) = (Instant::now(), false);
        // A thread that has helpers is at work on a graph, and must not be held up.
        while running.strong_count() > 0 && !are_available() && start.elapsed() < SHIFT {
            match rayon::yield_now() {
                Some(Yield::Executed) => has_worked = true,
                _ => std::thread::yield_now(),
            }
        }
        if has_worked {
            keep_a_helper_awake(running);
        }
    });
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

    use rayon::ThreadPoolBuilder;

    use super::*;

    #[test]
    fn work_on_one_graph_ends_while_another_keeps_the_helpers_busy() {
        let pool = ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let (has_ended, sum) = (AtomicBool::new(false), AtomicUsize::new(0));
        let add_up = || share(1..=100, |it| _ = sum.fetch_add(it, Ordering::Relaxed));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                with_helpers(&pool, || {
                    while !has_ended.load(Ordering::Relaxed) {
                        join(|| (), || ());
                    }
                })
            });
            (0..20).for_each(|_| with_helpers(&pool, add_up));
            has_ended.store(true, Ordering::Relaxed);
        });
        assert_eq!(sum.into_inner(), 20 * 5050);
    }
}
