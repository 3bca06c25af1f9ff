//! Restoring congruence after unions.
//!
//! There are two ways to find the nodes whose children lost a union. A sweep reads all nodes in
//! order, and needs no lists: it is the faster way when much has merged. Following the lists of
//! users costs only what changed, so it takes over when sweeps stop paying. That keeps a rebuild
//! near-linear however deep the chain of congruences is.

use std::ops::Range;

use super::{ClassId, Graph, HeadId, Key, Node, NodeId};

/// Unions are few when there is less than one for this many nodes.
const NODES_PER_UNION: usize = 64;
/// Linking all uses costs about as much as this many sweeps.
const SWEEPS_PER_LINKING: usize = 8;
/// A sweep takes so many nodes at a time.
const BLOCK: usize = 256;
/// With no more repairs than this in one block, those of the next are not worth gathering.
const FEW_REPAIRS: usize = 2;

impl Graph {
    /// Performs the pending unions and all that follow from them.
    pub fn rebuild(&mut self) {
        while !self.pending.is_empty() {
            self.make_canonical(true);
        }
    }

    /// Performs the pending unions and those that one sweep finds to follow from them. Any more are
    /// left pending: they are mostly few, and each might cost another sweep.
    pub fn rebuild_mostly(&mut self) {
        if !self.pending.is_empty() {
            self.make_canonical(false);
        }
    }

    fn make_canonical(&mut self, is_thorough: bool) {
        if self.are_few(self.pending.len()) && self.does_linking_pay() {
            self.follow_uses();
        } else {
            self.sweep_until_canonical(is_thorough);
        }
    }

    fn are_few(&self, unions: usize) -> bool {
        unions * NODES_PER_UNION < self.nodes.len()
    }

    fn does_linking_pay(&self) -> bool {
        let unlinked = self.nodes.len() - self.uses.linked();
        unlinked * SWEEPS_PER_LINKING <= self.nodes.len() + self.wasted_sweeps
    }

    fn follow_uses(&mut self) {
        self.link_uses();
        let mut users = Vec::new();
        while let Some([a, b]) = self.pending.pop() {
            if let Some((winner, loser)) = self.unite(a, b) {
                users.extend(self.uses.of(loser).map(|(node, _)| node));
                self.uses.merge(winner, loser);
                for node in users.drain(..) {
                    let classes = self.repair(node);
                    self.pending.extend(classes);
                }
            }
        }
    }

    /// Goes round the nodes until all are canonical. Uniting at once lets the later nodes of a round
    /// see it. Once that stops paying, or after one round unless `is_thorough`, the unions are left
    /// pending.
    fn sweep_until_canonical(&mut self, is_thorough: bool) {
        let len = self.nodes.len();
        let (mut start, mut canonical, mut is_eager) = (0, 0, true);
        let (mut round, mut repairs) = (self.version, 0);
        self.unite_pending();
        while canonical < len {
            let (block, version) = (start..len.min(start + BLOCK), self.version);
            start = block.end % len;
            repairs = if self.is_large() && repairs > FEW_REPAIRS {
                self.sweep_cold_block(block.clone(), is_eager)
            } else {
                self.sweep_block(block.clone(), is_eager)
            };
            canonical = if self.version == version { canonical + block.len() } else { 0 };
            if start == 0 {
                let merged = self.version - std::mem::replace(&mut round, self.version);
                if self.are_few(merged as usize) {
                    self.wasted_sweeps += len;
                    is_eager = !self.does_linking_pay();
                }
                is_eager &= is_thorough;
            }
        }
    }

    /// Returns how many nodes it repaired.
    fn sweep_block(&mut self, mut block: Range<usize>, is_eager: bool) -> usize {
        let mut repairs = 0;
        while let Some(offset) = self.nodes[block.clone()].iter().position(|it| self.is_stale(it)) {
            self.repair_in_sweep(NodeId((block.start + offset) as u32), is_eager);
            block.start += offset + 1;
            repairs += 1;
        }
        repairs
    }

    /// Gathers the stale nodes first, and has the memory for their repair fetched all at once.
    fn sweep_cold_block(&mut self, block: Range<usize>, is_eager: bool) -> usize {
        let (mut stale, mut count) = ([NodeId::default(); BLOCK], 0);
        for (node, id) in self.nodes[block.clone()].iter().zip(block.start as u32..) {
            stale[count % BLOCK] = NodeId(id);
            count += usize::from(self.is_stale(node));
        }
        stale[..count].iter().for_each(|&id| self.prefetch(self.canonical_key(id)));
        stale[..count].iter().for_each(|&id| self.repair_in_sweep(id, is_eager));
        count
    }

