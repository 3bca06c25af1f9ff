//! Nodes that a snapshot shows under a kind that no plan looks at: the other members of a
//! constant's class, those that have their own class as an operand, and those that an analysis hides.

use super::HeadTable;
use super::{ClassId, Graph, Kind, Node, NodeId};

impl Graph {
    /// Sets whether snapshots prune.
    pub fn set_pruning(&mut self, prunes: bool) {
        self.constant_classes = prunes.then(Vec::new);
    }

    /// Hides a node from patterns. It stays in its class, so adding it again changes nothing. Nodes
    /// are not renumbered while an analysis runs.
    pub fn hide(&mut self, node: NodeId) {
        self.hidden_by_analysis.resize(self.nodes.len(), false);
        self.hidden_by_analysis[node.index()] = true;
        self.note_change(node);
    }

    /// Whether [`hide`](Self::hide) was called for any node.
    #[inline]
    pub fn has_hidden_nodes(&self) -> bool {
        !self.hidden_by_analysis.is_empty()
    }

    /// Whether [`hide`](Self::hide) was called for a node.
    #[inline]
    pub fn is_hidden_by_analysis(&self, node: NodeId) -> bool {
        self.hidden_by_analysis.get(node.index()) == Some(&true)
    }

    /// Finds the classes that hold a constant, for a snapshot that is written anew.
    pub(super) fn find_constants(&mut self, heads: &HeadTable) {
        self.constant_classes.iter_mut().for_each(Vec::clear);
        self.mark_constants(heads, 0);
    }

    /// Like [`find_constants`](Self::find_constants), from what changed since the last snapshot.
    pub(super) fn follow_constants(&mut self, heads: &HeadTable) {
        self.mark_constants(heads, self.changes.first_node.index());
        let Some(constants) = &mut self.constant_classes else { return };
        for &loser in &self.changes.losers {
            constants[self.classes.find(loser).index()] |= constants[loser.index()];
        }
    }

    fn mark_constants(&mut self, heads: &HeadTable, first_node: usize) {
        let Some(constants) = &mut self.constant_classes else { return };
        constants.resize(self.classes.len(), false);
        let nodes = self.nodes[first_node..].iter();
        for node in nodes.filter(|node| node.is_live() && node.children[0] == ClassId::NONE) {
            constants[self.classes.find(node.class).index()] |= heads[node.head].is_constant;
        }
    }

    /// Whether a class that gains some nodes may have to hide its other members, for a constant.
    pub(super) fn may_prune_older_members(&self, arrivals: &[NodeId], heads: &HeadTable) -> bool {
        let is_constant = |id: &NodeId| heads[self.nodes[id.index()].head].is_constant;
        self.constant_classes.is_some() && arrivals.iter().any(is_constant)
    }

    #[inline(always)]
    pub(super) fn shown_kind(&self, id: NodeId, heads: &HeadTable) -> Kind {
        let node = &self.nodes[id.index()];
        match &self.constant_classes {
            _ if self.is_hidden_by_analysis(id) => Kind::OTHER,
            Some(constants) if self.is_pruned(node, constants, heads) => Kind::OTHER,
            _ => heads[node.head].kind,
        }
    }

    fn is_pruned(&self, node: &Node, constants: &[bool], heads: &HeadTable) -> bool {
        let class = self.find(node.class);
        match heads[node.head].operands {
            0 => false,
            _ if constants[class.index()] => true,
            1 | 2 => node.children.contains(&class),
            count => self.operands(node.children, count).any(|it| it == class),
        }
    }
}
