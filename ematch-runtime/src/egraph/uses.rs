//! The users of each class, as linked lists that are made only when someone needs them.

use super::{ClassId, ClassLists, Node, NodeId, Side};

/// For each class the child slots that hold it. A slot is twice a node's id plus its side. The lists
/// cover the nodes before `linked()`, dead ones included.
#[derive(Clone, Debug, Default)]
pub(super) struct Uses(ClassLists);

impl Uses {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn linked(&self) -> usize {
        self.0.bound() / 2
    }

    /// Adds the nodes that the lists do not cover yet. Their children must be canonical.
    pub(super) fn link(&mut self, nodes: &[Node], classes: usize) {
        let first = self.linked();
        let mut lists = self.0.grow(classes, 2 * nodes.len());
        // Empty slots, as those of dead nodes are, go to `ClassId::NONE`, whose users nobody asks for.
        // That spares a branch.
        for (node, left) in nodes[first..].iter().zip((2 * first as u32..).step_by(2)) {
            lists.push(node.children[0], left);
            lists.push(node.children[1], left + 1);
        }
    }

    /// Hands the users of a class that lost a union to the winner.
    #[inline]
    pub(super) fn merge(&mut self, winner: ClassId, loser: ClassId) {
        self.0.merge(winner, loser);
    }

    pub(super) fn drop_dead(&mut self, class: ClassId, nodes: &[Node]) {
        self.0.retain(class, |slot| nodes[slot as usize / 2].is_live());
    }

    pub(super) fn of(&self, class: ClassId) -> impl Iterator<Item = (NodeId, Side)> + '_ {
        self.0.of(class).map(|slot| (NodeId(slot / 2), Side::BOTH[slot as usize % 2]))
    }
}
