//! Nodes and classes, and what can be asked about them.

use super::hash_cons::HashCons;
use super::pairs::Pairs;
use super::union_find::UnionFind;
use super::uses::Uses;
use super::watches::Watches;
use super::{
    Array, ClassId, HeadId, HeadTable, Key, NodeId, Places, Side, Stamp, flags, nth_operand,
};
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

    #[inline(always)]
    pub(super) fn has_key(&self, (head, [left, right]): Key) -> bool {
        // To compare the children as arrays is slower, since it packs them into one register first.
        self.head == head && self.children[0] == left && self.children[1] == right
    }
}

/// What happened since the last snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    pub(super) first_node: NodeId,
    pub(super) first_class: ClassId,
    /// Older nodes whose children or places changed, that died, or that were woken.
    pub(super) nodes: Array<NodeId>,
    /// The same for pair nodes, which are listed only here.
    pub(super) pairs: Array<NodeId>,
    /// Older classes that lost a union.
    pub(super) losers: Array<ClassId>,
}

impl Changes {
    pub(super) fn start_at(&mut self, first_node: usize, first_class: usize) {
        (self.first_node, self.first_class) = (NodeId::at(first_node), ClassId::at(first_class));
        self.nodes.clear();
        self.pairs.clear();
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
    pub(super) requested_unions: usize,
    /// How many nodes were swept for the sake of few unions, since the uses were last linked.
    pub(super) wasted_sweeps: usize,
    /// The nodes and classes whose ids must not change.
    pub(super) pinned: Option<(usize, usize)>,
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
    pub const MAX_BYTES_PER_NODE: usize = 152;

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

    /// Advances the version, for news that is kept outside the graph.
    pub fn note_news(&mut self) {
        self.version += 1;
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
    pub(super) fn likely_find(&self, class: ClassId) -> ClassId {
        self.classes.parent(class)
    }

    /// Like [`find`](Self::find), for where stale ids are common and follow no pattern.
    #[inline(always)]
    pub fn find_often_stale(&self, class: ClassId) -> ClassId {
        self.find(self.likely_find(class))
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

    /// Visits the live nodes from a position on, but for pair nodes.
    #[inline(always)]
    pub fn each_node_since(&self, mut first: usize, mut visit: impl FnMut(NodeId, &Node)) {
        while first < self.nodes.len() {
            let nodes = &self.nodes[first..self.nodes.len().min(first + flags::GROUP)];
            let wanted = flags::of(nodes, |node| node.is_live() & (node.head != HeadId::PAIR));
            flags::positions(wanted).for_each(|it| visit(NodeId((first + it) as u32), &nodes[it]));
            first += flags::GROUP;
        }
    }

    /// The canonical class of a node, live or dead.
    #[inline]
    pub fn class_of(&self, node: NodeId) -> ClassId {
        self.class_of_node(&self.nodes[node.index()])
    }

    /// The canonical class of a node that is at hand.
    #[inline]
    pub fn class_of_node(&self, node: &Node) -> ClassId {
        self.find_often_stale(node.class)
    }

    /// The position in the program of a node's op, or of the root of the rule that made it.
    #[inline]
    pub fn origin(&self, node: NodeId) -> u32 {
        self.origins[node.index()]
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

    /// The canonical operands of a node with these children and `count` operands.
    pub fn operands(&self, children: [ClassId; 2], count: usize) -> impl Iterator<Item = ClassId> {
        (0..count).map(move |index| self.operand(children, index, count))
    }

    /// One of those operands.
    #[inline(always)]
    pub fn operand(&self, children: [ClassId; 2], index: usize, count: usize) -> ClassId {
        self.find_often_stale(nth_operand(children, index, count, |it| self.pairs.children(it)))
    }

    /// The live nodes that have a canonical class as a child, once for each side that it is on.
    /// It needs a call of [`link_uses`](Self::link_uses) since the last new node.
    pub fn users(&self, class: ClassId) -> impl Iterator<Item = (NodeId, Side, &Node)> {
        debug_assert_eq!(self.uses.linked(), self.nodes.len());
        self.uses.of(class).filter_map(|(id, side)| Some((id, side, self.node(id)?)))
    }

    /// Shortens the list that [`users`](Self::users) reads. A class that absorbs many others is left
    /// with a dead user for each.
    pub fn drop_dead_users(&mut self, class: ClassId) {
        self.uses.drop_dead(class, &self.nodes);
    }

    /// Brings the lists of users up to date.
    pub fn link_uses(&mut self) {
        self.uses.link(&self.nodes, self.classes.len());
        self.wasted_sweeps = 0;
    }

    /// Gives what rebuilds have done since the last call. The first call starts the journal.
    pub fn take_journal(&mut self, taken: &mut Journal) {
        taken.losers.clear();
        taken.repaired.clear();
        std::mem::swap(self.journal.get_or_insert_default(), taken);
    }

    /// The nodes that are new or changed since the last snapshot, some of them more than once.
    pub(super) fn changed_nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.changes.nodes.iter().copied().chain(self.new_nodes())
    }

    /// Whether no match of ops with these bits of kinds can be new since the last snapshot. It errs
    /// towards `false`: a node that died counts, and so does any class that a rule's Rust watches.
    pub fn has_left_alone(&self, kinds: u64, heads: &HeadTable) -> bool {
        let is_other = |id| {
            self.node(id)
                .is_some_and(|it| it.head == HeadId::PAIR || heads[it.head].kind.bit() & kinds == 0)
        };
        self.changes.losers.is_empty()
            && self.watches.is_empty()
            && self.changed_nodes().all(is_other)
    }

    /// The nodes that were added since the last snapshot, dead ones included.
    pub(super) fn new_nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (self.changes.first_node.0..self.nodes.len() as u32).map(NodeId)
    }

    #[inline]
    pub(super) fn note_change(&mut self, node: NodeId) {
        if node < self.changes.first_node {
            match self.nodes[node.index()].head {
                HeadId::PAIR => self.changes.pairs.push(node),
                _ => self.changes.nodes.push(node),
            }
        }
    }

    /// About how many bytes the graph and a snapshot of it take.
    pub fn memory(&self) -> usize {
        let per_node = if self.places.is_some() { 116 } else { 84 };
        self.nodes.len() * per_node + self.classes.len() * 36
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
