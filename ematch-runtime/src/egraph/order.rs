//! The order in which a snapshot lists nodes, and so a search takes its roots: by class, then by
//! kind, then by age.
//!
//! Classes with small terms come first. The inner nodes of a right-hand side are often the roots of
//! other right-hand sides, in smaller classes. If those come first, the nodes are found in their
//! proper class. If not, each gets a class of its own, and it and all that is built on it are made
//! only to be merged later.
//!
//! Which nodes are live and which class ids are in use follows no pattern, so the loops here count
//! where a filter would branch. Each stays in a function of its own, where it has all the registers.

use std::mem::replace;

use super::{Array, ClassId, Graph, HeadTable, Kind, NodeId};
use crate::ablation::Technique;

/// Below this many nodes the order of the classes is not worth finding.
const MIN_NODES: usize = 256;
const BLANK: (NodeId, Kind) = (NodeId(0), Kind::OTHER);

/// The memory that sorting reuses.
#[derive(Debug, Default)]
pub(super) struct Sorter {
    /// The live nodes, oldest first, and then what is left from larger graphs. So is `by_kind`.
    nodes: Array<(NodeId, Kind)>,
    by_kind: Array<(NodeId, Kind)>,
    /// The classes that have nodes.
    classes: Array<ClassId>,
    /// For each class how many nodes it has, and later where its first one goes.
    cursors: Array<u32>,
    /// For each class, an upper bound on the size of its smallest term.
    weights: Array<u8>,
}

/// The live nodes of a graph, each with the kind that it is shown with.
pub(super) struct Sorted<'s> {
    /// The position of the first node of each class. Pair nodes take up no position.
    pub(super) starts: &'s [u32],
    pub(super) pairs: &'s [(NodeId, Kind)],
    /// In order of kind, and then of age.
    pub(super) others: &'s [(NodeId, Kind)],
}

/// Turns the size of each group into the position of its first member.
fn lay_out(sizes: &mut [u32]) {
    sizes.iter_mut().fold(0, |total, size| total + replace(size, total));
}

/// The position for a group's next member.
#[inline(always)]
fn advance(cursor: &mut u32) -> usize {
    replace(cursor, *cursor + 1) as usize
}

impl Sorter {
    /// Sorts the live nodes, whose classes must be canonical.
    pub(super) fn sort(&mut self, graph: &Graph, heads: &HeadTable) -> Sorted<'_> {
        self.list_nodes(graph);
        let pairs = self.sort_by_kind(graph, heads);
        let is_weighed = graph.live_nodes >= MIN_NODES && Technique::BottomUp.is_on();
        if is_weighed {
            self.weigh(graph);
        }
        for (pair, _) in &self.by_kind[..pairs] {
            self.cursors[graph.nodes[pair.index()].class.index()] = 0;
        }
        if is_weighed {
            self.lay_out_by_weight()
        } else {
            lay_out(&mut self.cursors)
        }
        let (pairs, others) = self.by_kind[..graph.live_nodes].split_at(pairs);
        Sorted { starts: &self.cursors, pairs, others }
    }

    #[inline(never)]
    fn list_nodes(&mut self, graph: &Graph) {
        let (nodes, mut count) = (self.nodes.room(graph.live_nodes + 1, BLANK), 0);
        for (node, id) in graph.nodes.iter().zip(0..) {
            nodes[count].0 = NodeId(id);
            count += usize::from(node.is_live());
        }
    }

    /// Also counts the nodes of each class. The pair nodes come first, and it returns their number.
    #[inline(never)]
    fn sort_by_kind(&mut self, graph: &Graph, heads: &HeadTable) -> usize {
        self.cursors.clear();
        self.cursors.resize(graph.classes.len(), 0);
        let (sizes, mut cursors) = (&mut self.cursors[..], [0; u64::BITS as usize]);
        let nodes = &mut self.nodes[..graph.live_nodes];
        for (id, kind) in nodes.iter_mut() {
            *kind = graph.shown_kind(*id, heads);
            cursors[kind.bit_number()] += 1;
            sizes[graph.nodes[id.index()].class.index()] += 1;
        }
        lay_out(&mut cursors);
        let by_kind = self.by_kind.room(nodes.len(), BLANK);
        for &(id, kind) in &*nodes {
            by_kind[advance(&mut cursors[kind.bit_number()])] = (id, kind);
        }
        // They share the first bit with the results of ops that have several.
        let first = &mut by_kind[..cursors[Kind::PAIR.bit_number()] as usize];
        first.sort_by_key(|&(_, kind)| kind != Kind::PAIR);
        first.partition_point(|&(_, kind)| kind == Kind::PAIR)
    }

    /// Turns the size of each class into the position of its first node.
    #[inline(never)]
    fn lay_out_by_weight(&mut self) {
        // The classes of one weight stay in the order of their ids.
        let (mut starts, classes) = ([0; 256], &self.classes[..]);
        let (cursors, weights) = (&mut self.cursors[..], &self.weights[..]);
        for class in classes {
            starts[usize::from(weights[class.index()])] += cursors[class.index()];
        }
        lay_out(&mut starts);
        for class in classes {
            let start = &mut starts[usize::from(weights[class.index()])];
            *start += replace(&mut cursors[class.index()], *start);
        }
    }

    /// Lists the classes and weighs them, in one sweep. One without nodes, such as
    /// [`ClassId::NONE`], weighs nothing.
    #[inline(never)]
    fn weigh(&mut self, graph: &Graph) {
        self.classes.resize(graph.live_classes + 1, ClassId::NONE);
        self.weights.resize(self.cursors.len(), 0);
        let (classes, weights, mut count) = (&mut self.classes[..], &mut self.weights[..], 0);
        for ((&size, weight), class) in self.cursors.iter().zip(weights.iter_mut()).zip(0..) {
            (classes[count], *weight) = (ClassId(class), u8::MAX * u8::from(size > 0));
            count += usize::from(size > 0);
        }
        self.classes.truncate(count);
        for (id, _) in &self.nodes[..graph.live_nodes] {
            let node = &graph.nodes[id.index()];
            let [left, right] = node.children.map(|child| weights[child.index()]);
            let weight = &mut weights[node.class.index()];
            *weight = left.saturating_add(right).saturating_add(1).min(*weight);
        }
    }
}
