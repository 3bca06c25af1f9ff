//! The limits that hold in the middle of an iteration, and the reasons to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::egraph::Graph;

/// Why saturation ended. A graver reason compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// No rule can add anything.
    Saturated,
    /// The goal was reached.
    Goal,
    /// The hook asked to stop.
    Hook,
    /// The limit on iterations was reached.
    MaxIters,
    /// The graph outgrew the limit on e-nodes.
    MaxNodes,
    /// The graph outgrew the limit on memory.
    MaxMemory,
    /// The search of one iteration visited more e-nodes than its limit.
    MaxSearch,
    /// The time ran out.
    TimeLimit,
    /// The run was interrupted.
    Interrupted,
}

impl Stop {
    /// The name that `stats-file` has for it, such as `max-iters`.
    #[doc(hidden)]
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().expect("no variant has fields").to_owned()
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Saturated => "saturated",
            Self::Goal => "reached the goal",
            Self::Hook => "stopped by the hook",
            Self::MaxIters => "stopped at max-iters",
            Self::MaxNodes => "stopped at max-nodes",
            Self::MaxMemory => "stopped at max-memory",
            Self::MaxSearch => "stopped at max-search",
            Self::TimeLimit => "stopped at the time limit",
            Self::Interrupted => "interrupted",
        })
    }
}

/// The limits that hold in the middle of an iteration.
#[derive(Clone, Copy, Debug)]
pub struct Budget<'a> {
    /// The most e-nodes.
    pub nodes: usize,
    /// The most bytes for the graph.
    pub memory: usize,
    /// The most nodes to visit in one iteration.
    pub visits: usize,
    /// When to stop.
    pub deadline: Option<Instant>,
    /// Stops the run once it is set.
    pub interrupt: Option<&'a AtomicBool>,
}

impl Budget<'_> {
    /// No limit.
    pub const UNLIMITED: Self = Self {
        nodes: usize::MAX,
        memory: usize::MAX,
        visits: usize::MAX,
        deadline: None,
        interrupt: None,
    };

    /// Whether something outside the graph ends the run.
    pub fn poll(&self) -> Option<Stop> {
        if self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Stop::Interrupted);
        }
        self.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| Stop::TimeLimit)
    }

    /// Whether a rebuilt graph is too large.
    pub fn exceeded_by(&self, graph: &Graph) -> Option<Stop> {
        if graph.node_count() > self.nodes || graph.node_bound() > Graph::CAPACITY {
            return Some(Stop::MaxNodes);
        }
        (graph.memory() > self.memory).then_some(Stop::MaxMemory)
    }
}
