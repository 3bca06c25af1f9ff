//! Pair nodes, which hold the operands of an op with more than two.
//!
//! They are nodes for the sake of hash-consing and congruence. A snapshot keeps them in a table of
//! their own and gives them no age: an op counts as changed when a pair node under it has.

use super::{Array, ClassId, Graph, HeadId, NodeId};

/// For each class that was made for a pair node, the children of that node.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs(Array<[ClassId; 2]>);

impl Pairs {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn insert(&mut self, class: ClassId, children: [ClassId; 2]) {
        if self.0.len() <= class.index() {
            let length = class.index() + 1 + class.index().min(1024);
            self.0.resize(length, [ClassId::NONE; 2]);
        }
        self.0[class.index()] = children;
    }

    #[inline]
    pub(super) fn children(&self, class: ClassId) -> [ClassId; 2] {
        self.0[class.index()]
    }
}

impl Graph {
    /// Whether a node is a live pair node.
    pub(super) fn is_pair(&self, node: NodeId) -> bool {
        self.nodes[node.index()].head == HeadId::PAIR
    }

    /// The live node in the canonical class of a pair node.
    pub(super) fn pair_in(&self, class: ClassId) -> NodeId {
        let children = self.pairs.children(class).map(|child| self.find(child));
        self.lookup(HeadId::PAIR, children).expect("a rebuilt graph has each pair node once")
    }

    /// Counts the ops above the changed pair nodes as changed. Where the class of a pair node has lost
    /// a union, the rebuild has seen to that.
    pub(super) fn note_ops_above_changed_pairs(&mut self) {
        if self.changes.pairs.is_empty() {
            return;
        }
        let classes = self.changes.pairs.iter().map(|it| self.nodes[it.index()].class);
        let classes = Vec::from_iter(classes.filter(|&it| self.classes.is_root(it)));
        if self.does_linking_pay() {
            self.climb_from_pairs(classes)
        } else {
            self.sweep_from_pairs(&classes)
        }
    }

    fn climb_from_pairs(&mut self, mut classes: Vec<ClassId>) {
        self.link_uses();
        classes.sort_unstable();
        classes.dedup();
        while let Some(class) = classes.pop() {
            for (id, _) in self.uses.of(class).filter(|it| it.0 < self.changes.first_node) {
                let user = &self.nodes[id.index()];
                match user.head {
                    HeadId::DEAD => {}
                    HeadId::PAIR => classes.push(self.classes.find(user.class)),
                    _ => self.changes.nodes.push(id),
                }
            }
        }
    }

    /// One pass is enough, since a pair node is older than its users.
    fn sweep_from_pairs(&mut self, classes: &[ClassId]) {
        let mut has_changed = Array::filled(false, self.classes.len());
        classes.iter().for_each(|class| has_changed[class.index()] = true);
        for (node, id) in self.nodes[..self.changes.first_node.index()].iter().zip(0..) {
            let [left, right] = node.children.map(|child| has_changed[child.index()]);
            match node.head {
                _ if !(left | right) => {}
                HeadId::PAIR => has_changed[self.classes.find(node.class).index()] = true,
                _ => self.changes.nodes.push(NodeId(id)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::egraph::{HeadTable, Index, Kind};

    #[test]
    fn an_op_is_new_to_a_snapshot_if_an_operand_at_any_depth_has_merged() {
        const COUNT: usize = 9;
        let (leaf, op, kind) =
            (HeadId::new(1, false), HeadId::new(2, false), Kind::of("op", COUNT));
        let heads = HeadTable::of_kinds(&[(Kind::PAIR, 0), (Kind::OTHER, 0), (kind, COUNT)]);
        // With many other nodes the snapshot is patched, and with lists of users it climbs.
        for (others, has_lists) in [(0, false), (0, true), (1000, false), (1000, true)] {
            for merged in 0..COUNT {
                let (mut graph, mut index) = (Graph::default(), Index::default());
                let leaves = Vec::from_iter(
                    (0..=2 * COUNT + others).map(|_| graph.add_leaf(leaf, ClassId::NONE, 0).1),
                );
                let [changed, unchanged] = [1, 1 + COUNT]
                    .map(|it| graph.add_op(op, &leaves[it..][..COUNT], ClassId::NONE, 0).1);
                index.update(&mut graph, &heads);
                if has_lists {
                    graph.link_uses();
                }
                graph.union(leaves[0], leaves[1 + merged]);
                graph.rebuild();
                index.update(&mut graph, &heads);

                let stamps = [changed, unchanged].map(|it| index.members(it)[0].stamp());
                assert_eq!(stamps, [2, 1]);
                assert_eq!(index.operand(&index.members(changed)[0], merged, COUNT), leaves[0]);
                assert!(index.groups().may_have_operands(changed, kind, [leaves[0]; 2]));
            }
        }
    }
}
