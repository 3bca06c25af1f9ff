//! The tables that find the nodes of a large class, or of the whole graph, by variables that are bound.
//!
//! A table is built when a search first asks for it. It only narrows a loop: it keeps the nodes in
//! order, and the search still makes all its tests. A large one by the nodes' own operands outlasts its
//! snapshot, while they stay as they are or are patched in place.

use std::mem::take;
use std::slice;
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

use super::index::of_kind;
use super::join_table::pack;
use super::{Array, ClassId, Entry, HeadTable, Index, JoinKey, JoinTable, Kind, Side, Stamp};
use super::{digest, each_operand};
use crate::ablation::Technique;

/// Scanning fewer nodes than this is faster than a table.
pub const SMALL_GROUP: usize = 16;
/// What one probe has found gets a table of its own from so many nodes on.
const LONG_RUN: usize = 32;
/// A table by a deep path is given up when it has this many rows for each node of the group.
const ROWS_PER_NODE: usize = 32;
/// A table of fewer nodes lasts for one snapshot.
const LASTING_NODES: usize = 64;

#[derive(Default)]
pub(super) struct Joins {
    /// By class, and by the address of the key: a key belongs to one plan, which outlives its tables.
    /// The whole graph counts as [`ClassId::NONE`].
    tables: FrozenMap<(ClassId, usize), Box<KeptTable>>,
    /// Those of the runs in other tables, by the addresses of the run and of the key.
    of_runs: FrozenMap<(usize, usize), Box<Option<JoinTable>>>,
    users: OnceLock<Vec<(ClassId, u32)>>,
}

struct KeptTable {
    /// There is none if it would be too large.
    table: Option<JoinTable>,
    /// The latest stamp of its nodes, if it is of the whole graph.
    newest: Stamp,
    /// Its key, if it may outlast its snapshot.
    lasting_key: Option<JoinKey>,
}

impl KeptTable {
    fn new(table: Option<JoinTable>, key: &JoinKey, newest: Stamp) -> Self {
        let lasts =
            key.path.is_empty() && table.as_ref().is_some_and(|it| it.rows >= LASTING_NODES);
        Self { table, newest, lasting_key: lasts.then(|| key.clone()) }
    }
}

fn address_of(key: &JoinKey) -> usize {
    std::ptr::from_ref(key).addr()
}

impl std::fmt::Debug for Joins {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Joins").finish_non_exhaustive()
    }
}

impl Joins {
    pub(super) fn clear(&mut self) {
        self.tables.as_mut().clear();
        self.of_runs.as_mut().clear();
        self.users.take();
    }
}

impl Index {
    /// Drops all tables. It must be called before a plan that has made some is freed.
    pub fn forget_tables(&mut self) {
        self.joins.clear();
    }

    /// Takes some nodes, which come by class and in order, out of the tables. Their pair nodes must not
    /// have been patched yet, for those give the keys that they stand under.
    pub(super) fn withdraw_from_tables(&mut self, withdrawn: &[Entry]) {
        self.retain_tables(|index, class, key, table| {
            let from = &withdrawn[withdrawn.partition_point(|it| it.class < class)..];
            let own = &from[..from.partition_point(|it| it.class == class)];
            table.remove(index.rows(of_kind(own, key.kind), key))
        });
    }

    /// Ends a patch. The tables take in the arrivals, but for those of the `replaced` classes and kinds.
    pub(super) fn patch_tables(&mut self, mut replaced: Vec<(ClassId, u64)>) {
        replaced.push((ClassId::NONE, self.changed_kinds));
        replaced.sort_unstable();
        self.retain_tables(|index, class, key, table| {
            if let Ok(position) = replaced.binary_search_by_key(&class, |it| it.0) {
                return replaced[position].1 & key.kind.bit() == 0;
            }
            let arrivals = index.arrivals.get(&class);
            arrivals.is_none_or(|all| table.extend(index.rows(of_kind(all, key.kind), key)))
        });
    }

    /// Keeps only the lasting tables that `update` has brought up to date.
    fn retain_tables(&mut self, update: impl Fn(&Self, ClassId, &JoinKey, &mut JoinTable) -> bool) {
        let mut tables = take(&mut self.joins).tables;
        tables.as_mut().retain(|&(class, _), kept| match (&mut kept.table, &kept.lasting_key) {
            (Some(table), Some(key)) => update(self, class, key, table),
            _ => false,
        });
        self.joins.tables = tables;
    }

    /// Some nodes with their keys, by key and then by age.
    fn rows(&self, nodes: &[Entry], key: &JoinKey) -> Vec<(u64, Entry)> {
        let mut rows = Vec::from_iter(nodes.iter().map(|it| (self.key_of(it, key), *it)));
        rows.sort_unstable_by_key(|(key, it)| (*key, it.node));
        rows
    }

