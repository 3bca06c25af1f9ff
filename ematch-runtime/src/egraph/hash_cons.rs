//! The table that finds a node by its head and children.
//!
//! A node is *owned* by the child with the highest id, and each class has a slot for the first node
//! that it owns. Half of all new nodes are the first user of a class that was made a moment
//! ago, so they touch no cold memory. The others go to an open-addressed table.
//!
//! Nothing is ever removed: when a node's children change, its old slot no longer compares equal.

use std::hint::{black_box, select_unpredictable};

use super::memory::prefetch;
use super::{ClassId, HeadId, Node, NodeId};

/// A slot is zero, or four bits of the hash above one more than a node's id.
const ID_MASK: u32 = (1 << 28) - 1;
/// A table of so many slots fits in the second-level cache.
const CACHED_SLOTS: usize = 1 << 16;
/// From so many slots on, fresh memory costs more than filling the table again.
const HUGE_SLOTS: usize = 1 << 22;
/// So many lookups wait for memory at once.
pub(super) const OVERLAP: usize = 64;

/// What a node is looked up by.
pub type Key = (HeadId, [ClassId; 2]);

#[derive(Clone, Debug, Default)]
pub(super) struct HashCons {
    /// The open-addressed table, and then a slot for each class.
    slots: Vec<u32>,
    /// The size of the open-addressed table, which is a power of two.
    size: usize,
    /// How many more of its slots may be taken before it grows.
    room: usize,
}

/// Where a lookup ended: at the node, or where it belongs.
#[derive(Clone, Copy)]
pub(super) struct TableSlot {
    index: usize,
    tag: u32,
}

/// The two slots at which the search for a key starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Hashed {
    first: u32,
    home: u32,
    tag: u32,
}

#[inline(always)]
pub(super) fn has_key(node: &Node, (head, [left, right]): Key) -> bool {
    (node.head.0 ^ head.0) | (node.children[0].0 ^ left.0) | (node.children[1].0 ^ right.0) == 0
}

/// Whether a slot is empty, or has this tag.
#[inline(always)]
fn ends_search(content: u32, tag: u32) -> bool {
    (content == 0) | (content ^ tag <= ID_MASK)
}

/// The node in a slot. If that is empty or has another tag, the id is beyond all nodes.
#[inline(always)]
fn node_in(content: u32, tag: u32) -> NodeId {
    NodeId((content ^ tag).wrapping_sub(1))
}

/// How many slots of a table may be in use. While it fits in the cache, collisions cost more than space.
fn most_used(size: usize) -> usize {
    if size <= CACHED_SLOTS { size / 4 } else { size / 2 }
}

/// The size of a table that can take three times the expected nodes, or half that if it is huge.
fn size_for(expected: usize) -> usize {
    let wanted = |size| if size < HUGE_SLOTS { expected * 3 } else { expected * 3 / 2 };
    let mut size = 512;
    while most_used(size) < wanted(size) {
        size *= 2;
    }
    size
}

impl HashCons {
    #[inline]
    pub(super) fn add_class(&mut self) {
        self.slots.push(0);
    }

    #[inline(always)]
    pub(super) fn hash(&self, (head, [left, right]): Key) -> Hashed {
        let children = u64::from(left.0) << 32 | u64::from(right.0);
        let seed = u64::from(head.0).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let product = u128::from(children ^ seed) * 0x9e37_79b9_7f4a_7c15;
        let hash = (product >> 64) as u64 ^ product as u64;
        Hashed {
            first: self.size as u32 + left.0.max(right.0),
            home: (hash >> 32) as u32 & (self.size as u32 - 1),
            tag: hash as u32 & !ID_MASK,
        }
    }

    /// Which of the two slots counts follows no pattern, so this does not branch on it.
    #[inline(always)]
    fn start(&self, Hashed { first, home, tag }: Hashed) -> usize {
        select_unpredictable(ends_search(self.slots[first as usize], tag), first, home) as usize
    }

