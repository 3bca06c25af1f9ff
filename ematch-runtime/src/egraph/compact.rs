//! Dropping dead nodes and merged class ids, so that the live ones stay close together.

use super::uses::Uses;
use super::{Graph, HeadId, Node};

impl Graph {
    /// Lets snapshots renumber the nodes and classes that are added from now on.
    pub fn allow_renumbering(&mut self) {
        self.pinned = Some((self.nodes.len(), self.classes.len()));
    }

    /// Compacts the ids that are not pinned, if many are dead. The stamps must be up to date.
    pub(super) fn compact(&mut self) {
        let Some((pinned_nodes, pinned_classes)) = self.pinned else { return };
        let dead = self.nodes.len() - self.live_nodes;
        if dead < pinned_nodes + self.live_nodes / 2
            || !self.watches.is_empty()
            || self.journal.is_some()
        {
            return;
        }
        let ids = self.classes.renumber(pinned_classes);
        let mut kept = 0;
        for old in 0..self.nodes.len() {
            let Node { head, children, class } = self.nodes[old];
            if old < pinned_nodes || self.nodes[old].is_live() {
                let children = children.map(|child| ids[child.index()]);
                self.nodes[kept] = Node { head, children, class: ids[class.index()] };
                self.origins[kept] = self.origins[old];
                self.stamps[kept] = self.stamps[old];
                if let Some(places) = &mut self.places {
                    places.renumber(old, kept);
                }
                kept += 1;
            }
        }
        self.nodes.truncate(kept);
        self.origins.truncate(kept);
        self.places.iter_mut().for_each(|places| places.truncate(kept));
        self.stamps.truncate(kept);
        let pairs = self.nodes.iter().filter(|node| node.head == HeadId::PAIR);
        self.pairs.clear();
        pairs.for_each(|node| self.pairs.insert(node.class, node.children));
        self.uses = Uses::default();
        self.table.restart(&self.nodes, self.classes.len());
    }
}
