//! What is kept of a graph that will not change any more.

use std::mem::take;

use super::pairs::Pairs;
use super::union_find::UnionFind;
use super::{Array, ClassId, Graph, Node, NodeId, PlaceList, Places, nth_operand};

/// A graph with fewer nodes than this is copied, so that its arrays serve the next one.
const SMALL_GRAPH: usize = 1 << 15;
/// Such a copy leaves out the dead nodes, if they are more than this part of all.
const DEAD_PART: usize = 4;

/// The nodes and classes of a rebuilt graph, without the tables that change it.
#[derive(Clone, Debug)]
pub struct Frozen {
    nodes: Array<Node>,
    origins: Array<u32>,
    classes: UnionFind,
    pairs: Pairs,
    places: Option<Box<Places>>,
}

impl Graph {
    /// Takes the content of a rebuilt graph, and leaves it empty. May compact the ids that are
    /// not pinned.
    pub fn freeze(&mut self) -> Frozen {
        debug_assert!(self.pending.is_empty(), "only a rebuilt graph is frozen");
        if self.nodes.len() >= SMALL_GRAPH {
            let (nodes, origins) = (take(&mut self.nodes), take(&mut self.origins));
            let (classes, pairs) = (take(&mut self.classes), take(&mut self.pairs));
            let places = self.places.take();
            self.clear();
            return Frozen { nodes, origins, classes, pairs, places };
        }
        let len = self.nodes.len();
        let drops_dead = self.places.is_none() && len - self.live_nodes > len / DEAD_PART;
        let pinned = self.pinned.filter(|_| drops_dead).map_or(len, |it| it.0);
        let (nodes, origins, mut kept) = (&mut self.nodes[..], &mut self.origins[..len], pinned);
        for id in pinned..len {
            let node = nodes[id];
            (nodes[kept], origins[kept]) = (node, origins[id]);
            kept += usize::from(node.is_live());
        }
        let (nodes, origins) = (Array::from(&nodes[..kept]), Array::from(&origins[..kept]));
        let (pairs, places) = (take(&mut self.pairs), self.places.take());
        let frozen = Frozen { nodes, origins, classes: self.classes.clone(), pairs, places };
        self.clear();
        frozen
    }
}

impl Frozen {
    /// One more than the highest class id.
    pub fn class_bound(&self) -> usize {
        self.classes.len()
    }

    /// The canonical id of a class.
    #[inline]
    pub fn find(&self, class: ClassId) -> ClassId {
        self.classes.find(class)
    }

    /// The nodes and their canonical classes, oldest first.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node, ClassId)> + Clone {
        let live = self.nodes.iter().zip(0..).filter(|(node, _)| node.is_live());
        live.map(|(node, id)| (NodeId(id), node, self.find(node.class)))
    }

    /// The position in the program of a node's op, or of the root of the rule that made it.
    pub fn origin(&self, node: NodeId) -> u32 {
        self.origins[node.index()]
    }

    /// The canonical operands of a node with `count` of them.
    pub fn operands(&self, node: NodeId, count: usize) -> impl Iterator<Item = ClassId> {
        let (children, pair) =
            (self.nodes[node.index()].children, |class| self.pairs.children(class));
        (0..count).map(move |index| self.find(nth_operand(children, index, count, pair)))
    }

    /// The places of a node in order of scope, if the graph kept track of them.
    pub fn places(&self, node: NodeId) -> Option<PlaceList> {
        Some(self.places.as_ref()?.of(node, self.nodes[node.index()].head, self.origin(node)))
    }
}
