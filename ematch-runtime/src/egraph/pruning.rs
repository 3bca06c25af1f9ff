//! Nodes that a snapshot shows under a kind that no plan looks at: the other members of a
//! constant's class, and those that have their own class as an operand.

use super::{ClassId, Graph, Heads, Node};
use crate::ir::Trait;
use crate::pattern::plan::Kind;

impl Graph {
    /// Sets whether snapshots prune.
    pub fn set_pruning(&mut self, prunes: bool) {
        self.constant_classes = prunes.then(Vec::new);
    }

    /// Must be called when classes have changed, before a snapshot is written.
    pub(super) fn find_constants(&mut self, heads: &Heads) {
        let Some(mut constants) = self.constant_classes.take() else { return };
        constants.clear();
        constants.resize(self.classes.len(), false);
        for (id, node) in self.nodes().filter(|(_, node)| node.children[0] == ClassId::NONE) {
            let op = heads.get(node.head).as_op();
            constants[self.class_of(id).index()] |=
                op.is_some_and(|op| heads.dialects().has_trait(&op.name, Trait::Constant));
        }
        self.constant_classes = Some(constants);
    }

    #[inline]
    pub(super) fn shown_kind(&self, node: &Node, heads: &Heads) -> Kind {
        match &self.constant_classes {
            Some(constants) if self.is_pruned(node, constants, heads) => Kind::OTHER,
            _ => heads.kind(node.head),
        }
    }

    fn is_pruned(&self, node: &Node, constants: &[bool], heads: &Heads) -> bool {
        let class = self.find(node.class);
        let count = heads.get(node.head).as_op().map_or(0, |op| op.operands);
        self.operands(node.children, count).any(|it| it == class || constants[class.index()])
    }
}
