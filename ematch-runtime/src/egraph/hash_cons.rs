//! The table that finds a node by its head and children.
//!
//! A node is *owned* by the child with the highest id, and each class has a slot for the first node
//! that it owns. Half of all new nodes are the first user of a class that was made a moment
//! ago, so they touch no cold memory. The others go to an open-addressed table.
//!
//! Nothing is ever removed: when a node's children change, its old slot no longer compares equal.

use std::hint::{black_box, select_unpredictable};

use super::{ClassId, HeadId, Node, NodeId};

/// A slot is zero, or four bits of the hash above one more than a node's id.
const ID_MASK: u32 = (1 << 28) - 1;
/// So many lookups wait for memory at once.
const OVERLAP: usize = 64;

/// What a node is looked up by.
pub type Key = (HeadId, [ClassId; 2]);

#[derive(Clone, Debug, Default)]
pub(super) struct HashCons {
    /// A slot for each class.
    firsts: Vec<u32>,
    slots: Vec<u32>,
    /// How many of `slots` are in use.
    used: usize,
}

/// Where a lookup ended: at the node, or where it belongs.
#[derive(Clone, Copy)]
pub(super) struct TableSlot {
    index: usize,
    is_first: bool,
    tag: u32,
}

/// A place in any table, and a tag.
#[inline]
fn hash((head, [left, right]): Key) -> (usize, u32) {
    let children = u64::from(left.0) << 32 | u64::from(right.0);
    let seed = u64::from(head.0).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let product = u128::from(children ^ seed) * 0x9e37_79b9_7f4a_7c15;
    let hash = (product >> 64) as u64 ^ product as u64;
    ((hash >> 32) as usize, hash as u32 & !ID_MASK)
}

#[inline]
fn owner((_, [left, right]): Key) -> usize {
    left.max(right).index()
}

#[inline]
fn has_key(node: &Node, (head, children): Key) -> bool {
    (node.head == head) & (node.children == children)
}

/// Whether a slot is empty, or has this tag.
#[inline]
fn ends_search(content: u32, tag: u32) -> bool {
    (content == 0) | (content & !ID_MASK == tag)
}

/// Starts to fetch a slot into the cache, and does not wait for it.
#[inline(always)]
#[allow(unsafe_code)]
fn prefetch(slot: &u32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, which changes no state of the program.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(slot).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    black_box(*slot);
}

impl HashCons {
    #[inline]
    pub(super) fn add_class(&mut self) {
        self.firsts.push(0);
    }

    #[inline(always)]
    pub(super) fn find(&self, nodes: &[Node], key: Key) -> (TableSlot, Option<NodeId>) {
        let ((home, tag), mask) = (hash(key), self.slots.len() - 1);
        let mut slot = TableSlot { index: owner(key), is_first: true, tag };
        let (mut content, mut next) = (self.firsts[slot.index], home);
        while content != 0 {
            let id = NodeId((content & ID_MASK) - 1);
            if content & !ID_MASK == tag && has_key(&nodes[id.index()], key) {
                return (slot, Some(id));
            }
            slot = TableSlot { index: next & mask, is_first: false, tag };
            (content, next) = (self.slots[slot.index], slot.index + 1);
        }
        (slot, None)
    }

    /// Like [`find`](Self::find), for a key whose slots are not in the cache. It reads both of them at
    /// once, and does not branch on which one counts.
    #[inline]
    pub(super) fn find_cold(&self, nodes: &[Node], key: Key) -> Option<NodeId> {
        let ((home, tag), first) = (hash(key), self.firsts[owner(key)]);
        let second = self.slots[home & (self.slots.len() - 1)];
        match select_unpredictable(ends_search(first, tag), first, second) {
            0 => None,
            content => Some(NodeId((content & ID_MASK) - 1))
                .filter(|id| content & !ID_MASK == tag && has_key(&nodes[id.index()], key))
                .or_else(|| self.find(nodes, key).1),
        }
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        if let Some(first) = self.firsts.get(owner(key)) {
            prefetch(first);
            prefetch(&self.slots[hash(key).0 & (self.slots.len() - 1)]);
        }
    }

