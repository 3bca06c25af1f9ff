//! Tables that find the nodes of a large class, or of the whole graph, by a variable that is already bound.
//!
//! A table is built when a search first asks for it, and lasts for one snapshot. It only narrows a
//! loop: it keeps the nodes in order, and the search still makes all its tests.

use std::sync::OnceLock;

use elsa::sync::FrozenMap;

use super::{Array, ClassId, Entry, Index, JoinKey, Kind, Side, Stamp};
use crate::ablation::Technique;

/// Scanning fewer nodes than this is faster than a table.
pub const SMALL_GROUP: usize = 16;
/// A table by a deep path is given up when it has this many rows for each node of the group.
const ROWS_PER_NODE: usize = 32;
/// So many slots of a table share a word of its filter.
const SLOTS_PER_WORD: usize = 8;

#[derive(Default)]
pub(super) struct Joins {
    /// By class, and by the address of the key: a key belongs to one plan, which outlives a search.
    /// The whole graph counts as [`ClassId::NONE`].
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
        self.tables.as_mut().clear();
        self.users.take();
    }
}

/// Some nodes of one kind, grouped by a key.
pub struct JoinTable {
    /// An open-addressed table, at most half full.
    slots: Array<Run>,
    /// A Bloom filter: a word for some slots, with three bits for each key that belongs there. Most
    /// probes find nothing, and this tells them so without a walk through the slots.
    filter: Array<u64>,
    entries: Array<Entry>,
    newest: Stamp,
}

/// A key, and where its entries are. A free slot has none.
#[derive(Clone, Copy, Default)]
struct Run {
    key: u64,
    start: u32,
    len: u32,
}

impl JoinTable {
    /// Each row is a key and a position in `group`. They come in order of position, and may repeat.
    fn new(mut rows: Array<(u64, u32)>, group: &[Entry]) -> Self {
        let slots = Array::filled(Run::default(), (rows.len() * 2).next_power_of_two());
        let filter = Array::filled(0, slots.len().div_ceil(SLOTS_PER_WORD));
        let newest = group.iter().map(Entry::stamp).max().unwrap_or(0);
        let mut table = Self { filter, slots, entries: Array::default(), newest };
        // For now `start` is the last row of a run, and each row's key gives way to its slot.
        rows.retain_mut(|(key, row)| {
            let (home, bits) = table.hash(*key);
            table.filter[home / SLOTS_PER_WORD] |= bits;
            let slot = table.slot_of(*key, home);
            let Run { start, len, .. } = table.slots[slot];
            let is_new = len == 0 || start != *row;
            table.slots[slot] = Run { key: *key, start: *row, len: len + u32::from(is_new) };
            *key = slot as u64;
            is_new
        });
        let mut end = 0;
        for run in table.slots.iter_mut() {
            end += run.len;
            run.start = end;
        }
        table.entries.resize(rows.len(), Entry::BLANK);
        for &(slot, row) in rows.iter().rev() {
            let run = &mut table.slots[slot as usize];
            run.start -= 1;
            table.entries[run.start as usize] = group[row as usize];
        }
        table
    }

    /// The slot at which the search for a key starts, and the key's bits in the filter.
    #[inline(always)]
    fn hash(&self, key: u64) -> (usize, u64) {
        let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
        let hash = (product >> 64) as u64 ^ product as u64;
        let bit = |shift: u32| 1 << ((hash >> shift) % 64);
        ((hash >> 32) as usize & (self.slots.len() - 1), bit(0) | bit(8) | bit(16))
    }

    #[inline(always)]
    fn slot_of(&self, key: u64, mut slot: usize) -> usize {
        loop {
            slot &= self.slots.len() - 1;
            if (self.slots[slot].len == 0) | (self.slots[slot].key == key) {
                return slot;
            }
            slot += 1;
        }
    }

    /// The latest stamp of its nodes.
    pub fn newest(&self) -> Stamp {
        self.newest
    }

    /// The nodes that may have the classes with this [`digest`] by the table's key.
    #[inline(always)]
    pub fn get(&self, wanted: [ClassId; 2]) -> &[Entry] {
        let (home, bits) = self.hash(pack(wanted));
        if self.filter[home / SLOTS_PER_WORD] & bits != bits {
            return &[];
        }
        let Run { start, len, .. } = self.slots[self.slot_of(pack(wanted), home)];
        &self.entries[start as usize..][..len as usize]
    }
}

/// The classes of a key in two ids: the first, and a hash of the others.
#[inline(always)]
pub fn digest(classes: impl IntoIterator<Item = ClassId>) -> [ClassId; 2] {
    let mut classes = classes.into_iter();
    let first = classes.next().unwrap_or(ClassId::NONE);
    [first, ClassId(classes.fold(0, |hash, it| hash.wrapping_mul(0x9e37_78c1).wrapping_add(it.0)))]
}

#[inline]
fn pack([left, right]: [ClassId; 2]) -> u64 {
    u64::from(left.0) << 32 | u64::from(right.0)
}

impl Index {
    /// The table by a key of `group`, the nodes of one kind in a class, unless the group is small or
    /// the table too large.
    #[inline]
    pub fn join_table(&self, group: &[Entry], key: &JoinKey) -> Option<&JoinTable> {
        let make = || self.table(group, key, group.len() * ROWS_PER_NODE);
        (group.len() >= SMALL_GROUP && Technique::Joins.is_on())
            .then(|| self.kept_table(group[0].class, key, make))?
    }

    /// The table by a key of all nodes of its kind. The key must have no path.
    pub fn global_table(&self, key: &JoinKey) -> &JoinTable {
        let make = || {
            let of_kind = |class| self.groups().members_of_kind(class, key.kind);
            let nodes: Array<_> = self.classes().flat_map(of_kind).copied().collect();
            self.table(&nodes, key, usize::MAX)
        };
        self.kept_table(ClassId::NONE, key, make).expect("its size has no limit")
    }

    #[inline(never)]
    fn kept_table(
        &self,
        class: ClassId,
        key: &JoinKey,
        make: impl FnOnce() -> Option<JoinTable>,
    ) -> Option<&JoinTable> {
        let (name, tables) = ((class, std::ptr::from_ref(key).addr()), &self.joins.tables);
        tables.get(&name).unwrap_or_else(|| tables.insert(name, Box::new(make()))).as_ref()
    }

    fn table(&self, group: &[Entry], key: &JoinKey, max_rows: usize) -> Option<JoinTable> {
        let row_of = |(op, row): (&Entry, u32)| {
            (pack(digest(key.operands.iter().map(|sides| self.class_under(op, sides)))), row)
        };
        let numbered = group.iter().zip(0..);
        if key.path.is_empty() {
            return Some(JoinTable::new(numbered.map(row_of).collect(), group));
        }
        let mut reached: Vec<(&Entry, u32)> = numbered.collect();
        for &(through, kind) in key.path.iter() {
            reached = self.descend(&reached, through, kind, max_rows)?;
        }
        Some(JoinTable::new(reached.into_iter().map(row_of).collect(), group))
    }

    fn descend(
        &self,
        from: &[(&Entry, u32)],
        side: Side,
        kind: Kind,
        limit: usize,
    ) -> Option<Vec<(&Entry, u32)>> {
        let below = from.iter().flat_map(|&(entry, row)| {
            self.groups()
                .members_of_kind(entry.children[side as usize], kind)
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
