//! The snapshot that a search reads: the nodes of each class side by side, in order of kind and
//! then of age. Pair nodes stand apart, in a table by class.
//!
//! When much has changed, a snapshot is sorted anew. When little has, it is
//! [patched](super::patching).

use std::cell::RefCell;
use std::hint::select_unpredictable;
use std::mem::{replace, take};
use std::ops::Range;

use super::groups::{ClassSummary, Groups};
use super::join::{Joins, SMALL_GROUP};
use super::memory::prefetch;
use super::order::{Sorted, Sorter};
use super::{Array, ClassId, Graph, HeadId, Kind, NodeId, Side, Stamp, nth_operand};
use super::{HeadTable, each_operand, flags};
use crate::ablation::Technique;
use crate::hash::HashMap;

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

    /// What the nodes of a class are ordered by.
    pub(super) fn rank(&self) -> (u64, NodeId) {
        (self.kind().bit(), self.node)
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

/// Of some nodes of one class, in order, those that have a kind or one with the same bit.
pub(super) fn of_kind(nodes: &[Entry], kind: Kind) -> &[Entry] {
    let from = &nodes[nodes.partition_point(|it| it.kind().bit() < kind.bit())..];
    &from[..from.partition_point(|it| it.kind().bit() == kind.bit())]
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
    pub(super) entries: Array<Entry>,
    /// How many entries belong to the snapshot, garbage included.
    pub(super) written: usize,
    pub(super) summaries: Array<ClassSummary>,
    /// From the first position of each class on: where its nodes of each bit start, and then where
    /// the last of them end. A class with as many bits as nodes shares that last bound with the next
    /// class, which starts at the same position. The elements in between and at the end are stale.
    pub(super) bounds: Array<u32>,
    /// The node of each class that holds a pair node. Those of ops' classes are blank, or beyond its end.
    pub(super) pairs: Array<Entry>,
    /// The origin of each node, for searches that run while another thread changes the graph.
    /// It may be longer than the graph.
    origins: Array<u32>,
    sorter: Sorter,
    counter: flags::Counter,
    /// The bits of the kinds of all nodes, and perhaps of some that have died.
    pub(super) all_kinds: u64,
    /// The bits of the kinds of the nodes that this snapshot may show otherwise than the last.
    pub(super) changed_kinds: u64,
    /// For the first position of each class that has room to grow, where that room ends.
    pub(super) reserved: HashMap<usize, usize>,
    /// For each class that this snapshot has patched in place, its new and changed nodes, in order.
    pub(super) arrivals: HashMap<ClassId, Vec<Entry>>,
    pub(super) has_garbage: bool,
    pub(super) stamp: Stamp,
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
        graph.note_ops_above_changed_pairs();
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
        self.arrivals.clear();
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
            self.joins.clear();
            self.changed_kinds = u64::MAX;
            Changed::Many
        };
        if matches!(changed, Changed::Many) || self.written > 4 * graph.live_nodes {
            self.sort_anew(graph, heads);
        }
        let known =
            if let Changed::Few(_) = changed { graph.changes.first_node.index() } else { 0 };
        self.origins.room(graph.origins.len(), 0)[known..].copy_from_slice(&graph.origins[known..]);
        graph.changes.start_at(graph.nodes.len(), graph.classes.len());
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
        let Sorted { starts, pairs, others: nodes } = sorter.sort(graph, heads);
        self.pairs.clear();
        self.write_pairs(pairs.iter().map(|&(id, _)| id), graph);
        self.summaries.resize(starts.len(), ClassSummary::default());
        let bounds = self.bounds.room(nodes.len() + 1, 0);
        for (summary, &first) in self.summaries.iter_mut().zip(starts) {
            *summary = ClassSummary::starting_at(first, bounds);
        }
        (self.all_kinds, self.has_garbage) = (0, false);
        self.reserved.clear();
        self.write(0, nodes, graph, heads);
        self.sorter = sorter;
    }

    /// Enters some pair nodes, whose classes must be canonical, into their table.
    pub(super) fn write_pairs(
        &mut self,
        pairs: impl ExactSizeIterator<Item = NodeId>,
        graph: &Graph,
    ) {
        if pairs.len() > 0 {
            let table = self.pairs.room(graph.classes.len(), Entry::BLANK);
            for pair in pairs.map(|id| Entry::new(graph, id, Kind::PAIR)) {
                table[pair.class.index()] = pair;
            }
        }
    }

    /// Fills the positions from `start` on with some nodes. Those of one class must come in order,
    /// and its summary must be [empty](ClassSummary::starting_at).
    #[inline(never)]
    pub(super) fn write(
        &mut self,
        start: usize,
        nodes: &[(NodeId, Kind)],
        graph: &Graph,
        heads: &HeadTable,
    ) {
        self.written = start + nodes.len();
        let entries = self.entries.room(self.written + SMALL_GROUP, Entry::BLANK);
        let (bounds, pairs) = (&mut self.bounds[..], &self.pairs[..]);
        let (summaries, counter, mut all_kinds) =
            (&mut self.summaries[..], self.counter, self.all_kinds);
        for &(id, kind) in nodes {
            let entry = Entry::new(graph, id, kind);
            let summary = &mut summaries[entry.class.index()];
            entries[(summary.first + summary.size) as usize] = entry;
            *summary = summary.with(&entry, &heads[entry.head], pairs);
            let end_of_group = summary.first as usize + counter.count(summary.kinds);
            bounds[end_of_group] = summary.first + summary.size;
            all_kinds |= kind.bit();
        }
        self.all_kinds = all_kinds;
    }

    /// The bits of the kinds that the snapshot may hold.
    pub fn all_kinds(&self) -> u64 {
        self.all_kinds
    }

    /// The bits of the kinds of the nodes that may have come, gone or changed since the last snapshot.
    pub fn changed_kinds(&self) -> u64 {
        self.changed_kinds
    }

    /// Some nodes of a group, among which are all with the stamp `since` or a later one. If `since` is this
    /// snapshot's stamp and the class was patched in place, they are exactly those.
    pub fn candidates_since<'g>(&'g self, group: &'g [Entry], since: Stamp) -> &'g [Entry] {
        let is_latest = (self.stamp..LAST_STAMP).contains(&since);
        if is_latest { self.arrivals_in(group).unwrap_or(group) } else { group }
    }

    /// About how many nodes of a group this snapshot is the first to show. They are mostly the
    /// youngest, so a binary search gives a fair estimate, although stamps are in no order.
    pub fn count_new(&self, group: &[Entry]) -> usize {
        let estimate = || group.len() - group.partition_point(|it| it.stamp() < self.stamp);
        self.arrivals_in(group).map_or_else(estimate, <[_]>::len)
    }

    /// The new nodes of a group, if its class was patched in place.
    fn arrivals_in(&self, group: &[Entry]) -> Option<&[Entry]> {
        let member = group.first()?;
        self.arrivals.get(&member.class).map(|all| of_kind(all, member.kind()))
    }

    /// All nodes but pair nodes, class by class.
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
        let before = self.members(entry.class).partition_point(|it| it.rank() < entry.rank());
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

    /// The pair nodes under a node, each before those under it.
    pub fn pairs_under(&self, entry: &Entry, heads: &HeadTable) -> Vec<&Entry> {
        let (found, count) = (RefCell::new(Vec::new()), heads[entry.head].operands);
        let pair = |class| {
            found.borrow_mut().push(self.pair(class));
            self.pair(class).children
        };
        each_operand(entry.children, count.max(2), &pair, &mut |_| {});
        found.into_inner()
    }

    /// The class that some children lead to, through pair nodes. Where an op has no such pair node,
    /// it is any class.
    #[inline(always)]
    pub(super) fn class_under(&self, entry: &Entry, sides: &[Side]) -> ClassId {
        let below = |above: ClassId, &side: &Side| {
            self.pairs.get(above.index()).map_or(above, |pair| pair.children[side as usize])
        };
        match sides {
            [only] => entry.children[*only as usize],
            [first, second] => below(entry.children[*first as usize], second),
            _ => sides[1..].iter().fold(entry.children[sides[0] as usize], below),
        }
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
