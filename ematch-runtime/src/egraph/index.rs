//! The snapshot that a search reads: the nodes of each class side by side, in order of kind and
//! then of age.
//!
//! When much has changed, a snapshot is sorted anew. When little has, only the classes that changed
//! are written again, at the end of the array, and their old entries become garbage.

use std::hint::select_unpredictable;
use std::mem::{replace, take};
use std::ops::Range;

use super::groups::{ClassSummary, Groups, child_bit};
use super::join::{Joins, SMALL_GROUP};
use super::memory::prefetch;
use super::order::Sorter;
use super::{Array, ClassId, Graph, HeadId, Kind, NodeId, Side, Stamp, nth_operand};
use super::{HeadTable, flags};
use crate::ablation::Technique;

/// Changes are few when there is less than one for this many nodes.
const NODES_PER_CHANGE: usize = 8;
/// Stamps stop here, and nodes with this stamp always count as new.
const LAST_STAMP: Stamp = (1 << 24) - 1;

/// A node as a snapshot shows it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub(crate) head: HeadId,
    pub(crate) children: [ClassId; 2],
    pub(crate) class: ClassId,
    pub(crate) node: NodeId,
    /// The stamp, above the kind.
    stamp_and_kind: u32,
}

impl Entry {
    pub(super) const BLANK: Self = Self {
        head: HeadId::DEAD,
        children: [ClassId::NONE; 2],
        class: ClassId::NONE,
        node: NodeId(0),
        stamp_and_kind: 0,
    };

    #[inline(always)]
    fn new(graph: &Graph, id: NodeId, kind: Kind) -> Self {
        let node = &graph.nodes[id.index()];
        let stamp_and_kind = graph.stamps[id.index()] << 8 | u32::from(kind.0);
        Self {
            head: node.head,
            children: node.children,
            class: node.class,
            node: id,
            stamp_and_kind,
        }
    }

    /// The node's kind.
    #[inline]
    pub fn kind(&self) -> Kind {
        Kind(self.stamp_and_kind as u8)
    }

    /// The first snapshot that showed the node as it is.
    #[inline]
    pub fn stamp(&self) -> Stamp {
        self.stamp_and_kind >> 8
    }

    /// The node's class.
    #[inline]
    pub fn class(&self) -> ClassId {
        self.class
    }

    /// The node's first child.
    #[inline]
    pub fn left(&self) -> ClassId {
        self.children[Side::Left as usize]
    }

    /// The node's second child.
    #[inline]
    pub fn right(&self) -> ClassId {
        self.children[Side::Right as usize]
    }
}

/// Which nodes a snapshot shows differently from the one before.
#[derive(Debug)]
pub enum Changed {
    /// Too many to list.
    Many,
    /// These.
    Few(Vec<NodeId>),
}

/// A snapshot of a rebuilt graph.
#[derive(Debug, Default)]
pub struct Index {
    /// At least [`SMALL_GROUP`] stale or blank entries follow the written ones, so that
    /// [`narrow`](Groups::narrow) can always read that many.
    entries: Array<Entry>,
    /// How many entries belong to the snapshot, garbage included.
    written: usize,
    summaries: Array<ClassSummary>,
    /// From the first position of each class on: where its nodes of each bit start, and then where
    /// the last of them end. A class with as many bits as nodes shares that last bound with the next
    /// class, which starts at the same position. The elements in between and at the end are stale.
    bounds: Array<u32>,
    /// A copy of the node in each class that holds a pair node.
    pairs: Array<Entry>,
    /// The origin of each node, for searches that run while another thread changes the graph.
    /// It may be longer than the graph.
    origins: Array<u32>,
    sorter: Sorter,
    counter: flags::Counter,
    /// The bits of the kinds of all nodes, and perhaps of some that have died.
    all_kinds: u64,
    has_garbage: bool,
    stamp: Stamp,
    pub(super) joins: Joins,
}

impl Index {
    /// Forgets the graph, and keeps the memory for the next one.
    pub fn reset(&mut self) {
        self.stamp = 0;
    }

    /// The stamp of the nodes that this snapshot is the first to show.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// The stamp that nodes which change after this snapshot will have.
    pub fn next_stamp(&self) -> Stamp {
        LAST_STAMP.min(self.stamp + 1)
    }

