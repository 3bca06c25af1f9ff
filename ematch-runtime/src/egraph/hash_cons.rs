//! The table that finds a node by its head and children.
//!
//! A node is *owned* by the child with the highest id, and each class has a slot for the first node
//! that it owns. Half of all new nodes are the first user of a class that was made a moment
//! ago, so they touch no cold memory. The others go to an open-addressed table. While that is small
//! no memory is cold, and a mispredicted branch costs more than a probe: it then takes all nodes,
//! and stays sparse.
//!
//! The slot of a key's `n`th try is its home with the bits of `n` flipped. So the first sixteen tries
//! stay within the cache line that was fetched for it.
//!
//! Nothing is ever removed: when a node's children change, its old slot no longer compares equal.

use std::hint::select_unpredictable;
use std::mem::swap;

use super::memory::prefetch;
use super::{Array, ClassId, HeadId, Node, NodeId, helpers};

/// A table with at most so many slots is small. One that starts with the least size grows to just
/// this one, since each step makes it four times as large.
const SMALL_SLOTS: usize = 1 << 17;
const LEAST_SLOTS: usize = 1 << 11;
/// From so many slots on, fresh memory costs more than filling the table again.
const HUGE_SLOTS: usize = 1 << 22;
/// A table is filled with so many nodes at a time, of which so many wait for memory at once.
const PART: usize = 1 << 13;
const OVERLAP: usize = 32;

/// What a node is looked up by.
pub type Key = (HeadId, [ClassId; 2]);

#[derive(Clone, Debug, Default)]
pub(super) struct HashCons {
    /// The open-addressed table, and then a slot for each class.
    slots: Array<u32>,
    shape: Shape,
    /// How many more slots of the open-addressed table may be taken before it grows.
    room: usize,
}

/// What turns a key into slots and a tag.
#[derive(Clone, Copy, Debug, Default)]
struct Shape {
    /// The size of the open-addressed table, which is a power of two.
    size: usize,
    /// Its logarithm.
    bits: u32,
    /// A slot is zero, or a tag in these bits and one more than a node's id in the others. The tag is
    /// part of the hash, and each of its bits halves the nodes that are fetched in vain.
    tag_mask: u32,
}

/// Where a lookup ended: at the node, or where it belongs.
#[derive(Clone, Copy)]
pub struct TableSlot {
    index: usize,
    tag: u32,
}

/// The slot at which a lookup ended, and the node if that is there.
pub(super) type Probe = (TableSlot, Option<NodeId>);

/// The slots that are being fetched for a key. If the table grows, that is wasted but harmless.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrefetchedSlots {
    slots: [u32; 2],
    tag: u32,
}

/// Where to look for a key, and its tag.
struct Hashed {
    first: usize,
    home: usize,
    /// How many tries in the open-addressed table the first slot counts for.
    tries: usize,
    tag: u32,
}

/// The size of a table that can take three times the expected nodes, or half that if it is huge.
fn size_for(expected: usize) -> usize {
    let at_least = |slots: usize| slots.max(LEAST_SLOTS).next_power_of_two();
    if expected * 12 <= SMALL_SLOTS {
        return at_least(expected * 12);
    }
    at_least(expected * 6).clamp(2 * SMALL_SLOTS, at_least(expected * 3).max(HUGE_SLOTS))
}

impl Shape {
    #[inline(always)]
    fn is_small(self) -> bool {
        self.size <= SMALL_SLOTS
    }

    #[inline(always)]
    fn hash(self, (head, [left, right]): Key) -> Hashed {
        // After a mispredicted branch all waits for this, so the products are made side by side. Each
        // factor, over 2³², has a continued fraction of small terms, and so spreads dense ids evenly.
        let hash = head.0.wrapping_mul(0xbb67_bf7f)
            ^ left.0.wrapping_mul(0x9e37_78c1)
            ^ right.0.wrapping_mul(0x6a09_b669);
        // Its high bits are the home, and the tag is taken from those that follow.
        let rotated = hash.rotate_left(self.bits);
        let (home, tag) = (rotated as usize & (self.size - 1), rotated & self.tag_mask);
        if self.is_small() {
            return Hashed { first: home, home, tries: 1, tag };
        }
        Hashed { first: self.owned_slot([left, right]), home, tries: 0, tag }
    }

    /// The slot of the class that owns a node with these children. In a small table it is empty.
    #[inline(always)]
    fn owned_slot(self, [left, right]: [ClassId; 2]) -> usize {
        self.size + left.max(right).index()
    }