    /// The table by a key of `group`, the nodes of one kind in a class, unless the group is small or
    /// the table too large.
    #[inline]
    pub fn join_table(&self, group: &[Entry], key: &JoinKey) -> Option<&JoinTable> {
        let make = || KeptTable::new(self.table(group, key), key, 0);
        (group.len() >= SMALL_GROUP && Technique::Joins.is_on())
            .then(|| self.kept_table(group[0].class, key, make).table.as_ref())?
    }

    /// The table by a key of all nodes of its kind, and their latest stamp. The key must have no path.
    pub fn global_table(&self, key: &JoinKey) -> (&JoinTable, Stamp) {
        let kept = self.kept_table(ClassId::NONE, key, || {
            let of_kind = |class| self.groups().members_of_kind(class, key.kind);
            let nodes: Array<_> = self.classes().flat_map(of_kind).copied().collect();
            let newest = nodes.iter().map(Entry::stamp).max().unwrap_or(0);
            KeptTable::new(self.table(&nodes, key), key, newest)
        });
        (kept.table.as_ref().expect("only a path can make it too large"), kept.newest)
    }

    /// The table by a key of what another table has found, unless that is little or the table too large.
    #[inline]
    pub fn table_of_run(&self, run: &[Entry], key: &JoinKey) -> Option<&JoinTable> {
        if run.len() < LONG_RUN || !Technique::Joins.is_on() {
            return None;
        }
        let (name, tables) = ((run.as_ptr().addr(), address_of(key)), &self.joins.of_runs);
        tables
            .get(&name)
            .unwrap_or_else(|| tables.insert(name, Box::new(self.table(run, key))))
            .as_ref()
    }

    #[inline(never)]
    fn kept_table(
        &self,
        class: ClassId,
        key: &JoinKey,
        make: impl FnOnce() -> KeptTable,
    ) -> &KeptTable {
        let (name, tables) = ((class, address_of(key)), &self.joins.tables);
        tables.get(&name).unwrap_or_else(|| tables.insert(name, Box::new(make())))
    }

    /// The key of the op at the end of its path.
    #[inline(always)]
    fn key_of(&self, op: &Entry, key: &JoinKey) -> u64 {
        let class = |sides: &[Side]| self.class_under(op, sides);
        pack(match &key.operands[..] {
            [only] => digest([class(only)]),
            [first, second] => digest([class(first), class(second)]),
            all => digest(all.iter().map(|sides| class(sides))),
        })
    }

    fn table(&self, group: &[Entry], key: &JoinKey) -> Option<JoinTable> {
        let row_of = |(op, row): (&Entry, u32)| (self.key_of(op, key), row);
        let numbered = group.iter().zip(0..);
        if key.path.is_empty() {
            return Some(JoinTable::new(numbered.map(row_of).collect(), group));
        }
        let mut reached: Vec<_> =
            numbered.map(|(node, row)| (slice::from_ref(node), row)).collect();
        let limit = group.len() * ROWS_PER_NODE;
        let mut count = 0;
        for &step in key.path.iter() {
            reached = self.descend(&reached, step);
            count = Some(reached.iter().map(|it| it.0.len()).sum()).filter(|&it| it < limit)?;
        }
        let mut rows = Array::default();
        rows.reserve_exact(count);
        for (ops, row) in reached {
            ops.iter().for_each(|op| rows.push(row_of((op, row))));
        }
        Some(JoinTable::new(rows, group))
    }

    /// For each of some nodes, those of a kind in one of its children. Each keeps its row.
    fn descend(
        &self,
        from: &[(&[Entry], u32)],
        (side, kind): (Side, Kind),
    ) -> Vec<(&[Entry], u32)> {
        let members = |class: ClassId| match kind {
            Kind::PAIR => self.pairs.get(class.index()..=class.index()).unwrap_or_default(),
            _ => self.groups().members_of_kind(class, kind),
        };
        let mut below = Vec::with_capacity(from.len());
        for &(nodes, row) in from {
            below.extend(nodes.iter().map(|it| (members(it.children[side as usize]), row)));
        }
        below
    }

    /// Where the nodes that have a class as an operand stand.
    pub fn users(&self, class: ClassId, heads: &HeadTable) -> impl Iterator<Item = usize> {
        let uses = self.joins.users.get_or_init(|| {
            let (mut uses, pair) = (Vec::new(), |class| self.pair(class).children);
            for position in self.all_positions() {
                let Entry { head, children, .. } = *self.at(position);
                each_operand(children, heads[head].operands.max(2), &pair, &mut |operand| {
                    uses.extend((operand != ClassId::NONE).then_some((operand, position as u32)));
                });
            }
            uses.sort_unstable();
            uses.dedup();
            uses
        });
        let rest = &uses[uses.partition_point(|&(child, _)| child < class)..];
        rest.iter().take_while(move |&&(child, _)| child == class).map(|&(_, user)| user as usize)
    }
}