    /// Takes the next snapshot of a rebuilt graph. May compact the ids that are not pinned.
    pub fn update(&mut self, graph: &mut Graph, heads: &HeadTable) -> Changed {
        debug_assert!(graph.pending.is_empty(), "a snapshot needs a rebuilt graph");
        graph.wake_changed();
        let first = self.stamp == 0;
        self.stamp = self.next_stamp();
        if first {
            graph.stamps.clear();
        }
        graph.stamps.resize(graph.nodes.len(), self.stamp);
        for node in &graph.changes.nodes {
            graph.stamps[node.index()] = self.stamp;
        }
        let changes = &graph.changes;
        let count = graph.nodes.len() - changes.first_node.index() + changes.nodes.len();
        let few = (count + changes.losers.len()) * NODES_PER_CHANGE < graph.live_nodes;
        let changed = if few && !first && Technique::IncrementalIndex.is_on() {
            graph.follow_constants(heads);
            Changed::Few(self.patch(graph, heads))
        } else {
            self.stamp_moved_nodes(graph);
            graph.compact();
            graph.find_constants(heads);
            Changed::Many
        };
        if matches!(changed, Changed::Many) || self.written > 4 * graph.live_nodes {
            self.sort_anew(graph, heads);
        }
        let known =
            if let Changed::Few(_) = changed { graph.changes.first_node.index() } else { 0 };
        self.origins.room(graph.origins.len(), 0)[known..].copy_from_slice(&graph.origins[known..]);
        graph.changes.start_at(graph.nodes.len(), graph.classes.len());
        self.joins.clear();
        changed
    }

    /// Gives each node its canonical class, and a new stamp if that is another.
    #[inline(never)]
    fn stamp_moved_nodes(&self, graph: &mut Graph) {
        graph.classes.flatten();
        for (node, stamp) in graph.nodes.iter_mut().zip(graph.stamps.iter_mut()) {
            let class = graph.classes.parent(node.class);
            *stamp =
                select_unpredictable(class == replace(&mut node.class, class), *stamp, self.stamp);
        }
    }

    fn sort_anew(&mut self, graph: &Graph, heads: &HeadTable) {
        let mut sorter = take(&mut self.sorter);
        let (starts, nodes) = sorter.sort(graph, heads);
        self.summaries.resize(starts.len(), ClassSummary::default());
        let bounds = self.bounds.room(nodes.len() + 1, 0);
        for (summary, &first) in self.summaries.iter_mut().zip(starts) {
            *summary = ClassSummary::starting_at(first, bounds);
        }
        (self.all_kinds, self.has_garbage) = (0, false);
        self.write(0, nodes, graph, heads);
        self.sorter = sorter;
    }

    /// Writes again the classes that gained, lost or changed a node. Returns the changed nodes.
    #[inline(never)]
    fn patch(&mut self, graph: &mut Graph, heads: &HeadTable) -> Vec<NodeId> {
        self.summaries.resize(graph.classes.len(), ClassSummary::default());
        let changes = &graph.changes;
        let mut classes: Vec<ClassId> =
            graph.changed_nodes().map(|id| graph.class_of(id)).collect();
        classes.extend(changes.losers.iter().map(|&it| graph.find(it)));
        classes.sort_unstable();
        classes.dedup();

        let mut arrivals: Vec<NodeId> =
            (changes.first_node.0..graph.nodes.len() as u32).map(NodeId).collect();
        for loser in &changes.losers {
            arrivals.extend(self.members(*loser).iter().map(|entry| entry.node));
            self.summaries[loser.index()] = ClassSummary::default();
        }
        arrivals.retain(|id| graph.nodes[id.index()].is_live());
        for id in &arrivals {
            graph.nodes[id.index()].class = graph.class_of(*id);
            graph.stamps[id.index()] = self.stamp;
        }
        arrivals.sort_unstable_by_key(|id| (graph.nodes[id.index()].class, *id));

        let mut arrivals = arrivals.into_iter().peekable();
        let (first_rewritten, mut nodes) = (self.written, Vec::new());
        let with_kind = |id| (id, graph.shown_kind(id, heads));
        for class in classes {
            let start = nodes.len();
            let old = self.members(class).iter().map(|entry| entry.node);
            nodes.extend(old.filter(|id| graph.nodes[id.index()].is_live()).map(with_kind));
            while let Some(id) = arrivals.next_if(|id| graph.nodes[id.index()].class == class) {
                nodes.push(with_kind(id));
            }
            nodes[start..].sort_by_key(|&(id, kind)| (kind.bit(), id));
            let bounds = self.bounds.room(first_rewritten + nodes.len() + 1, 0);
            self.summaries[class.index()] =
                ClassSummary::starting_at((first_rewritten + start) as u32, bounds);
            self.has_garbage = true;
        }
        self.write(first_rewritten, &nodes, graph, heads);
        let rewritten = self.entries[first_rewritten..self.written].iter();
        rewritten.filter(|it| it.stamp() == self.stamp).map(|it| it.node).collect()
    }

