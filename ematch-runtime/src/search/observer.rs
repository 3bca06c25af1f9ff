//! What a search can record about its rules, beside changing the graph.

use super::Step;
use crate::egraph::{ClassId, Entry, Graph, Heads, NodeId};
use crate::pattern::plan::PlannedRule;

/// Sees each match of a detailed search, and then what the match did.
///
/// Matches come in batches: first `matched` for each, then `applied` for each in the same order.
pub trait Observer: Send + Sync {
    /// A rule, numbered across all parts, has matched. `nodes` starts with the root. Unless the
    /// rule is one of the general matcher's, `planned` says how the other nodes lie under it.
    fn matched(&mut self, rule: usize, planned: Option<&PlannedRule>, nodes: &[&Entry]);

    /// The next match has been applied. Each step gave the node and class beside it.
    /// `first` is the number by which [`Step::source`] knows the first of them.
    fn applied(
        &mut self,
        first: usize,
        steps: &[Step],
        results: &[(NodeId, ClassId)],
        graph: &Graph,
        heads: &Heads,
    );

    /// The matches that have not been applied never will be.
    fn discard(&mut self) {}
}