    #[inline(always)]
    fn is_stale(&self, node: &Node) -> bool {
        !self.classes.are_roots(node.children)
    }

    fn repair_in_sweep(&mut self, id: NodeId, is_eager: bool) {
        if let Some([a, b]) = self.repair(id) {
            if !is_eager {
                self.union(a, b);
            } else if let Some((winner, loser)) = self.unite(a, b) {
                self.uses.merge(winner, loser);
            }
        }
    }

    #[inline]
    fn canonical_key(&self, id: NodeId) -> Key {
        let Node { head, children: [left, right], .. } = self.nodes[id.index()];
        (head, [self.find(left), self.find(right)])
    }

    fn unite_pending(&mut self) {
        for index in 0..self.pending.len() {
            let [a, b] = self.pending[index];
            if let Some((winner, loser)) = self.unite(a, b) {
                self.uses.merge(winner, loser);
            }
        }
        self.pending.clear();
    }

    #[inline(always)]
    fn unite(&mut self, a: ClassId, b: ClassId) -> Option<(ClassId, ClassId)> {
        let (winner, loser) = self.classes.union(a, b, self.changes.first_class)?;
        self.live_classes -= 1;
        self.version += 1;
        if loser < self.changes.first_class {
            self.changes.losers.push(loser);
        }
        if let Some(journal) = &mut self.journal {
            journal.losers.push(loser);
        }
        Some((winner, loser))
    }

    /// Makes a node's children canonical. If it then repeats another, the older of the two stays,
    /// and their classes are returned to be united.
    #[inline(always)]
    fn repair(&mut self, id: NodeId) -> Option<[ClassId; 2]> {
        let node = self.nodes[id.index()];
        let children =
            [self.classes.compress(node.children[0]), self.classes.compress(node.children[1])];
        if children == node.children {
            return None;
        }
        self.note_change(id);
        if let Some(journal) = &mut self.journal {
            journal.repaired.push(id);
        }
        let (slot, twin) = self.table.find(&self.nodes, (node.head, children));
        self.nodes[id.index()].children = children;
        let Some(twin) = twin else {
            self.table.insert(slot, id, &self.nodes, self.live_nodes);
            return None;
        };
        let (older, newer) = (id.min(twin), id.max(twin));
        let classes = [node.class, self.nodes[twin.index()].class];
        if twin == newer {
            self.table.replace(slot, id);
            self.note_change(twin);
        }
        self.inherit_places(older, newer);
        let dead = &mut self.nodes[newer.index()];
        (dead.head, dead.children) = (HeadId::DEAD, [ClassId::NONE; 2]);
        self.live_nodes -= 1;
        self.hidden_nodes -= usize::from(node.head.is_hidden());
        Some(classes)
    }
}

#[cfg(test)]
impl Graph {
    /// Two towers `f(f(…(a)))` and `f(f(…(b)))` whose nodes stand from the top down, so that each
    /// sweep finds one more pair to be equal. `a` and `b` wait to be united.
    pub(crate) fn with_towers(height: usize) -> Self {
        let mut graph = Self::default();
        let levels = Vec::from_iter((0..=height).map(|_| [graph.add_class(), graph.add_class()]));
        for level in (0..height).rev() {
            for (below, class) in levels[level].into_iter().zip(levels[level + 1]) {
                graph.add(HeadId::new(1, false), [below, ClassId::NONE], class, 0);
            }
        }
        levels[0].iter().for_each(|&class| _ = graph.add_leaf(HeadId::new(2, false), class, 0));
        graph.union(levels[0][0], levels[0][1]);
        graph
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rough_rebuild_leaves_canonical_nodes_and_the_rest_to_a_full_one() {
        let mut graph = Graph::with_towers(20);
        graph.rebuild_mostly();
        assert!(graph.pending_unions() > 0);
        assert!(graph.nodes().all(|(_, node)| !graph.is_stale(node)));
        graph.rebuild();
        graph.check();
        assert_eq!((graph.class_count(), graph.node_count()), (21, 22));
    }
}