    /// Fills the positions from `start` on with some nodes. Those of one class must come in order,
    /// and its summary must be [empty](ClassSummary::starting_at).
    #[inline(never)]
    fn write(&mut self, start: usize, nodes: &[(NodeId, Kind)], graph: &Graph, heads: &HeadTable) {
        self.written = start + nodes.len();
        let entries = self.entries.room(self.written + SMALL_GROUP, Entry::BLANK);
        let bounds = &mut self.bounds[..];
        let (summaries, counter, mut all_kinds) =
            (&mut self.summaries[..], self.counter, self.all_kinds);
        for &(id, kind) in nodes {
            let entry = Entry::new(graph, id, kind);
            let summary = &mut summaries[entry.class.index()];
            let [left, right] = entry.children.map(|child| 1 << child_bit(kind, child));
            entries[(summary.first + summary.size) as usize] = entry;
            *summary = ClassSummary {
                kinds: summary.kinds | kind.bit(),
                children: summary.children | left | right,
                first: summary.first,
                size: summary.size + 1,
                newest: summary.newest.max(entry.stamp()),
                ty: heads[entry.head].ty,
            };
            let end_of_group = summary.first as usize + counter.count(summary.kinds);
            bounds[end_of_group] = summary.first + summary.size;
            all_kinds |= kind.bit();
        }
        self.all_kinds = all_kinds;
        if all_kinds & Kind::PAIR.bit() != 0 {
            self.pairs.resize(self.summaries.len(), Entry::BLANK);
            let pairs =
                self.entries[start..self.written].iter().filter(|entry| entry.head == HeadId::PAIR);
            pairs.for_each(|pair| self.pairs[pair.class.index()] = *pair);
        }
    }

    /// The bits of the kinds that the snapshot may hold.
    pub fn all_kinds(&self) -> u64 {
        self.all_kinds
    }

    /// All nodes, class by class.
    pub fn all(&self) -> std::borrow::Cow<'_, [Entry]> {
        if !self.has_garbage {
            return self.entries[..self.written].into();
        }
        self.all_positions().map(|position| self.entries[position]).collect()
    }

    /// Where all nodes stand, in order of class.
    pub fn all_positions(&self) -> impl Iterator<Item = usize> {
        self.classes().flat_map(|class| self.positions(class))
    }

    /// All class ids. Those that have lost a union have no nodes.
    pub(super) fn classes(&self) -> impl Iterator<Item = ClassId> {
        (0..self.summaries.len()).map(ClassId::at)
    }

    /// Where the nodes of a class stand.
    #[inline]
    pub fn positions(&self, class: ClassId) -> Range<usize> {
        let ClassSummary { first, size, .. } = self.summaries[class.index()];
        first as usize..(first + size) as usize
    }

    /// Where a node stands, given its entry or a copy of that.
    #[inline]
    pub fn position(&self, entry: &Entry) -> usize {
        let bytes = std::ptr::from_ref(entry).addr().wrapping_sub(self.entries.as_ptr().addr());
        Some(bytes / size_of::<Entry>())
            .filter(|&position| position < self.written)
            .unwrap_or_else(|| self.position_of_copy(entry))
    }

    fn position_of_copy(&self, entry: &Entry) -> usize {
        let rank = |entry: &Entry| (entry.kind().bit(), entry.node);
        let before = self.members(entry.class).partition_point(|it| rank(it) < rank(entry));
        self.positions(entry.class).start + before
    }

    /// The node that stands at a position.
    pub fn at(&self, position: usize) -> &Entry {
        &self.entries[position]
    }

    /// The position in the program of a node's op, or of the root of the rule that made it.
    #[inline]
    pub fn origin(&self, entry: &Entry) -> u32 {
        self.origins[entry.node.index()]
    }

    /// Starts to fetch the memory that [`origin`](Self::origin) will need.
    #[inline]
    pub fn prefetch_origin(&self, entry: &Entry) {
        prefetch(&self.origins, entry.node.index());
    }

    /// One operand of a node with `count` of them.
    pub fn operand(&self, entry: &Entry, index: usize, count: usize) -> ClassId {
        nth_operand(entry.children, index, count, |pair| self.pair(pair).children)
    }

    /// The class that some children lead to, through pair nodes. Where an op has no such pair node,
    /// it is any class.
    #[inline(always)]
    pub(super) fn class_under(&self, entry: &Entry, sides: &[Side]) -> ClassId {
        sides[1..].iter().fold(entry.children[sides[0] as usize], |above, &side| {
            self.pairs.get(above.index()).map_or(above, |pair| pair.children[side as usize])
        })
    }

    /// A live node as this snapshot shows it, until the graph changes again.
    pub fn entry(graph: &Graph, heads: &HeadTable, node: NodeId) -> Entry {
        Entry::new(graph, node, graph.shown_kind(node, heads))
    }

    /// The nodes of a class.
    #[inline]
    pub fn members(&self, class: ClassId) -> &[Entry] {
        &self.entries[self.positions(class)]
    }

    /// The only node of a class that holds a pair node.
    #[inline]
    pub fn pair(&self, class: ClassId) -> &Entry {
        &self.pairs[class.index()]
    }

    /// What the inner loops of a search read.
    #[inline]
    pub fn groups(&self) -> Groups<'_> {
        let Self { entries, summaries, bounds, counter, .. } = self;
        Groups { entries, summaries, bounds, counter: *counter }
    }
}
