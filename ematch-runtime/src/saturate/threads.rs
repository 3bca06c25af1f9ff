//! The threads of a run, which start only when there is work for them.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool that may never start.
#[derive(Debug)]
pub struct Threads {
    count: usize,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    /// Up to `count` threads.
    pub fn new(count: usize) -> Self {
        Self { count: count.max(1), pool: OnceLock::new() }
    }

    /// How many threads there may be.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether the pool has been asked for.
    pub fn have_started(&self) -> bool {
        self.pool.get().is_some()
    }

    /// The pool, unless one thread is wanted or no other can be started.
    pub fn pool(&self) -> Option<&ThreadPool> {
        let builder = || ThreadPoolBuilder::new().num_threads(self.count).stack_size(8 << 20);
        self.pool.get_or_init(|| (self.count > 1).then(|| builder().build().ok())?).as_ref()
    }
}
