//! A hash table from some classes to the nodes that have them.

use std::ops::Range;

use super::{Array, ClassId, Entry};

/// So many slots of a table share a word of its filter.
const SLOTS_PER_WORD: usize = 8;
/// A table that has grown is given up once it has this many entries for each that is in use.
const ENTRIES_PER_ROW: usize = 4;

/// Some nodes of one kind, grouped by a key.
pub struct JoinTable {
    /// An open-addressed table. It starts at most half full, and may grow to three quarters.
    slots: Array<Run>,
    /// A Bloom filter: a word for some slots, with three bits for each key that belongs there. Most
    /// probes find nothing, and this tells them so without a walk through the slots.
    filter: Array<u64>,
    entries: Array<Entry>,
    /// How many slots are in use.
    keys: usize,
    /// How many entries are.
    pub(super) rows: usize,
}

/// A key, and where its entries are. A run that has lost them all keeps its slot, and starts after 0.
#[derive(Clone, Copy, Default)]
struct Run {
    key: u64,
    start: u32,
    len: u32,
}

impl Run {
    #[inline(always)]
    fn is_free(self) -> bool {
        self.start | self.len == 0
    }

    #[inline(always)]
    fn positions(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl JoinTable {
    /// Each row is a key and a position in `group`. They come in order of position, and may repeat.
    pub(super) fn new(mut rows: Array<(u64, u32)>, group: &[Entry]) -> Self {
        let slots = Array::filled(Run::default(), (rows.len() * 2).next_power_of_two());
        let filter = Array::filled(0, slots.len().div_ceil(SLOTS_PER_WORD));
        let mut table = Self { filter, slots, entries: Array::default(), keys: 0, rows: 0 };
        // For now `start` is the last row of a run, and each row's key gives way to its slot.
        let (mut used, mut kept) = (Array::filled(0, rows.len() + 1), 0);
        for number in 0..rows.len() {
            let (key, row) = rows[number];
            let slot = table.claim(key);
            let Run { start, len, .. } = table.slots[slot];
            let is_new = (len == 0) | (start != row);
            table.slots[slot] = Run { key, start: row, len: len + u32::from(is_new) };
            (rows[kept], used[table.keys]) = ((slot as u64, row), slot as u32);
            kept += usize::from(is_new);
            table.keys += usize::from(len == 0);
        }
        rows.truncate(kept);
        let mut end = 0;
        for &slot in &used[..table.keys] {
            let run = &mut table.slots[slot as usize];
            end += run.len;
            run.start = end;
        }
        table.rows = rows.len();
        table.entries.resize(rows.len(), Entry::BLANK);
        for &(slot, row) in rows.iter().rev() {
            let run = &mut table.slots[slot as usize];
            run.start -= 1;
            table.entries[run.start as usize] = group[row as usize];
        }
        table
    }

    /// Takes in more nodes, which come by key, and says whether there was room. A run that gains some
    /// moves to the end, and keeps its order.
    pub(super) fn extend(&mut self, rows: Vec<(u64, Entry)>) -> bool {
        if 4 * (self.keys + rows.len()) > 3 * self.slots.len()
            || self.entries.len() > ENTRIES_PER_ROW * self.rows
        {
            return false;
        }
        for arrivals in rows.chunk_by(|a, b| a.0 == b.0) {
            let (key, start) = (arrivals[0].0, self.entries.len());
            let slot = self.claim(key);
            let old = self.slots[slot];
            self.entries.resize(start + old.len as usize, Entry::BLANK);
            self.entries.copy_within(old.positions(), start);
            self.entries.extend(arrivals.iter().map(|&(_, node)| node));
            self.entries[start..].sort_by_key(|it| it.node);
            self.slots[slot] =
                Run { key, start: start as u32, len: old.len + arrivals.len() as u32 };
            self.keys += usize::from(old.is_free());
        }
        self.rows += rows.len();
        true
    }

    /// Drops some nodes, which come by key and then by age, and says whether all were found.
    pub(super) fn remove(&mut self, rows: Vec<(u64, Entry)>) -> bool {
        let rows_left = self.rows.checked_sub(rows.len());
        for mut leaving in rows.chunk_by(|a, b| a.0 == b.0) {
            let key = leaving[0].0;
            let slot = self.slot_of(key, self.hash(key).0);
            let (run, mut moved_by) = (&mut self.slots[slot], 0);
            for position in run.positions().rev() {
                let entry = self.entries[position];
                match leaving.split_last() {
                    Some((last, others)) if last.1.node == entry.node => {
                        (leaving, moved_by) = (others, moved_by + 1)
                    }
                    _ => self.entries[position + moved_by] = entry,
                }
            }
            (run.start, run.len) = (run.start + moved_by as u32, run.len - moved_by as u32);
            self.rows -= moved_by;
        }
        rows_left == Some(self.rows)
    }

    /// The slot for a key, which the filter then admits.
    #[inline(always)]
    fn claim(&mut self, key: u64) -> usize {
        let (home, bits) = self.hash(key);
        self.filter[home / SLOTS_PER_WORD] |= bits;
        self.slot_of(key, home)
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
            if self.slots[slot].is_free() | (self.slots[slot].key == key) {
                return slot;
            }
            slot += 1;
        }
    }

    /// The nodes that may have the classes with this [`digest`] by the table's key.
    #[inline(always)]
    pub fn get(&self, wanted: [ClassId; 2]) -> &[Entry] {
        let (home, bits) = self.hash(pack(wanted));
        if self.filter[home / SLOTS_PER_WORD] & bits != bits {
            return &[];
        }
        &self.entries[self.slots[self.slot_of(pack(wanted), home)].positions()]
    }
}

/// The classes of a key in two ids: the first, and a hash of the others. Plans rely on that hash being
/// [`ClassId::NONE`] for no class, and the class itself for one.
#[inline(always)]
pub fn digest(classes: impl IntoIterator<Item = ClassId>) -> [ClassId; 2] {
    let mut classes = classes.into_iter();
    let first = classes.next().unwrap_or(ClassId::NONE);
    [
        first,
        ClassId(
            classes.fold(ClassId::NONE.0, |hash, it| {
                hash.wrapping_mul(0x9e37_78c1).wrapping_add(it.0)
            }),
        ),
    ]
}

#[inline]
pub(super) fn pack([left, right]: [ClassId; 2]) -> u64 {
    u64::from(left.0) << 32 | u64::from(right.0)
}
