//! The steps by which a plan finds its matches. With those in `changes`, they are the instruction set
//! of generated code.
//!
//! The cheap test that usually fails is inlined and the rest is a call, which keeps a set of
//! hundreds of rules quick to compile.

use super::state::{RECENT_TABLES, RecentTable};
use super::{BANNED, Pass, Search};
use crate::ablation::Technique;
use crate::egraph::{ClassId, Entry, JoinKey, Kind, SMALL_GROUP, Stamp};
use crate::engine::Head;

/// A loop over so many nodes first skips the old ones.
pub(super) const LONG_SCAN: usize = 64;

/// An interned type or attribute, a class, or the position of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub(super) u32);

impl From<ClassId> for Id {
    /// A class as the argument of a native.
    #[inline]
    fn from(class: ClassId) -> Self {
        Self(class.0)
    }
}

impl<'a> Search<'a> {
    /// Stands for the latest stamp in classes that are not known yet.
    pub const OPEN: Stamp = BANNED - 1;

    /// Whether a node has a shape.
    #[inline]
    pub fn has_shape(&self, node: &Entry, shape: usize) -> bool {
        self.rows.has_shape(node.head, shape)
    }

    /// Whether a node is the result with this number of an op that has several.
    pub fn is_result(&self, node: &Entry, index: usize) -> bool {
        matches!(self.heads().get(node.head), Head::Projection(it, _) if *it == index)
    }

    /// A node as the argument of a native or a rewriter.
    #[inline]
    pub fn node(&self, node: &Entry) -> Id {
        Id(self.index.position(node) as u32)
    }

    /// What a slot of a node's head holds.
    #[inline]
    pub fn slot(&self, node: &Entry, slot: usize) -> Id {
        self.rows.slot(node.head, slot)
    }

    /// The constant with this number.
    #[inline]
    pub fn constant(&self, constant: usize) -> Id {
        self.inputs.rows.constants[constant]
    }

    /// The type of a class.
    #[inline]
    pub fn type_of(&self, class: ClassId) -> Id {
        Id(self.groups.type_of(class).0)
    }

    /// The bits of the kinds of a class's nodes.
    #[inline]
    pub fn kinds(&self, class: ClassId) -> u64 {
        self.groups.kinds(class)
    }

    /// The latest stamp of a class's nodes.
    #[inline]
    pub fn newest(&self, class: ClassId) -> Stamp {
        self.groups.newest(class)
    }

    /// Whether a class may hold a node of some kind that has these operands. It spares most probes
    /// that would find nothing.
    #[inline]
    pub fn may_have_operands(&self, class: ClassId, kind: Kind, wanted: [ClassId; 2]) -> bool {
        self.groups.may_have_operands(class, kind, wanted)
    }

