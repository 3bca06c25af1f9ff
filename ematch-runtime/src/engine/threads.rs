//! The threads of a run, which start only when there is work for them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::egraph::{Graph, with_helpers};

/// Fewer unions are performed sooner than a thread wakes up.
const MIN_UNIONS: usize = 256;

/// A pool that may never start.
#[derive(Debug)]
pub struct Threads {
    count: usize,
    /// How many are in the work of [`Self::on_each`].
    busy: AtomicUsize,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    /// Up to `count` threads.
    pub fn new(count: usize) -> Self {
        Self { count: count.max(1), busy: AtomicUsize::new(0), pool: OnceLock::new() }
    }

    /// How many threads there may be.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Runs `work` on every thread, or on this one if there is no pool.
    pub(crate) fn on_each(&self, work: impl Fn() + Sync) {
        let Some(pool) = self.pool() else { return work() };
        self.busy.store(self.count, Ordering::Relaxed);
        pool.broadcast(|_| {
            work();
            self.busy.fetch_sub(1, Ordering::Relaxed);
        });
    }

    /// Whether some thread could help with another's work.
    pub(crate) fn has_idle(&self) -> bool {
        self.count > 1 && self.busy.load(Ordering::Relaxed) < self.count
    }

    /// Whether the pool has been asked for.
    pub(crate) fn have_started(&self) -> bool {
        self.pool.get().is_some()
    }

    /// Rebuilds a graph. If it is large, idle threads that have been started help.
    pub(crate) fn rebuild(&self, graph: &mut Graph) {
        let may_pay = graph.is_large() && graph.pending_unions() > MIN_UNIONS;
        match self.pool.get() {
            Some(Some(pool)) if may_pay && self.has_idle() => {
                with_helpers(pool, || graph.rebuild())
            }
            _ => graph.rebuild(),
        }
    }

    /// The pool, unless one thread is wanted or no other can be started.
    pub fn pool(&self) -> Option<&ThreadPool> {
        let builder = || ThreadPoolBuilder::new().num_threads(self.count).stack_size(8 << 20);
        self.pool.get_or_init(|| (self.count > 1).then(|| builder().build().ok())?).as_ref()
    }
}
