//! The graph that the extractors read.

use super::lists::Lists;

/// An e-class of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(u32);

/// An e-node of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);

macro_rules! dense_id {
    ($id:ident) => {
        impl $id {
            /// The id with this number. Numbers count from 0 in order of creation.
            ///
            /// # Panics
            /// If the number does not fit in 32 bits.
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("a graph has under 2^32 classes and nodes"))
            }

            /// The id's number.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
dense_id!(ClassId);
dense_id!(NodeId);

/// An e-graph reduced to what extraction needs: each node's class, cost and children.
///
/// Nodes may be added in any order. Among equally cheap members of a class, the extractors prefer
/// a constant, and then the one added first.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    class_count: usize,
    classes: Vec<ClassId>,
    costs: Vec<u64>,
    constants: Vec<bool>,
    children: Lists<ClassId>,
}

impl Graph {
    /// A graph with this many classes, all empty. A class may stay empty.
    pub fn with_classes(count: usize) -> Self {
        Self { class_count: count, ..Self::default() }
    }

    /// Adds an empty class.
    pub fn add_class(&mut self) -> ClassId {
        self.class_count += 1;
        ClassId::new(self.class_count - 1)
    }

    /// Adds a member to a class. `cost` is the node's own, without that of its children.
    #[inline]
    pub fn add_node(
        &mut self,
        class: ClassId,
        cost: u64,
        children: impl IntoIterator<Item = ClassId>,
    ) -> NodeId {
        self.classes.push(class);
        self.costs.push(cost);
        self.constants.push(false);
        self.children.push(children);
        NodeId::new(self.classes.len() - 1)
    }

    /// Makes a node win ties.
    pub fn mark_constant(&mut self, node: NodeId) {
        self.constants[node.index()] = true;
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.classes.len()
    }

    /// All classes, in order.
    pub fn classes(&self) -> impl DoubleEndedIterator<Item = ClassId> + Clone + use<> {
        (0..self.class_count as u32).map(ClassId)
    }

    /// All nodes, in order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        (0..self.classes.len() as u32).map(NodeId)
    }

    /// The class of which a node is a member.
    #[inline]
    pub fn class(&self, node: NodeId) -> ClassId {
        self.classes[node.index()]
    }

    /// A node's own cost.
    #[inline]
    pub fn cost(&self, node: NodeId) -> u64 {
        self.costs[node.index()]
    }

    /// The classes that a node uses.
    #[inline]
    pub fn children(&self, node: NodeId) -> &[ClassId] {
        self.children.get(node.index())
    }

    /// What decides between equally cheap nodes: the least wins.
    #[inline]
    pub(super) fn tie_rank(&self, node: NodeId) -> (bool, NodeId) {
        (!self.constants[node.index()], node)
    }

    /// For each class, those of `nodes` that use it, once for each use.
    pub(super) fn users(&self, nodes: impl Iterator<Item = NodeId> + Clone) -> Lists<NodeId> {
        let uses = |node| self.children(node).iter().map(move |child| (child.index(), node));
        Lists::group(self.class_count, nodes.flat_map(uses))
    }
}