    /// Puts each live node into the slot of its owner, if that is free. The others are `left` for the
    /// open-addressed table, each as an index and a slot's content. `first` is the id of `nodes[0]`.
    #[inline(never)]
    fn claim(self, owned: &mut [u32], nodes: &[Node], first: u32, left: &mut Array<(u32, u32)>) {
        left.resize(nodes.len(), (0, 0));
        let (list, mut count) = (&mut left[..], 0);
        for (node, id) in nodes.iter().zip(first + 1..) {
            let Hashed { first, home, tag, .. } = self.hash((node.head, node.children));
            let (mut is_left, mut index) = (node.is_live(), first);
            if !self.is_small() {
                let slot = &mut owned[first - self.size];
                let is_taken = (*slot == 0) & is_left;
                *slot = select_unpredictable(is_taken, tag | id, *slot);
                (is_left, index) = (is_left & !is_taken, home);
            }
            list[count] = (index as u32, tag | id);
            count += usize::from(is_left);
        }
        left.truncate(count);
    }
}

impl HashCons {
    #[inline]
    pub(super) fn add_class(&mut self) {
        self.slots.push(0);
    }

    /// Whether the first try settles most lookups.
    #[inline(always)]
    pub(super) fn is_sparse(&self) -> bool {
        self.shape.is_small()
    }

    #[inline(always)]
    pub(super) fn find(&self, nodes: &[Node], key: Key) -> Probe {
        let Hashed { first: mut index, home, mut tries, tag } = self.shape.hash(key);
        prefetch(&self.slots, home);
        loop {
            if let Some(probe) = self.try_slot(nodes, key, TableSlot { index, tag }) {
                return probe;
            }
            (index, tries) = (home ^ tries, tries + 1);
        }
    }

    /// Like [`find`](Self::find), if the first try settles it.
    #[inline(always)]
    pub(super) fn find_at_once(&self, nodes: &[Node], key: Key) -> Option<Probe> {
        let Hashed { first: index, tag, .. } = self.shape.hash(key);
        self.try_slot(nodes, key, TableSlot { index, tag })
    }

    /// Ends a lookup at a slot, unless another key has that.
    #[inline(always)]
    fn try_slot(&self, nodes: &[Node], key: Key, slot: TableSlot) -> Option<Probe> {
        let content = self.slots[slot.index];
        if content == 0 {
            return Some((slot, None));
        }
        // With another tag this is beyond all nodes, so one comparison tests both.
        let id = NodeId((content ^ slot.tag).wrapping_sub(1));
        let node = nodes.get(id.index())?;
        node.has_key(key).then_some((slot, Some(id)))
    }

    /// Starts to fetch the slots of a key, whose children need not exist.
    #[inline(always)]
    pub(super) fn prefetch(&self, key: Key) -> PrefetchedSlots {
        let Hashed { home, tag, .. } = self.shape.hash(key);
        let owned = self.shape.owned_slot(key.1);
        prefetch(&self.slots, owned);
        prefetch(&self.slots, home);
        PrefetchedSlots { slots: [owned as u32, home as u32], tag }
    }

    /// Starts to fetch the node that a lookup is likely to find, once its slots have come, and gives
    /// its id. If there is no such node, that is as a rule beyond all nodes.
    #[inline(always)]
    pub(super) fn prefetch_node(
        &self,
        nodes: &[Node],
        PrefetchedSlots { slots, tag }: PrefetchedSlots,
    ) -> NodeId {
        let id = |index: u32| {
            self.slots.get(index as usize).map_or(0, |&content| (content ^ tag).wrapping_sub(1))
        };
        let guess = NodeId(id(slots[0]).min(id(slots[1])));
        prefetch(nodes, select_unpredictable(guess.index() < nodes.len(), guess.index(), 0));
        guess
    }

    /// Points the slot at which a lookup ended to a node.
    #[inline(always)]
    pub(super) fn replace(&mut self, slot: TableSlot, node: NodeId) {
        self.slots[slot.index] = slot.tag | (node.0 + 1);
    }

    /// Puts one of `nodes`, of which so many are `live`, where a lookup failed to find it.
    #[inline(always)]
    pub(super) fn insert(&mut self, slot: TableSlot, node: NodeId, nodes: &[Node], live: usize) {
        self.replace(slot, node);
        self.room -= usize::from(slot.index < self.shape.size);
        if (self.room == 0) | (node.0 + 1 == !self.shape.tag_mask) {
            // The slots of nodes that have died are freed.
            let size = if self.room == 0 {
                size_for(live.min(self.shape.size / 2))
            } else {
                self.shape.size
            };
            self.fill(nodes, self.slots.len() - self.shape.size, size);
        }
    }

