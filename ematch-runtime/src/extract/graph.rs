//! The graph that the extractors read.

use super::{Lists, TreeCost};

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

/// What sets a node apart from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// It wins ties.
    Constant,
    /// Its cost is unknown, so it loses to any term whose cost is known.
    Unpriced,
    /// It is never chosen.
    Banned,
    /// It is the only member of a class that stands for a moment: that at which its children have
    /// been computed. A node with that class as a child comes later, and does not pay for them.
    Step,
}

/// An e-graph reduced to what extraction needs: each node's class, cost and children.
///
/// Nodes may be added in any order. Among equally cheap members of a class, the extractors prefer
/// a constant, and then the one added first.
///
/// ```
/// # use ematch_runtime::extract::{Graph, Selection, Trees};
/// let mut graph = Graph::default();
/// let [shared, root] = [graph.add_class(), graph.add_class()];
/// graph.add_node(shared, 10, []);
/// let alone = graph.add_node(root, 15, []);
/// let twice = graph.add_node(root, 1, [shared, shared]);
///
/// assert_eq!(Trees::new(&graph).selection().node(root), Some(alone));
/// assert_eq!(Selection::sharing(&graph, &[root]).node(root), Some(twice));
/// ```
///
/// # Panics
/// Its methods and the extractors may panic on an id that is not of this graph.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    class_count: usize,
    classes: Vec<ClassId>,
    costs: Vec<u64>,
    roles: Vec<Role>,
    children: Lists<ClassId>,
}

impl Graph {
    /// A graph with this many classes, all empty. A class may stay empty.
    pub fn with_classes(count: usize) -> Self {
        Self { class_count: count, ..Self::default() }
    }

    /// An empty graph with room for so many binary nodes.
    pub(crate) fn with_capacity(nodes: usize) -> Self {
        Self {
            class_count: 0,
            classes: Vec::with_capacity(nodes),
            costs: Vec::with_capacity(nodes),
            roles: Vec::with_capacity(nodes),
            children: Lists::with_capacity(nodes, 2 * nodes),
        }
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
        self.roles.push(Role::Plain);
        self.children.push(children);
        NodeId::new(self.classes.len() - 1)
    }

    /// Makes a node win ties.
    pub fn mark_constant(&mut self, node: NodeId) {
        self.set_role(node, Role::Constant);
    }

    pub(crate) fn set_cost(&mut self, node: NodeId, cost: u64) {
        self.costs[node.index()] = cost;
    }

    pub(crate) fn set_role(&mut self, node: NodeId, role: Role) {
        self.roles[node.index()] = role;
    }

    #[inline]
    pub(crate) fn role(&self, node: NodeId) -> Role {
        self.roles[node.index()]
    }

    pub(super) fn has_steps(&self) -> bool {
        self.roles.contains(&Role::Step)
    }

    /// The nodes that may be chosen.
    pub(crate) fn allowed_nodes(&self) -> impl Iterator<Item = NodeId> + Clone {
        self.nodes().filter(|&node| self.role(node) != Role::Banned)
    }

    /// What a node adds to the cost of a tree.
    #[inline]
    pub(super) fn price(&self, node: NodeId) -> TreeCost {
        match self.role(node) {
            Role::Unpriced => TreeCost::UNKNOWN,
            Role::Banned => TreeCost::INFINITE,
            Role::Plain | Role::Constant | Role::Step => self.cost(node).into(),
        }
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
        (self.role(node) != Role::Constant, node)
    }

    /// For each class, those of `nodes` that use it, once for each use.
    pub(crate) fn users(&self, nodes: impl Iterator<Item = NodeId> + Clone) -> Lists<NodeId> {
        let uses = |node| self.children(node).iter().map(move |child| (child.index(), node));
        Lists::group(self.class_count, nodes.flat_map(uses))
    }

    /// For each class, its members that may be chosen.
    pub(crate) fn members(&self) -> Lists<NodeId> {
        Lists::group(self.class_count, self.allowed_nodes().map(|it| (self.class(it).index(), it)))
    }

    /// For each node, its number of children.
    pub(crate) fn child_counts(&self) -> Vec<u32> {
        self.nodes().map(|node| self.children(node).len() as u32).collect()
    }
}
