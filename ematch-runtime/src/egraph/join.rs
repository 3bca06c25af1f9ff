//! Tables that find the nodes of a large class by a variable that is already bound.
//!
//! A table is built when a search first asks for it, and lasts for one snapshot. It only narrows a
//! loop: it keeps the nodes in order, and the search still makes all its tests.

use std::sync::OnceLock;

use elsa::sync::FrozenMap;

use super::{ClassId, Entry, Index, JoinKey, Kind, Side};
use crate::ablation::Technique;

/// Scanning fewer nodes than this is faster than a table.
const SMALL_GROUP: usize = 24;
/// A table by a deep path is given up when it has this many rows for each node of the group.
const ROWS_PER_NODE: usize = 32;

#[derive(Default)]
pub(super) struct Joins {
    /// By class, and by the address of the key: a key belongs to one plan, which outlives a search.
    tables: FrozenMap<(ClassId, usize), Box<Option<JoinTable>>>,
    users: OnceLock<Vec<(ClassId, u32)>>,
}

impl std::fmt::Debug for Joins {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Joins").finish_non_exhaustive()
    }
}

impl Joins {
    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }
}

/// Entries in order of a key.
struct JoinTable {
    keys: Vec<u64>,
    entries: Vec<Entry>,
}

impl JoinTable {
    fn new(mut rows: Vec<(u64, u32)>, group: &[Entry]) -> Self {
        rows.sort_unstable();
        rows.dedup();
        let (keys, entries) = rows.into_iter().map(|(key, row)| (key, group[row as usize])).unzip();
        Self { keys, entries }
    }

    fn get(&self, key: u64) -> &[Entry] {
        let start = self.keys.partition_point(|&other| other < key);
        let len = self.keys[start..].iter().take_while(|&&other| other == key).count();
        &self.entries[start..start + len]
    }
}

fn pack([left, right]: [ClassId; 2]) -> u64 {
    u64::from(left.0) << 32 | u64::from(right.0)
}

impl Index {
    /// Those of `group`, the nodes of one kind in a class, that may lead to `wanted` by a key.
    #[inline]
    pub fn narrow<'a>(
        &'a self,
        group: &'a [Entry],
        key: &JoinKey,
        wanted: [ClassId; 2],
    ) -> &'a [Entry] {
        if group.len() < SMALL_GROUP || !Technique::Joins.is_on() {
            group
        } else {
            self.probe(group, key, wanted)
        }
    }

    fn probe<'a>(&'a self, group: &'a [Entry], key: &JoinKey, wanted: [ClassId; 2]) -> &'a [Entry] {
        let name = (group[0].class, std::ptr::from_ref(key).addr());
        let tables = &self.joins.tables;
        let table = tables
            .get(&name)
            .unwrap_or_else(|| tables.insert(name, Box::new(self.table(group, key))));
        table.as_ref().map_or(group, |table| table.get(pack(wanted)))
    }

    fn table(&self, group: &[Entry], key: &JoinKey) -> Option<JoinTable> {
        let numbered = group.iter().zip(0..);
        let Some(side) = key.side else {
            return Some(JoinTable::new(
                numbered.map(|(it, row)| (pack(it.children), row)).collect(),
                group,
            ));
        };
        let mut reached: Vec<(&Entry, u32)> = numbered.collect();
        for &(through, kind) in key.path.iter() {
            reached = self.descend(&reached, through, kind, group.len() * ROWS_PER_NODE)?;
        }
        let key_of = |entry: &Entry| pack([entry.children[side as usize], ClassId::NONE]);
        Some(JoinTable::new(
            reached.into_iter().map(|(it, row)| (key_of(it), row)).collect(),
            group,
        ))
    }

    fn descend(
        &self,
        from: &[(&Entry, u32)],
        side: Side,
        kind: Kind,
        limit: usize,
    ) -> Option<Vec<(&Entry, u32)>> {
        let below = from.iter().flat_map(|&(entry, row)| {
            self.members_of_kind(entry.children[side as usize], kind)
                .iter()
                .map(move |it| (it, row))
        });
        Some(below.take(limit).collect()).filter(|rows: &Vec<_>| rows.len() < limit)
    }

    /// Where the nodes that have a class as a child stand.
    pub fn users(&self, class: ClassId) -> impl Iterator<Item = usize> {
        let uses = self.joins.users.get_or_init(|| {
            let uses = self.all_positions().flat_map(|position| {
                self.at(position).children.map(|child| (child, position as u32))
            });
            let mut uses: Vec<_> = uses.filter(|&(child, _)| child != ClassId::NONE).collect();
            uses.sort_unstable();
            uses.dedup();
            uses
        });
        let rest = &uses[uses.partition_point(|&(child, _)| child < class)..];
        rest.iter().take_while(move |&&(child, _)| child == class).map(|&(_, user)| user as usize)
    }
}
