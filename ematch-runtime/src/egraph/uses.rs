//! The users of each class, as linked lists that are made only when someone needs them.

use super::union_find::UnionFind;
use super::{Array, ClassId, Node, NodeId, Side};

const END: u32 = u32::MAX;

/// For each class a circular list of the child slots that hold it. A slot is twice a node's id plus
/// its side. The lists cover the nodes before `linked()`, dead ones included.
#[derive(Clone, Debug, Default)]
pub(super) struct Uses {
    /// The last slot of each class's list.
    last: Array<u32>,
    /// The slot after each slot.
    next: Array<u32>,
}

impl Uses {
    pub(super) fn clear(&mut self) {
        self.last.clear();
        self.next.clear();
    }

    pub(super) fn linked(&self) -> usize {
        self.next.len() / 2
    }

    /// Adds the nodes that the lists do not cover yet.
    pub(super) fn link(&mut self, nodes: &[Node], classes: &UnionFind) {
        self.last.resize(classes.len(), END);
        for node in &nodes[self.linked()..] {
            for child in node.children {
                let slot = self.next.len() as u32;
                self.next.push(slot);
                if node.is_live() && child != ClassId::NONE {
                    self.splice(classes.find(child), slot);
                }
            }
        }
    }

    /// Hands the users of a class that lost a union to the winner.
    #[inline]
    pub(super) fn merge(&mut self, winner: ClassId, loser: ClassId) {
        let Some(&list) = self.last.get(loser.index()).filter(|&&last| last != END) else { return };
        if self.last.len() <= winner.index() {
            self.last.resize(winner.index() + 1, END);
        }
        self.splice(winner, list);
    }

    fn splice(&mut self, class: ClassId, list: u32) {
        let last = std::mem::replace(&mut self.last[class.index()], list);
        if last != END {
            self.next.swap(last as usize, list as usize);
        }
    }

    pub(super) fn of(&self, class: ClassId) -> impl Iterator<Item = (NodeId, Side)> + '_ {
        let last = self.last.get(class.index()).copied().unwrap_or(END);
        let first = (last != END).then(|| self.next[last as usize]);
        std::iter::successors(first, move |&slot| (slot != last).then(|| self.next[slot as usize]))
            .map(|slot| (NodeId(slot / 2), Side::BOTH[slot as usize % 2]))
    }
}
