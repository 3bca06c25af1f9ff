//! The steps that a plan is made of: the instruction set of generated code.
//!
//! The cheap test that usually fails is inlined and the rest is a call, which keeps a set of
//! hundreds of rules quick to compile.

use super::state::RECENT_TABLES;
use super::{BANNED, LoggedStep, Search, Store};
use crate::egraph::{ClassId, Entry, HeadId, Kind, Stamp};
use crate::engine::Head;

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
    /// Stands for the stamp of a partial match that further loops may still make new.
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
        Id(self.index.type_of(class).0)
    }

    /// The result type of a head.
    pub fn type_of_head(&self, head: HeadId) -> Id {
        Id(self.heads().type_of(head).0)
    }

    /// The bits of the kinds of a class's nodes.
    #[inline]
    pub fn kinds(&self, class: ClassId) -> u64 {
        self.index.kinds(class)
    }

    /// The pair node in a class, which must be a child of a node that has passed a test of its shape.
    #[inline]
    pub fn pair(&self, class: ClassId) -> &'a Entry {
        self.index.pair(class)
    }

    /// The nodes for a loop to visit. `newest` is the latest stamp of the nodes around it.
    #[inline(never)]
    pub fn members(&mut self, id: usize, class: ClassId, kind: Kind, newest: Stamp) -> &'a [Entry] {
        if newest.max(self.index.newest(class)) < self.agenda.floor(id) {
            return &[];
        }
        let members = self.index.members_of_kind(class, kind);
        self.burn(members.len());
        members
    }

    /// Whether the first class has far more nodes of its kind than the second has of its own.
    #[inline]
    pub fn outnumbers(&self, groups: [(ClassId, Kind); 2]) -> bool {
        self.index.has_large_class() && self.index.outnumbers(groups)
    }

    /// Like [`members`](Self::members), for a loop that a join key narrows.
    #[inline(never)]
    pub fn probe(
        &mut self,
        (id, key): (usize, usize),
        class: ClassId,
        wanted: [ClassId; 2],
        newest: Stamp,
    ) -> &'a [Entry] {
        if newest.max(self.index.newest(class)) < self.agenda.floor(id) {
            return &[];
        }
        let members = match self.recent_tables[key % RECENT_TABLES] {
            Some((name, table)) if name == (key, class) => table.get(wanted),
            _ => {
                let join_key = &self.inputs.tables.keys[key];
                let group = self.index.members_of_kind(class, join_key.kind);
                self.index.join_table(group, join_key).map_or(group, |table| {
                    self.recent_tables[key % RECENT_TABLES] = Some(((key, class), table));
                    table.get(wanted)
                })
            }
        };
        self.burn(members.len());
        members
    }

    /// Whether a planned rule has yet to see a match whose latest stamp is `newest`.
    #[inline]
    pub fn is_new(&self, planned: usize, newest: Stamp) -> bool {
        newest >= self.agenda.since(planned)
    }

    /// Whether to apply a planned rule to a new match of these nodes.
    #[inline]
    pub fn accept(&mut self, planned: usize, nodes: &[&Entry]) -> bool {
        self.planned = planned;
        ((self.log.len() < self.batch) & !self.inputs.is_tracked) || self.begin_planned(nodes)
    }

    #[inline(never)]
    fn begin_planned(&mut self, nodes: &[&Entry]) -> bool {
        let is_accepted =
            self.begin(self.inputs.tables.rules[self.planned].rule.index(), &nodes[1..], 0);
        if is_accepted && self.is_observed() {
            self.show(Some(self.planned), nodes);
        }
        is_accepted
    }

    /// Adds a node to the class `into`, or to one of its own. The class that it returns is good
    /// for the rest of this right-hand side.
    #[inline(never)]
    pub fn add(&mut self, head: HeadId, left: ClassId, right: ClassId, into: ClassId) -> ClassId {
        if self.is_direct {
            self.add_now(head, left, right, into)
        } else {
            self.log(head, left, right, into)
        }
    }

    #[inline(never)]
    fn log(&mut self, head: HeadId, left: ClassId, right: ClassId, into: ClassId) -> ClassId {
        self.log.steps.push(self.step(head, [left, right], into));
        LoggedStep::result(self.log.steps.len() - 1)
    }

    #[inline(always)]
    fn step(&self, head: HeadId, children: [ClassId; 2], into: ClassId) -> LoggedStep {
        let rule = (self.inputs.first_rule + self.rule) as u32;
        LoggedStep { head, children, into, origin: self.origin, rule }
    }

    #[inline(never)]
    fn add_now(&mut self, head: HeadId, left: ClassId, right: ClassId, into: ClassId) -> ClassId {
        let step = self.step(head, [left, right], into);
        let Store::Exclusive(heads, _, applier) = &mut self.store else {
            unreachable!("only a search that has the graph to itself is direct")
        };
        let class = applier.perform_now(step, heads.table());
        if applier.is_check_due() {
            self.check();
        }
        class
    }

    #[cold]
    fn check(&mut self) {
        if let Store::Exclusive(.., applier) = &mut self.store {
            let must_stop = applier.check();
            self.is_direct = !applier.graph().is_large();
            if must_stop {
                self.stop();
            }
        }
    }

    /// Unites two classes.
    #[inline]
    pub fn union(&mut self, classes: [ClassId; 2]) {
        self.add(LoggedStep::UNION, classes[0], classes[1], ClassId::NONE);
    }
}