    /// Appends the class that the node of each key had when it was last noted, or else `NONE`. It
    /// may overlook a node. No loop here branches on cold memory, so the cache misses overlap.
    pub(super) fn find_many(
        &self,
        nodes: &[Node],
        keys: &[Key],
        classes: &mut Vec<ClassId>,
        is_wanted: impl Fn(NodeId) -> bool,
    ) {
        let (slots, mask) = (&self.slots[..], self.slots.len() - 1);
        let mut probes = [(0, 0, 0); OVERLAP];
        for keys in keys.chunks(OVERLAP) {
            for (probe, &key) in probes.iter_mut().zip(keys) {
                let ((home, tag), first) = (hash(key), self.firsts[owner(key)]);
                let is_settled = ends_search(first, tag);
                let content = slots[select_unpredictable(is_settled, 0, home & mask)];
                *probe = (select_unpredictable(is_settled, first, content), tag, home);
            }
            for (content, tag, index) in &mut probes[..keys.len()] {
                while !ends_search(*content, *tag) {
                    *index += 1;
                    *content = slots[*index & mask];
                }
            }
            classes.extend(probes.iter().zip(keys).map(|(&(content, ..), &key)| {
                let id = NodeId((content & ID_MASK).saturating_sub(1));
                let node = &nodes[id.index()];
                select_unpredictable(has_key(node, key) & is_wanted(id), node.class, ClassId::NONE)
            }));
        }
    }

    /// Points the slot at which a lookup ended to a node.
    #[inline]
    pub(super) fn replace(&mut self, slot: TableSlot, node: NodeId) {
        let slots = if slot.is_first { &mut self.firsts } else { &mut self.slots };
        slots[slot.index] = slot.tag | (node.0 + 1);
    }

    /// Puts one of `nodes` where a lookup failed to find it.
    #[inline]
    pub(super) fn insert(&mut self, slot: TableSlot, node: NodeId, nodes: &[Node], live: usize) {
        self.replace(slot, node);
        self.used += usize::from(!slot.is_first);
        if self.used * 2 > self.slots.len() {
            self.fill(nodes, self.used.min(live));
        }
    }

    /// Makes room for so many more nodes.
    pub(super) fn reserve(&mut self, nodes: &[Node], more: usize) {
        if (self.used + more) * 2 > self.slots.len() {
            self.fill(nodes, self.used + more / 2);
        }
    }

    /// Starts again from the live nodes, whose ids or children have all changed.
    pub(super) fn restart(&mut self, nodes: &[Node], classes: usize) {
        self.firsts.clear();
        self.firsts.resize(classes, 0);
        self.fill(nodes, nodes.len() / 2);
    }

    /// Fills the open-addressed table anew, with room for three times `expected` nodes.
    #[cold]
    fn fill(&mut self, nodes: &[Node], expected: usize) {
        let size = (expected * 6).max(256).next_power_of_two();
        if size > self.slots.capacity() {
            self.slots = Vec::new();
        }
        // Zeroed pages from the system would fault twice: when read, and then when written.
        self.slots.clear();
        self.slots.reserve_exact(size);
        black_box(&mut self.slots).resize(size, 0);
        self.used = 0;
        let mut rest = [(0, 0); OVERLAP];
        for (nodes, first_id) in nodes.chunks(OVERLAP).zip((1..).step_by(OVERLAP)) {
            let mut count = 0;
            for (node, id) in nodes.iter().zip(first_id..) {
                let key = (node.head, node.children);
                let ((home, tag), first) = (hash(key), &mut self.firsts[owner(key)]);
                *first = select_unpredictable((*first == 0) & node.is_live(), tag | id, *first);
                rest[count] = (home, tag | id);
                count += usize::from((*first != tag | id) & node.is_live());
            }
            for &(mut index, content) in &rest[..count] {
                while self.slots[index & (size - 1)] != 0 {
                    index += 1;
                }
                self.slots[index & (size - 1)] = content;
            }
            self.used += count;
        }
    }
}
