//! The table that finds a node by its head and children.

use super::{ClassId, HeadId, Node, NodeId};

/// An open-addressed table of node ids, four bytes a slot.
///
/// The table has more slots than there are nodes, so the high bits of a slot are free for some
/// bits of the hash, and a lookup that fails reads no node. Nothing is ever removed: when a node's
/// children change, its old slot no longer compares equal, and goes when the table is next filled.
#[derive(Clone, Debug, Default)]
pub(super) struct HashCons {
    /// Zero, or a tag above one more than a node's id.
    slots: Vec<u32>,
    /// How many more slots may be used before the table is filled anew.
    room: usize,
}

/// Where a lookup ended: at the node, or where it belongs.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    index: usize,
    tag: u32,
}

#[inline]
fn hash(head: HeadId, [left, right]: [ClassId; 2]) -> u64 {
    let children = u64::from(left.0) << 32 | u64::from(right.0);
    let seed = u64::from(head.0).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let product = u128::from(children ^ seed) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

impl HashCons {
    #[inline]
    fn home(&self, head: HeadId, children: [ClassId; 2]) -> (Slot, u32) {
        let hash = hash(head, children);
        let mask = self.slots.len() - 1;
        (
            Slot { index: (hash >> 32) as usize & mask, tag: hash as u32 & !(mask as u32) },
            mask as u32,
        )
    }

    #[inline]
    pub(super) fn find(
        &self,
        nodes: &[Node],
        head: HeadId,
        children: [ClassId; 2],
    ) -> (Slot, Option<NodeId>) {
        let (mut slot, mask) = self.home(head, children);
        loop {
            let content = self.slots[slot.index];
            if content == 0 {
                return (slot, None);
            }
            if content & !mask == slot.tag {
                let id = NodeId((content & mask) - 1);
                let node = &nodes[id.index()];
                if (node.head == head) & (node.children == children) {
                    return (slot, Some(id));
                }
            }
            slot.index = (slot.index + 1) & mask as usize;
        }
    }

    /// Points the slot at which a lookup found a node to another node.
    pub(super) fn replace(&mut self, slot: Slot, node: NodeId) {
        self.slots[slot.index] = slot.tag | (node.0 + 1);
    }

    /// Puts a node where a lookup failed to find it.
    #[inline]
    pub(super) fn insert(&mut self, slot: Slot, node: NodeId) {
        self.replace(slot, node);
        self.room -= 1;
    }

    pub(super) fn room(&self) -> usize {
        self.room
    }

    /// Whether the table must be filled anew before the next insertion.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.room == 0
    }

    /// Starts again from the live nodes, with room to grow well past `expected` of them.
    #[cold]
    pub(super) fn fill(&mut self, nodes: &[Node], expected: usize) {
        let size = (expected * 6).max(nodes.len() * 2).max(256).next_power_of_two();
        if size <= self.slots.capacity() {
            self.slots.clear();
            self.slots.resize(size, 0);
        } else {
            self.slots = Vec::new();
            self.slots = vec![0; size];
        }
        self.room = size / 2;
        for (id, node) in nodes.iter().enumerate().filter(|(_, node)| node.is_live()) {
            let (mut slot, mask) = self.home(node.head, node.children);
            while self.slots[slot.index] != 0 {
                slot.index = (slot.index + 1) & mask as usize;
            }
            self.insert(slot, NodeId(id as u32));
        }
        self.room = self.room.min(size - 1 - nodes.len());
    }
}
