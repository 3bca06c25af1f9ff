//! Nodes, classes and insertion.
//!
//! Unions wait in a queue until the next rebuild. Between rebuilds `find` therefore gives fixed
//! answers, and every live node's children are canonical. That is what lets threads look nodes up
//! ahead of time and still get the graph that one thread would.

use std::hint::select_unpredictable;

use super::hash_cons::{HashCons, Key, TableSlot};
use super::union_find::UnionFind;
use super::uses::Uses;
use super::watches::Watches;
use super::{Array, ClassId, HeadId, NodeId, Places, Side, Stamp, fold_operands, path_to_operand};
use crate::ablation::Technique;
use crate::hash::HashSet;

/// A graph with more nodes than this is large.
const LARGE: usize = 1 << 17;

/// An e-node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// What it is.
    pub head: HeadId,
    /// Its operands, or the pair nodes that hold them.
    pub children: [ClassId; 2],
    /// Its class, as of the last snapshot or its creation.
    pub(super) class: ClassId,
}

impl Node {
    #[inline]
    pub(super) fn is_live(&self) -> bool {
        self.head != HeadId::DEAD
    }
}

/// What happened since the last snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    pub(super) first_node: NodeId,
    pub(super) first_class: ClassId,
    /// Older nodes whose children or places changed, that died, or that were woken.
    pub(super) nodes: Array<NodeId>,
    /// Older classes that lost a union.
    pub(super) losers: Array<ClassId>,
}

impl Changes {
    pub(super) fn start_at(&mut self, first_node: usize, first_class: usize) {
        (self.first_node, self.first_class) = (NodeId::at(first_node), ClassId::at(first_class));
        self.nodes.clear();
        self.losers.clear();
    }
}

/// What rebuilds have done since an analysis last asked.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// The classes that lost a union.
    pub losers: Array<ClassId>,
    /// The nodes whose children changed.
    pub repaired: Array<NodeId>,
}

/// How the values of a class stand in the program. It guides which terms an analysis offers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// How many loops it must be computed in.
    pub loop_depth: u8,
    /// How often it is used. It is 255 for more, and for a value that an op with effects needs.
    pub uses: u8,
    /// Whether all those uses are by integer additions and subtractions.
    pub is_only_summed: bool,
}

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

/// An e-graph.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(super) nodes: Array<Node>,
    /// For each node, the position in the program of its op or of its rule's root.
    pub(super) origins: Array<u32>,
    /// The stamps of the nodes that a snapshot has shown.
    pub(super) stamps: Array<Stamp>,
    pub(super) classes: UnionFind,
    pub(super) table: HashCons,
    pub(super) uses: Uses,
    pub(super) watches: Watches,
    pub(super) pending: Array<[ClassId; 2]>,
    pub(super) changes: Changes,
    pub(super) journal: Option<Journal>,
    pub(super) pairs: Pairs,
    /// Where each node may be used, unless everywhere.
    pub(super) places: Option<Box<Places>>,
    /// If snapshots prune: which classes hold a constant.
    pub(super) constant_classes: Option<Vec<bool>>,
    /// Which nodes an analysis has hidden from patterns. It may be shorter than `nodes`.
    pub(super) hidden_by_analysis: Vec<bool>,
    /// For each class that a program gave, how it stands there. It is empty for other graphs.
    pub usages: Vec<Usage>,
    pub(super) live_nodes: usize,
    pub(super) hidden_nodes: usize,
    /// The classes that stand for a value, and those of hidden nodes.
    pub(super) live_classes: usize,
    /// Counts every new node, union and new place.
    pub(super) version: u64,
    requested_unions: usize,
    /// How many nodes were swept for the sake of few unions, since the uses were last linked.
    pub(super) wasted_sweeps: usize,
    /// The nodes and classes whose ids must not change.
    pub(super) pinned: Option<(usize, usize)>,
}

/// One operand of a node with `count` of them. `pair` gives the children in a pair's class.
#[inline]
pub(super) fn operand(
    children: [ClassId; 2],
    index: usize,
    count: usize,
    pair: impl Fn(ClassId) -> [ClassId; 2],
) -> ClassId {
    if count <= 2 {
        return children[index];
    }
    let mut path = path_to_operand(index, count);
    let first = path.next().map_or(ClassId::NONE, |side| children[side as usize]);
    path.fold(first, |class, side| pair(class)[side as usize])
}

impl Default for Graph {
    fn default() -> Self {
        let mut classes = UnionFind::default();
        classes.add();
        let mut table = HashCons::default();
        table.restart(&[], 1);
        Self {
            nodes: Array::default(),
            origins: Array::default(),
            stamps: Array::default(),
            classes,
            table,
            uses: Uses::default(),
            watches: Watches::default(),
            pending: Array::default(),
            changes: Changes::default(),
            journal: None,
            pairs: Pairs::default(),
            places: None,
            constant_classes: None,
            hidden_by_analysis: Vec::new(),
            usages: Vec::new(),
            live_nodes: 0,
            hidden_nodes: 0,
            live_classes: 0,
            version: 0,
            requested_unions: 0,
            wasted_sweeps: 0,
            pinned: None,
        }
    }
}

