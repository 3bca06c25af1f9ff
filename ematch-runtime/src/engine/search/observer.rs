//! What a search can record about its rules, beside changing the graph.

use super::LoggedStep;
use crate::egraph::{ClassId, Entry, Graph, Key, NodeId};
use crate::engine::Heads;
use crate::pattern::plan::PlannedRule;

/// A term that an analysis has made equal to a class.
#[derive(Clone, Debug)]
pub struct Addition {
    /// The name of the analysis.
    pub analysis: &'static str,
    /// The node whose fact last changed that of the class.
    pub source_node: Option<NodeId>,
    /// The class.
    pub class: ClassId,
    /// The term's nodes, each after its children, with the class that each is in. They need not be new.
    pub nodes: Vec<(NodeId, ClassId, Key)>,
    /// The class of the whole term.
    pub equal_class: ClassId,
}

/// Sees each match of a search, and then what the match did, unless the search stops first.
pub trait Observer: Send + Sync {
    /// A rule, numbered across all parts, has matched. `nodes` starts with the root. Unless the
    /// rule is one of the general matcher's, `planned` says how the next nodes lie under it.
    /// Any further nodes are the results of matched ops that have several.
    fn matched(&mut self, rule: usize, planned: Option<&PlannedRule>, nodes: &[&Entry]);

    /// The last match has been applied. Each step gave the node and class beside it.
    fn applied(&mut self, steps: &[LoggedStep], results: &[(NodeId, ClassId)], graph: &Graph);

    /// The graph has been rebuilt, before or after an iteration. Returns whether to stop.
    fn rebuilt(&mut self, additions: Vec<Addition>, graph: &Graph, heads: &Heads) -> bool;
}