    /// The pair node in a class, which must be a child of a node that has passed a test of its shape.
    #[inline]
    pub fn pair(&self, class: ClassId) -> &'a Entry {
        self.index.pair(class)
    }

    /// The nodes for a loop to visit. `newest` is the latest stamp that the other nodes of its matches
    /// can have.
    #[inline(never)]
    pub fn members(&mut self, id: usize, class: ClassId, kind: Kind, newest: Stamp) -> &'a [Entry] {
        if !self.may_be_new(id, class, newest) {
            return &[];
        }
        let group = self.groups.members_of_kind(class, kind);
        if group.len() >= LONG_SCAN { self.long_scan(id, group, newest) } else { self.visit(group) }
    }

    /// Skips old nodes of a group, unless another node can make their matches new.
    #[inline(never)]
    fn long_scan(&mut self, id: usize, group: &'a [Entry], newest: Stamp) -> &'a [Entry] {
        let since = self.agenda.earliest_of_loop(id);
        if newest >= since {
            return self.visit(group);
        }
        let nodes = self.visit(self.index.candidates_since(group, since));
        nodes.iter().position(|it| it.stamp() >= since).map_or(&[], |first| &nodes[first..])
    }

    /// Whether the loop with this id may find a new match in a class.
    #[inline(always)]
    fn may_be_new(&self, id: usize, class: ClassId, newest: Stamp) -> bool {
        self.agenda.may_be_new_in(id, newest.max(self.groups.newest(class)))
    }

    /// Like [`members`](Self::members), for a loop that a join key narrows.
    #[inline(never)]
    pub fn probe(
        &mut self,
        loop_and_key: (usize, usize),
        class: ClassId,
        wanted: [ClassId; 2],
        newest: Stamp,
    ) -> &'a [Entry] {
        self.probe_recent(loop_and_key, class, wanted, newest).unwrap_or_else(
            #[inline(always)]
            || self.probe_anew(loop_and_key, class, wanted, newest),
        )
    }

    /// The same for a probe by both children. Few rules have one, and it closes a cycle, so it runs
    /// for each partial match of a join.
    #[inline(always)]
    pub fn probe_inline(
        &mut self,
        loop_and_key: (usize, usize),
        class: ClassId,
        wanted: [ClassId; 2],
        newest: Stamp,
    ) -> &'a [Entry] {
        self.probe_recent(loop_and_key, class, wanted, newest)
            .unwrap_or_else(|| self.probe(loop_and_key, class, wanted, newest))
    }

    /// The same for the rarer probes: one of the whole graph, whose class is [`ClassId::NONE`], and one
    /// with a `second` key and classes that narrow what the first finds.
    #[inline(never)]
    pub fn probe_widely(
        &mut self,
        (id, key): (usize, usize),
        class: ClassId,
        wanted: [ClassId; 2],
        second: Option<(usize, [ClassId; 2])>,
        newest: Stamp,
    ) -> &'a [Entry] {
        if class != ClassId::NONE && !self.may_be_new(id, class, newest) {
            return &[];
        }
        let Some(found) = self.table(key, class) else {
            return self.probe((id, key), class, wanted, newest);
        };
        let run = self.run_in(id, found, wanted, newest);
        let narrowed = second.and_then(|(key, wanted)| {
            Some(self.index.table_of_run(run, &self.inputs.tables.keys[key])?.get(wanted))
        });
        self.visit(narrowed.unwrap_or(run))
    }

    /// Probes the table that was last used for a key, if that is of this class.
    #[inline(always)]
    fn probe_recent(
        &mut self,
        (id, key): (usize, usize),
        class: ClassId,
        wanted: [ClassId; 2],
        newest: Stamp,
    ) -> Option<&'a [Entry]> {
        let run = self.run_in(id, self.recent_table(key, class)?, wanted, newest);
        Some(self.visit(run))
    }

    /// The nodes that a table has for some classes, unless the loop can find no new match there.
    #[inline(always)]
    fn run_in(
        &self,
        id: usize,
        found: RecentTable<'a>,
        wanted: [ClassId; 2],
        newest: Stamp,
    ) -> &'a [Entry] {
        if self.agenda.may_be_new_in(id, newest.max(found.newest)) {
            found.table.get(wanted)
        } else {
            &[]
        }
    }

    #[inline(always)]
    fn probe_anew(
        &mut self,
        (id, key): (usize, usize),
        class: ClassId,
        wanted: [ClassId; 2],
        newest: Stamp,
    ) -> &'a [Entry] {
        if !self.may_be_new(id, class, newest) {
            return &[];
        }
        let JoinKey { kind, child, .. } = self.inputs.tables.keys[key];
        let group = self.groups.positions_of_kind(class, kind);
        let size = group.end - group.start;
        if size >= SMALL_GROUP {
            self.probe_large_group(key, self.groups.nodes_at(group), wanted)
        } else if let Some(side) = child.filter(|_| Technique::Joins.is_on()) {
            self.burn(size);
            self.groups.narrow(group, side, wanted[0])
        } else {
            self.visit(self.groups.nodes_at(group))
        }
    }

    #[inline(never)]
    fn probe_large_group(
        &mut self,
        key: usize,
        group: &'a [Entry],
        wanted: [ClassId; 2],
    ) -> &'a [Entry] {
        self.find_table(key, group[0].class)
            .map(|it| self.visit(it.table.get(wanted)))
            .unwrap_or_else(|| self.visit(group))
    }

    /// The table by a key of a class or of the whole graph, unless a scan is better.
    #[inline(always)]
    pub(super) fn table(&mut self, key: usize, class: ClassId) -> Option<RecentTable<'a>> {
        self.recent_table(key, class).or_else(|| self.find_table(key, class))
    }

    #[inline(always)]
    fn recent_table(&self, key: usize, class: ClassId) -> Option<RecentTable<'a>> {
        self.recent_tables[key % RECENT_TABLES]
            .filter(|it| (it.key, it.class) == (key as u32, class))
    }

    #[inline(never)]
    fn find_table(&mut self, number: usize, class: ClassId) -> Option<RecentTable<'a>> {
        let key = &self.inputs.tables.keys[number];
        let (table, newest) = if class == ClassId::NONE {
            self.index.global_table(key)
        } else {
            let group = self.groups.members_of_kind(class, key.kind);
            (self.index.join_table(group, key)?, self.groups.newest(class))
        };
        let found = RecentTable { key: number as u32, class, newest, table };
        Some(*self.recent_tables[number % RECENT_TABLES].insert(found))
    }

    /// Whether a planned rule has yet to see a match whose latest stamp is `newest`.
    #[inline]
    pub fn is_new(&self, planned: usize, newest: Stamp) -> bool {
        self.agenda.is_new_to(planned, newest)
    }

    /// A number that changes when a loop that needs only one match has found it.
    #[inline]
    pub fn witnesses(&self) -> usize {
        self.witnesses
    }

    /// Ends those loops, unless each match must be counted, placed or shown.
    #[inline]
    pub fn note_witness(&mut self) {
        self.witnesses += usize::from(!self.inputs.is_tracked);
    }

    /// Whether to apply a planned rule to a new match of these nodes.
    #[inline(always)]
    pub fn accept<'n>(&mut self, planned: usize, nodes: impl AsRef<[&'n Entry]>) -> bool {
        let accepts_all = (self.log.len() < self.batch) & !self.inputs.is_tracked;
        // The braces copy the nodes, so only the slow path needs them in memory.
        accepts_all || self.begin_planned(planned, { nodes }.as_ref())
    }

    /// The common case of a tracked search: the match is in the home scope, and is only counted.
    #[inline(never)]
    fn begin_planned(&mut self, planned: usize, nodes: &[&Entry]) -> bool {
        self.rule = self.inputs.tables.rules[planned].rule.index();
        if self.agenda.pass == Pass::CountNew {
            self.agenda.list_root(nodes[0], planned);
        }
        let is_away =
            || self.place.is_some() || nodes[1..].iter().any(|it| self.ready_of(it).is_none());
        if self.log.len() >= self.batch || (self.has_scopes && is_away()) {
            return self.begin_with_care(planned, nodes);
        }
        self.agenda.admit(self.rule, self.inputs.tables)
    }

    #[inline(never)]
    fn begin_with_care(&mut self, planned: usize, nodes: &[&Entry]) -> bool {
        let is_accepted = self.begin(self.rule, &nodes[1..], 0);
        if is_accepted && self.is_observed() {
            self.show(Some(planned), nodes);
        }
        is_accepted
    }
}
