//! The users of each class, as linked lists that are made only when someone needs them.

use std::hint::select_unpredictable;
use std::mem::replace;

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
        let first = self.linked();
        self.next.resize(2 * nodes.len(), 0);
        let (last, next) = (&mut self.last[..], &mut self.next[..]);
        // Empty slots, as those of dead nodes are, go to `ClassId::NONE`, whose users nobody asks for.
        // That spares a branch.
        for (node, left) in nodes[first..].iter().zip((2 * first as u32..).step_by(2)) {
            for (child, slot) in node.children.into_iter().zip(left..) {
                next[slot as usize] = slot;
                splice(&mut last[classes.find(child).index()], next, slot);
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
        splice(&mut self.last[winner.index()], &mut self.next, list);
    }

    pub(super) fn of(&self, class: ClassId) -> impl Iterator<Item = (NodeId, Side)> + '_ {
        let last = self.last.get(class.index()).copied().unwrap_or(END);
        let first = (last != END).then(|| self.next[last as usize]);
        std::iter::successors(first, move |&slot| (slot != last).then(|| self.next[slot as usize]))
            .map(|slot| (NodeId(slot / 2), Side::BOTH[slot as usize % 2]))
    }
}

/// Appends the list that ends at the slot `added` to the one that ends at `last`, which may be empty.
#[inline(always)]
fn splice(last: &mut u32, next: &mut [u32], added: u32) {
    let before = replace(last, added);
    next.swap(select_unpredictable(before == END, added, before) as usize, added as usize);
}
