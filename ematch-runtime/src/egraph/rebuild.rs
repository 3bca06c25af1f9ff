//! Restoring congruence after unions.
//!
//! There are two ways to find the nodes whose children lost a union. A sweep reads all nodes in
//! order, and needs no lists: it is the faster way when much has merged. Following the lists of
//! users costs only what changed, so it takes over when sweeps stop paying. That keeps a rebuild
//! near-linear however deep the chain of congruences is.

use super::{ClassId, Graph, HeadId, NodeId};

/// Unions are few when there is less than one for this many nodes.
const NODES_PER_UNION: usize = 64;
/// Linking all uses costs about as much as this many sweeps.
const SWEEPS_PER_LINKING: usize = 4;

impl Graph {
    /// Performs the pending unions and all that follow from them.
    pub fn rebuild(&mut self) {
        while !self.pending.is_empty() {
            let few = self.pending.len() * NODES_PER_UNION < self.nodes.len();
            let unlinked = self.nodes.len() - self.uses.linked();
            if few && unlinked * SWEEPS_PER_LINKING <= self.nodes.len() + self.wasted_sweeps {
                self.follow_uses();
            } else {
                self.sweep_until_canonical();
            }
        }
    }

    fn follow_uses(&mut self) {
        self.link_uses();
        let mut users = Vec::new();
        while let Some([a, b]) = self.pending.pop() {
            if let Some((winner, loser)) = self.unite(a, b) {
                users.extend(self.uses.of(loser).map(|(node, _)| node));
                self.uses.merge(winner, loser);
                users.drain(..).for_each(|node| self.repair(node));
            }
        }
    }

    /// Leaves every node canonical, and perhaps some unions pending.
    fn sweep_until_canonical(&mut self) {
        let mut merged = self.unite_pending();
        while merged > 0 {
            // Uniting at once lets later nodes of this sweep see it, but needs another sweep for the
            // earlier ones.
            let many = merged * NODES_PER_UNION >= self.nodes.len();
            if !many {
                self.wasted_sweeps += self.nodes.len();
            }
            merged = 0;
            for id in 0..self.nodes.len() {
                let [left, right] = self.nodes[id].children;
                if !(self.classes.is_root(left) & self.classes.is_root(right)) {
                    self.repair(NodeId(id as u32));
                    if many {
                        merged += self.unite_pending();
                    }
                }
            }
        }
    }

    fn unite_pending(&mut self) -> usize {
        let mut merged = 0;
        for index in 0..self.pending.len() {
            let [a, b] = self.pending[index];
            if let Some((winner, loser)) = self.unite(a, b) {
                self.uses.merge(winner, loser);
                merged += 1;
            }
        }
        self.pending.clear();
        merged
    }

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

    /// Makes a node's children canonical. If it then repeats another, the older of the two stays.
    fn repair(&mut self, id: NodeId) {
        let node = self.nodes[id.index()];
        let children = node.children.map(|child| self.classes.compress(child));
        if children == node.children {
            return;
        }
        self.note_change(id);
        if let Some(journal) = &mut self.journal {
            journal.repaired.push(id);
        }
        let (slot, twin) = self.table.find(&self.nodes, node.head, children);
        self.nodes[id.index()].children = children;
        let Some(twin) = twin else {
            self.table.insert(slot, id);
            if self.table.is_full() {
                self.table.fill(&self.nodes, self.live_nodes);
            }
            return;
        };
        let (older, newer) = (id.min(twin), id.max(twin));
        self.table.replace(slot, older);
        self.union(self.class_of(older), self.class_of(newer));
        self.note_change(newer);
        self.inherit_places(older, newer);
        let dead = &mut self.nodes[newer.index()];
        (dead.head, dead.children) = (HeadId::DEAD, [ClassId::NONE; 2]);
        self.live_nodes -= 1;
        self.hidden_nodes -= usize::from(node.head.is_hidden());
    }
}
