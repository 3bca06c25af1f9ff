//! Which class ids name the same class.

use std::hint::select_unpredictable;

use super::{Array, ClassId, prefetch};

/// A union-find by size, in which a class that a search has seen outranks every newer one.
///
/// The loser of a union gives up its id, so its nodes and their users count as changed. Keeping the
/// older id keeps the next search small.
#[derive(Clone, Debug, Default)]
pub(super) struct UnionFind {
    /// A class's parent or, for a root, minus its size.
    links: Array<i32>,
}

impl UnionFind {
    pub(super) fn len(&self) -> usize {
        self.links.len()
    }

    pub(super) fn clear(&mut self) {
        self.links.clear();
    }

    #[inline]
    pub(super) fn add(&mut self) -> ClassId {
        self.links.push(-1);
        ClassId(self.links.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn is_root(&self, class: ClassId) -> bool {
        self.links[class.index()] < 0
    }

    #[inline(always)]
    pub(super) fn are_roots(&self, [a, b]: [ClassId; 2]) -> bool {
        self.links[a.index()] & self.links[b.index()] < 0
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, class: ClassId) {
        prefetch(&self.links, class.index());
    }

    #[inline]
    pub(super) fn find(&self, mut class: ClassId) -> ClassId {
        while let Ok(parent) = u32::try_from(self.links[class.index()]) {
            class = ClassId(parent);
        }
        class
    }

    /// The parent of a class, or itself if it is a root.
    #[inline(always)]
    pub(super) fn parent(&self, class: ClassId) -> ClassId {
        let link = self.links[class.index()];
        select_unpredictable(link < 0, class, ClassId(link as u32))
    }

    /// Like [`find`](Self::find), and shortens the path for the next time.
    #[inline]
    pub(super) fn compress(&mut self, class: ClassId) -> ClassId {
        let parent = self.parent(class);
        if self.is_root(parent) {
            return parent;
        }
        let root = self.find(parent);
        self.links[class.index()] = root.0 as i32;
        root
    }

    /// Makes each class's parent its root.
    pub(super) fn flatten(&mut self) {
        (0..self.len() as u32).for_each(|class| _ = self.compress(ClassId(class)));
    }

    /// Unites two classes, and returns the winner and the loser unless they were one already.
    #[inline(always)]
    pub(super) fn union(
        &mut self,
        a: ClassId,
        b: ClassId,
        first_new: ClassId,
    ) -> Option<(ClassId, ClassId)> {
        let (a, b) = (self.compress(a), self.compress(b));
        if a == b {
            return None;
        }
        let rank = |class: ClassId| {
            let smallness = self.links[class.index()] as u32 & i32::MAX as u32;
            u64::from(class >= first_new) << 63 | u64::from(smallness) << 32 | u64::from(class.0)
        };
        let (winner, loser) = if rank(a) < rank(b) { (a, b) } else { (b, a) };
        self.links[winner.index()] =
            self.links[winner.index()].saturating_add(self.links[loser.index()]);
        self.links[loser.index()] = winner.0 as i32;
        Some((winner, loser))
    }

    /// Drops every id from `first` on that is no root, and returns the new id of each old one.
    pub(super) fn renumber(&mut self, first: usize) -> Array<ClassId> {
        let mut ids = Array::filled(ClassId::NONE, self.len());
        let mut links = Array::default();
        for (old, &link) in self.links.iter().enumerate() {
            if old < first || link < 0 {
                ids[old] = ClassId::at(links.len());
                links.push(link);
            }
        }
        for old in 0..self.len() {
            let root = ids[self.find(ClassId::at(old)).index()];
            if old < first && links[old] >= 0 {
                links[old] = root.0 as i32;
            }
            ids[old] = root;
        }
        self.links = links;
        ids
    }
}