impl Graph {
    /// The most nodes that a graph can hold, dead and hidden ones included.
    pub const CAPACITY: usize = 100_000_000;

    /// The most that one more node adds to [`memory`](Self::memory).
    pub const MAX_BYTES_PER_NODE: usize = 144;

    /// Empties the graph, and keeps its memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.origins.clear();
        self.stamps.clear();
        self.classes.clear();
        self.classes.add();
        self.table.restart(&[], 1);
        self.uses.clear();
        self.watches.clear();
        self.pending.clear();
        self.changes.start_at(0, 0);
        self.pairs.clear();
        self.hidden_by_analysis.clear();
        self.usages.clear();
        (self.journal, self.places, self.pinned) = (None, None, None);
        (self.live_nodes, self.hidden_nodes, self.live_classes) = (0, 0, 0);
        (self.version, self.wasted_sweeps) = (0, 0);
    }

    /// Makes room for more nodes.
    pub fn reserve(&mut self, nodes: usize) {
        self.nodes.reserve(nodes);
        self.origins.reserve(nodes);
        self.table.reserve(&self.nodes, nodes);
    }

    /// How many e-nodes there are. It may be too high until the next rebuild.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.live_nodes - self.hidden_nodes
    }

    /// How many e-classes there are. It may be too high until the next rebuild.
    pub fn class_count(&self) -> usize {
        self.live_classes - self.hidden_nodes
    }

    /// One more than the highest node id.
    #[inline]
    pub fn node_bound(&self) -> usize {
        self.nodes.len()
    }

    /// One more than the highest class id.
    pub fn class_bound(&self) -> usize {
        self.classes.len()
    }

    /// A number that grows whenever the graph learns something. Unions count once rebuilt.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// A number that grows with each insertion that adds a node or asks for a union.
    pub fn effort(&self) -> usize {
        self.nodes.len() + self.requested_unions
    }

    /// How many unions wait for the next rebuild.
    #[inline]
    pub fn pending_unions(&self) -> usize {
        self.pending.len()
    }

    /// The unions that wait for the next rebuild.
    pub fn pending(&self) -> &[[ClassId; 2]] {
        &self.pending
    }

    /// The canonical id of a class, as of the last rebuild.
    #[inline]
    pub fn find(&self, class: ClassId) -> ClassId {
        self.classes.find(class)
    }

    /// An id of the same class that is nearly always the canonical one. It takes no branch, so it
    /// is cheaper than [`find`](Self::find) where stale ids are common and follow no pattern.
    #[inline(always)]
    pub fn likely_find(&self, class: ClassId) -> ClassId {
        self.classes.parent(class)
    }

    /// The node with this id, unless it was found to repeat another.
    #[inline]
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        Some(&self.nodes[id.index()]).filter(|node| node.is_live())
    }

    /// The live nodes, oldest first.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> + Clone {
        let all = self.nodes.iter().enumerate();
        all.filter(|(_, node)| node.is_live()).map(|(id, node)| (NodeId(id as u32), node))
    }

    /// The canonical class of a node, live or dead.
    #[inline]
    pub fn class_of(&self, node: NodeId) -> ClassId {
        self.find(self.nodes[node.index()].class)
    }

    /// The position in the program of a node's op, or of the root of the rule that made it.
    #[inline]
    pub fn origin(&self, node: NodeId) -> u32 {
        self.origins[node.index()]
    }

    /// The node with this head and these canonical children.
    #[inline(always)]
    pub fn lookup(&self, head: HeadId, children: [ClassId; 2]) -> Option<NodeId> {
        self.table.find(&self.nodes, (head, children)).1
    }

    /// Starts to fetch the memory that a lookup will need. The key need not be valid.
    #[inline]
    pub fn prefetch(&self, key: Key) {
        self.table.prefetch(key);
    }

    /// Whether the graph has outgrown the caches that are near a core.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.nodes.len() > LARGE && Technique::OverlappedLookups.is_on()
    }

    /// Whether it is large, or so near that one search often makes it so.
    pub fn may_grow_large(&self) -> bool {
        self.nodes.len() > LARGE / 4 && Technique::OverlappedLookups.is_on()
    }

    /// Finds or adds a node. A new one joins the class `into`, or gets a class of its own if that is
    /// [`ClassId::NONE`]. Returns the node and its canonical class.
    #[inline(always)]
    pub fn add(
        &mut self,
        head: HeadId,
        children: [ClassId; 2],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        let (node, class) = self.add_loosely(head, children, into, origin);
        (node, self.find(class))
    }

    /// Like [`add`](Self::add), but the class need not be canonical. That spares a right-hand side a
    /// wait for memory between one of its nodes and the next.
    #[inline(always)]
    pub fn add_loosely(
        &mut self,
        head: HeadId,
        mut children: [ClassId; 2],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        if !self.classes.are_roots(children) {
            children = [self.find(children[0]), self.find(children[1])];
        }
        let (slot, found) = self.table.find(&self.nodes, (head, children));
        let Some(id) = found else { return self.add_new(slot, head, children, into, origin) };
        let class = self.nodes[id.index()].class;
        if select_unpredictable(into == ClassId::NONE, class, into) != class {
            self.union(into, class);
        }
        (id, class)
    }

    #[inline(always)]
    fn add_new(
        &mut self,
        slot: TableSlot,
        head: HeadId,
        children: [ClassId; 2],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        let id = NodeId(self.nodes.len() as u32);
        let class = if into == ClassId::NONE { self.add_class() } else { self.find(into) };
        self.nodes.push(Node { head, children, class });
        self.origins.push(origin);
        self.live_nodes += 1;
        self.version += 1;
        if head.is_hidden() {
            self.note_hidden(head, children, class);
        }
        self.table.insert(slot, id, &self.nodes, self.live_nodes);
        (id, class)
    }

    #[inline]
    fn note_hidden(&mut self, head: HeadId, children: [ClassId; 2], class: ClassId) {
        self.hidden_nodes += 1;
        if head == HeadId::PAIR {
            self.pairs.insert(class, children);
        }
    }

    /// Like [`add`](Self::add), for an op with any number of operands.
    pub fn add_op(
        &mut self,
        head: HeadId,
        operands: &[ClassId],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        let mut pair = |children| self.add(HeadId::PAIR, children, ClassId::NONE, origin).1;
        let children = fold_operands(operands, ClassId::NONE, &mut pair);
        self.add(head, children, into, origin)
    }

    /// Adds a node that equals no other.
    pub fn add_leaf(&mut self, head: HeadId, into: ClassId, origin: u32) -> (NodeId, ClassId) {
        self.table.add_class();
        let identity = self.classes.add();
        self.add(head, [identity, ClassId::NONE], into, origin)
    }

    /// A class without nodes, which must get one before the next snapshot.
    #[inline]
    pub fn add_class(&mut self) -> ClassId {
        self.live_classes += 1;
        self.table.add_class();
        self.classes.add()
    }

    /// Has the next rebuild unite two classes.
    #[inline]
    pub fn union(&mut self, a: ClassId, b: ClassId) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.pending.push([a, b]);
            self.requested_unions += 1;
        }
    }

    /// The canonical operands of a node with these children and `count` operands.
    pub fn operands(&self, children: [ClassId; 2], count: usize) -> impl Iterator<Item = ClassId> {
        let pair = |class| self.pairs.children(class);
        (0..count).map(move |index| self.find(operand(children, index, count, pair)))
    }

    /// The live nodes that have a canonical class as a child, once for each side that it is on.
    /// It needs a call of [`link_uses`](Self::link_uses) since the last new node.
    pub fn users(&self, class: ClassId) -> impl Iterator<Item = (NodeId, Side, &Node)> {
        debug_assert_eq!(self.uses.linked(), self.nodes.len());
        self.uses.of(class).filter_map(|(id, side)| Some((id, side, self.node(id)?)))
    }

    /// Brings the lists of users up to date.
    pub fn link_uses(&mut self) {
        self.uses.link(&self.nodes, &self.classes);
        self.wasted_sweeps = 0;
    }

    /// What rebuilds have done since the last call. The first call starts the journal.
    pub fn take_journal(&mut self) -> Journal {
        self.journal.replace(Journal::default()).unwrap_or_default()
    }

    /// The nodes that are new or changed since the last snapshot, some of them more than once.
    pub(super) fn changed_nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        let new = self.changes.first_node.0..self.nodes.len() as u32;
        self.changes.nodes.iter().copied().chain(new.map(NodeId))
    }

    #[inline]
    pub(super) fn note_change(&mut self, node: NodeId) {
        if node < self.changes.first_node {
            self.changes.nodes.push(node);
        }
    }

    /// About how many bytes the graph and a snapshot of it take.
    pub fn memory(&self) -> usize {
        let per_node = if self.places.is_some() { 116 } else { 84 };
        self.nodes.len() * per_node + self.classes.len() * 28
    }

    /// Panics unless the graph is rebuilt and its invariants hold.
    pub fn check(&self) {
        assert!(self.pending.is_empty(), "unions are pending");
        let mut classes = HashSet::default();
        for (id, node) in self.nodes() {
            assert!(node.children.iter().all(|&child| self.classes.is_root(child)), "stale child");
            assert_eq!(self.lookup(node.head, node.children), Some(id), "a node is not unique");
            classes.insert(self.class_of(id));
        }
        assert_eq!(self.nodes().count(), self.live_nodes, "wrong node count");
        assert_eq!(classes.len(), self.live_classes, "wrong class count");
    }
}
