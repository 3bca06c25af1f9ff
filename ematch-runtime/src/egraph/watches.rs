//! Which roots to search again when a class changes.
//!
//! A match is new when one of its nodes is. The Rust of a rule can also read classes beyond those
//! nodes, and the facts of any. So its root *watches* each class that was read, and counts as
//! changed once that class has.

use super::{Array, ClassId, Graph, NodeId};

const END: u32 = u32::MAX;

/// What was read of a class. Either may change when the class loses a union.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// Its id, or the facts that analyses hold about it.
    Facts,
    /// Its nodes.
    Members,
}

/// A linked list of roots for each aspect of each class.
#[derive(Clone, Debug, Default)]
pub(super) struct Watches {
    first: Array<[u32; 2]>,
    /// A root, and the next link.
    links: Array<(NodeId, u32)>,
    /// Whether the members of any class have been watched. Most conditions read only facts.
    has_members: bool,
}

impl Watches {
    pub(super) fn clear(&mut self) {
        self.first.clear();
        self.links.clear();
        self.has_members = false;
    }

    #[cold]
    fn make_room(&mut self, classes: usize) {
        self.first.resize(classes, [END; 2]);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.links.is_empty()
    }
}

impl Graph {
    /// Has `root` count as changed when an aspect of a class of the last snapshot next changes.
    #[inline(always)]
    pub fn watch(&mut self, root: NodeId, class: ClassId, aspect: Aspect) {
        if self.watches.first.len() <= class.index() {
            self.watches.make_room(self.classes.len());
        }
        let Watches { first, links, has_members } = &mut self.watches;
        *has_members |= aspect == Aspect::Members;
        let first = &mut first[class.index()][aspect as usize];
        if links.get(*first as usize).is_none_or(|link| link.0 != root) {
            links.push((root, std::mem::replace(first, links.len() as u32)));
        }
    }

    /// Marks the roots that watch an aspect of a class as changed, which ends their watch.
    pub fn wake(&mut self, class: ClassId, aspect: Aspect) {
        let Some(first) = self.watches.first.get_mut(class.index()) else { return };
        let mut next = std::mem::replace(&mut first[aspect as usize], END);
        while let Some(&(root, after)) = self.watches.links.get(next as usize) {
            self.changes.nodes.push(root);
            next = after;
        }
    }

    /// Wakes the watchers of all that has changed since the last snapshot, but for facts.
    pub(super) fn wake_changed(&mut self) {
        if self.watches.is_empty() {
            return;
        }
        let losers = self.changes.losers.clone();
        if self.watches.has_members {
            let grown = self.changed_nodes().map(|node| self.class_of(node));
            let merged = losers.iter().flat_map(|&loser| [loser, self.find(loser)]);
            let changed: Array<_> = grown.chain(merged).collect();
            changed.iter().for_each(|&class| self.wake(class, Aspect::Members));
        }
        losers.iter().for_each(|&loser| self.wake(loser, Aspect::Facts));
    }
}
