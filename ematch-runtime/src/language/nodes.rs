//! The classes of an [`EGraph`] and their members, as users see them: without the pair nodes.

use super::EGraph;
use crate::egraph::{HeadId, NodeId};
use crate::engine::enode;
use crate::rules::{ENode, Id};

impl EGraph {
    /// Every node, pruned ones included, oldest first.
    ///
    /// Each operand of the oldest node of a class has an older node, since of two congruent nodes
    /// the older one stays. So in this order every node comes after a member of each operand.
    pub(super) fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        let all = (0..self.graph.node_bound()).map(NodeId::at);
        all.filter(|&id| self.graph.node(id).is_some_and(|node| node.head != HeadId::PAIR))
    }

    #[inline]
    pub(super) fn node(&self, id: NodeId) -> ENode<'_> {
        let head = self.graph.node(id).expect("only live nodes are listed").head;
        enode(&self.graph, &self.heads, id, self.ops.signature(head))
    }

    pub(super) fn is_pruned(&self, node: NodeId) -> bool {
        self.graph.is_hidden_by_analysis(node)
    }

    /// The oldest member of a class, which may be pruned.
    pub(super) fn oldest(&self, id: Id) -> NodeId {
        let members = self.analyses.members().unordered(&self.graph, self.find(id).0);
        members.min().expect("the id is of this e-graph")
    }

    /// Every class, in the order of their oldest members.
    pub fn classes(&self) -> impl Iterator<Item = Id> {
        let mut is_listed = vec![false; self.graph.class_bound()];
        let values = self.graph.nodes().filter(|(_, node)| !node.head.is_hidden());
        let classes = values.map(|(node, _)| self.graph.class_of(node));
        classes.filter(move |class| !std::mem::replace(&mut is_listed[class.index()], true)).map(Id)
    }

    /// The members of a class that no analysis has pruned, oldest first.
    pub fn nodes(&self, id: Id) -> impl Iterator<Item = ENode<'_>> {
        let members = self.analyses.members().shown(&self.graph, self.find(id).0);
        members.into_iter().map(|node| self.node(node))
    }
}