    /// Makes room for so many more nodes.
    pub(super) fn reserve(&mut self, nodes: &[Node], more: usize) {
        if more > self.room {
            self.fill(nodes, self.slots.len() - self.shape.size, size_for(nodes.len() + more / 2));
        }
    }

    /// Starts again from the live nodes, whose ids or children have all changed.
    pub(super) fn restart(&mut self, nodes: &[Node], classes: usize) {
        // Half the nodes are likely to be the first that a class owns, but it may be next to none.
        let least = (2 * nodes.len() + 2).next_power_of_two();
        self.fill(nodes, classes, size_for(nodes.len() / 2).max(least));
    }

    /// Fills the table anew. It must have room for the nodes: a quarter of a small table for all, or
    /// half of another for those that are not the first that a class owns.
    #[cold]
    fn fill(&mut self, nodes: &[Node], classes: usize, size: usize) {
        if size + classes > self.slots.capacity() {
            // The old slots are freed first, and not copied.
            self.slots = Array::default();
            self.slots = Array::filled(0, size + classes);
        } else {
            self.slots.clear();
            self.slots.resize(size + classes, 0);
        }
        let id_mask = (nodes.len() + size).next_power_of_two().min(1 << 28) as u32 - 1;
        let shape = Shape { size, bits: size.ilog2(), tag_mask: !id_mask };
        (self.shape, self.room) = (shape, if shape.is_small() { size / 4 } else { size / 2 });
        let (open, owned) = self.slots.split_at_mut(size);
        // One thread gives a part of the nodes to their owners, while another places the nodes that
        // the part before it has left.
        let (mut left, mut placed) = (Array::default(), Array::default());
        for (part, first) in nodes.chunks(PART).chain([&[][..]]).zip((0..).step_by(PART)) {
            swap(&mut left, &mut placed);
            assert!(placed.len() < self.room, "a table is made large enough for its nodes");
            self.room -= placed.len();
            let mut claim = || shape.claim(owned, part, first, &mut left);
            if part.len() == PART {
                helpers::join(claim, || place(open, &placed));
            } else {
                claim();
                place(open, &placed);
            }
        }
    }
}

/// Puts each content into the first free slot of the open-addressed table, given its home.
#[inline(never)]
fn place(slots: &mut [u32], contents: &[(u32, u32)]) {
    for (number, &(home, content)) in contents.iter().enumerate() {
        contents.get(number + OVERLAP).inspect(|later| prefetch(slots, later.0 as usize));
        let (home, mut tries) = (home as usize, 0);
        while slots[home ^ tries] != 0 {
            tries += 1;
        }
        slots[home ^ tries] = content;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restarted_table_finds_every_node_on_both_sides_of_being_small() {
        let head = HeadId::new(1, false);
        for count in [0, 1, 341, 342, 21_844, 21_846, 80_000] {
            let children = (0..count).map(|it| [it / 300, it % 300].map(ClassId::at));
            let nodes = Vec::from_iter(children.map(|children| Node {
                head,
                children,
                class: children[0],
            }));
            let mut table = HashCons::default();
            table.restart(&nodes, 300);
            let found = nodes.iter().map(|node| table.find(&nodes, (head, node.children)).1);
            assert!(found.eq((0..count).map(|id| Some(NodeId::at(id)))));
        }
    }

    #[test]
    fn nodes_are_found_when_their_ids_outgrow_the_bits_that_tags_left_them() {
        let (head, mut graph) = (HeadId::new(1, false), crate::egraph::Graph::default());
        let mut tower = vec![graph.add_leaf(head, ClassId::NONE, 0)];
        // Each node is the first that its class owns, so a table that is not small never fills up.
        for level in 0..8 * SMALL_SLOTS {
            tower.push(graph.add(head, [tower[level].1, ClassId::NONE], ClassId::NONE, 0));
        }
        assert!(graph.table.shape.size <= tower.len() / 4);
        let finds = |pair: &[(NodeId, ClassId)]| graph.lookup(head, [pair[0].1, ClassId::NONE]);
        assert!(tower.windows(2).all(|pair| finds(pair) == Some(pair[1].0)));
    }

    #[test]
    fn a_huge_table_has_room_after_a_restart_with_few_classes() {
        let (head, classes) = (HeadId::new(1, false), 1500);
        let pairs = (0..classes * classes).map(|it| [it / classes, it % classes].map(ClassId::at));
        let nodes =
            Vec::from_iter(pairs.map(|children| Node { head, children, class: children[0] }));
        let mut table = HashCons::default();
        table.restart(&nodes, classes);
        assert!((1..table.shape.size / 2).contains(&table.room));
        let last = nodes.len() - 1;
        assert_eq!(table.find(&nodes, (head, nodes[last].children)).1, Some(NodeId::at(last)));
    }
}