    #[inline(always)]
    pub(super) fn find(&self, nodes: &[Node], key: Key) -> (TableSlot, Option<NodeId>) {
        let hashed @ Hashed { home, tag, .. } = self.hash(key);
        let mut index = self.start(hashed);
        loop {
            let content = self.slots[index];
            let id = node_in(content, tag);
            if nodes.get(id.index()).is_some_and(|node| has_key(node, key)) {
                return (TableSlot { index, tag }, Some(id));
            } else if content == 0 {
                return (TableSlot { index, tag }, None);
            }
            index = if index < self.size { (index + 1) & (self.size - 1) } else { home as usize };
        }
    }

    /// Starts to fetch the slots of a key, whose children need not exist.
    #[inline(always)]
    pub(super) fn prefetch(&self, Hashed { first, home, .. }: Hashed) {
        prefetch(&self.slots, first as usize);
        prefetch(&self.slots, home as usize);
    }

    /// The first node that may have a key, or else an id beyond all nodes. It reads no node.
    #[inline(always)]
    pub(super) fn guess(&self, hashed: Hashed) -> NodeId {
        let mut index = self.start(hashed);
        while !ends_search(self.slots[index], hashed.tag) {
            index = (index + 1) & (self.size - 1);
        }
        node_in(self.slots[index], hashed.tag)
    }

    /// Points the slot at which a lookup ended to a node.
    #[inline(always)]
    pub(super) fn replace(&mut self, slot: TableSlot, node: NodeId) {
        self.slots[slot.index] = slot.tag | (node.0 + 1);
    }

    /// Puts a node where a lookup failed to find it. [`keep_room`](Self::keep_room) must follow.
    #[inline(always)]
    pub(super) fn insert(&mut self, slot: TableSlot, node: NodeId) {
        self.replace(slot, node);
        self.room -= usize::from(slot.index < self.size);
    }

    /// Grows the table if it is full.
    #[inline(always)]
    pub(super) fn keep_room(&mut self, nodes: &[Node]) {
        if self.room == 0 {
            self.grow(nodes);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, nodes: &[Node]) {
        // The slots of nodes that have died are freed.
        let live = nodes.iter().filter(|node| node.is_live()).count();
        self.fill(nodes, self.slots.len() - self.size, most_used(self.size).min(live));
    }

    /// Makes room for so many more nodes.
    pub(super) fn reserve(&mut self, nodes: &[Node], more: usize) {
        if more > self.room {
            self.fill(nodes, self.slots.len() - self.size, nodes.len() + more / 2);
        }
    }

    /// Starts again from the live nodes, whose ids or children have all changed.
    pub(super) fn restart(&mut self, nodes: &[Node], classes: usize) {
        self.fill(nodes, classes, nodes.len().div_ceil(2));
    }

    /// Fills the table anew. About `expected` of the nodes are not the first that a class owns.
    #[cold]
    fn fill(&mut self, nodes: &[Node], classes: usize, expected: usize) {
        let size = size_for(expected);
        if size + classes > self.slots.capacity() {
            self.slots = Vec::new();
            super::memory::reserve(&mut self.slots, size + size / 2 + classes);
        }
        // Zeroed pages from the system would fault twice: when read, and then when written.
        self.slots.clear();
        black_box(&mut self.slots).resize(size + classes, 0);
        (self.size, self.room) = (size, most_used(size));
        let mut rest = [(0, 0); OVERLAP];
        for (nodes, first_id) in nodes.chunks(OVERLAP).zip((1..).step_by(OVERLAP)) {
            let mut count = 0;
            for (node, id) in nodes.iter().zip(first_id..) {
                let Hashed { first, home, tag } = self.hash((node.head, node.children));
                prefetch(&self.slots, home as usize);
                let first = &mut self.slots[first as usize];
                *first = select_unpredictable((*first == 0) & node.is_live(), tag | id, *first);
                rest[count % OVERLAP] = (home as usize, tag | id);
                count += usize::from((*first != tag | id) & node.is_live());
            }
            for &(mut index, content) in &rest[..count] {
                while self.slots[index] != 0 {
                    index = (index + 1) & (size - 1);
                }
                self.slots[index] = content;
            }
            self.room -= count;
        }
    }
}
