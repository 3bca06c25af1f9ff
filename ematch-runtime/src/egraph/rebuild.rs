//! Restoring congruence after unions.
//!
//! There are two ways to find the nodes whose children lost a union. A sweep reads all nodes in
//! order, and needs no lists: it is the faster way when much has merged. Following the lists of
//! users costs only what changed, so it takes over when sweeps stop paying. That keeps a rebuild
//! near-linear however deep the chain of congruences is.

use std::ops::Range;

use super::{ClassId, Graph, HeadId, Node, NodeId, PrefetchedSlots, helpers, prefetch};

/// Unions are few when there is less than one for this many nodes.
const NODES_PER_UNION: usize = 64;
/// Linking all uses costs about as much as this many sweeps.
const SWEEPS_PER_LINKING: usize = 8;
/// A sweep takes so many nodes at a time.
const BLOCK: usize = 256;
/// In a large graph a sweep gathers the stale nodes of so many parts at a time, each of this size.
const PARTS: usize = 8;
const PART: usize = 1 << 13;
/// The memory for so many repairs is fetched at once.
const OVERLAP: usize = 32;

impl Graph {
    /// Performs the pending unions and all that follow from them.
    pub fn rebuild(&mut self) {
        while !self.pending.is_empty() {
            if self.are_few(self.pending.len()) && self.does_linking_pay() {
                self.follow_uses();
            } else {
                self.sweep_until_canonical();
            }
        }
    }

    fn are_few(&self, unions: usize) -> bool {
        unions * NODES_PER_UNION < self.nodes.len()
    }

    pub(super) fn does_linking_pay(&self) -> bool {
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
    /// see it. Once that stops paying, the unions are left pending.
    fn sweep_until_canonical(&mut self) {
        let (len, is_large) = (self.nodes.len(), self.is_large());
        let (mut start, mut canonical, mut is_eager, mut round) = (0, 0, true, self.version);
        self.unite_pending();
        while canonical < len {
            let size = if is_large { PARTS * PART } else { BLOCK };
            let (block, version) = (start..len.min(start + size), self.version);
            start = block.end % len;
            if is_large {
                self.sweep_cold_block(block.clone(), is_eager);
            } else {
                self.sweep_block(block.clone(), is_eager);
            }
            canonical = if self.version == version { canonical + block.len() } else { 0 };
            if start == 0 {
                let merged = self.version - std::mem::replace(&mut round, self.version);
                if self.are_few(merged as usize) {
                    self.wasted_sweeps += len;
                    is_eager = !self.does_linking_pay();
                }
            }
        }
    }

    fn sweep_block(&mut self, mut block: Range<usize>, is_eager: bool) {
        while let Some(offset) = self.first_stale(&self.nodes[block.clone()]) {
            self.repair_in_sweep(NodeId((block.start + offset) as u32), is_eager);
            block.start += offset + 1;
        }
    }

    /// Gathers the stale nodes first, which threads can share, and overlaps the cache misses of their
    /// repair.
    fn sweep_cold_block(&mut self, block: Range<usize>, is_eager: bool) {
        let mut stale = [const { Vec::new() }; PARTS];
        let parts = self.nodes[block.clone()].chunks(PART).zip(block.step_by(PART));
        helpers::share(parts.zip(&mut stale), |((nodes, first), stale)| {
            *stale = self.stale_among(nodes, first);
        });
        for some in stale.iter().flat_map(|part| part.chunks(OVERLAP)) {
            let mut lookups = [PrefetchedSlots::default(); OVERLAP];
            for (&(id, node), lookup) in some.iter().zip(&mut lookups) {
                *lookup = self.prefetch((node.head, node.children));
                prefetch(&self.nodes, id.index());
                self.classes.prefetch(node.class);
            }
            lookups[..some.len()].iter().for_each(|&lookup| _ = self.prefetch_node(lookup));
            some.iter().for_each(|&(id, _)| self.repair_in_sweep(id, is_eager));
        }
    }

    /// The stale ones of some nodes, with their children made canonical. `first` is the id of `nodes[0]`.
    #[inline(never)]
    fn stale_among(&self, nodes: &[Node], first: usize) -> Vec<(NodeId, Node)> {
        let (mut stale, mut start) = (Vec::with_capacity(256), 0);
        while let Some(offset) = self.first_stale(&nodes[start..]) {
            let (id, node) = (NodeId((first + start + offset) as u32), &nodes[start + offset]);
            start += offset + 1;
            stale.push((id, Node { children: node.children.map(|it| self.find(it)), ..*node }));
        }
        stale
    }

    /// The position of the first node with a child that has lost a union.
    #[inline(always)]
    fn first_stale(&self, nodes: &[Node]) -> Option<usize> {
        let is_stale = |node: &Node| !self.classes.are_roots(node.children);
        // The compiler unrolls the loop over each group, which halves the work for a node.
        let (groups, rest) = nodes.as_chunks::<8>();
        for (number, group) in groups.iter().enumerate() {
            if let Some(position) = group.iter().position(is_stale) {
                return Some(8 * number + position);
            }
        }
        Some(8 * groups.len() + rest.iter().position(is_stale)?)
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
    /// Pairs of towers `f(f(…(a)))` and `f(f(…(b)))` whose nodes stand from the top down, so that
    /// each sweep finds one more level to be equal. Each `a` and `b` wait to be united.
    pub(crate) fn with_towers(pairs: usize, height: usize) -> Self {
        let mut graph = Self::default();
        for _ in 0..pairs {
            let levels = Vec::from_iter((0..=height).map(|_| [(); 2].map(|()| graph.add_class())));
            for level in (0..height).rev() {
                for (below, class) in levels[level].into_iter().zip(levels[level + 1]) {
                    graph.add(HeadId::new(1, false), [below, ClassId::NONE], class, 0);
                }
            }
            levels[0].iter().for_each(|&it| _ = graph.add_leaf(HeadId::new(2, false), it, 0));
            graph.union(levels[0][0], levels[0][1]);
        }
        graph
    }
}

#[cfg(test)]
mod tests {
    use rayon::ThreadPoolBuilder;

    use super::*;

    #[test]
    fn a_rebuild_follows_congruences_to_any_depth() {
        let mut graph = Graph::with_towers(1, 200);
        graph.rebuild();
        graph.check();
        assert_eq!((graph.class_count(), graph.node_count()), (201, 202));
    }

    #[test]
    fn threads_that_share_a_rebuild_give_the_same_ids_as_one() {
        let (mut alone, mut shared) =
            (Graph::with_towers(20_000, 3), Graph::with_towers(20_000, 3));
        assert!(alone.is_large());
        alone.rebuild();
        let pool = ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        helpers::with_helpers(&pool, || shared.rebuild());
        shared.check();
        assert_eq!((shared.class_count(), shared.node_count()), (80_000, 100_000));
        let content = |graph: &Graph| {
            Vec::from_iter(graph.nodes().map(|(id, node)| (id, *node, graph.class_of(id))))
        };
        assert_eq!(content(&shared), content(&alone));
    }
}
