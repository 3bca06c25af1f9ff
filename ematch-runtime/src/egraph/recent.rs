//! The answers to recent insertions.
//!
//! Most nodes that right-hand sides ask for exist, and were asked for a moment ago: constants, parts
//! that rules share, and parts that stay the same through a loop. One comparison here answers those.
//! A union leaves an answer true, though its class may no longer be canonical.

use super::{ClassId, HeadId, Key};

/// The table stays within the second-level cache.
const MAX_ANSWERS: usize = 1 << 12;

/// A direct-mapped table from keys, whose children need not be canonical, to classes.
#[derive(Clone, Debug, Default)]
pub(super) struct Recent(Vec<Answer>);

#[derive(Clone, Copy, Debug)]
struct Answer {
    children: u64,
    head: HeadId,
    class: ClassId,
}

#[inline(always)]
fn pack([left, right]: [ClassId; 2]) -> u64 {
    u64::from(left.0) << 32 | u64::from(right.0)
}

impl Recent {
    /// Forgets all answers, and takes the size for a graph of so many nodes.
    pub(super) fn restart(&mut self, nodes: usize) {
        self.0.clear();
        self.fit(nodes);
    }

    /// Grows with the graph, at the price of most answers.
    pub(super) fn fit(&mut self, nodes: usize) {
        let size = (nodes * 8).clamp(512, MAX_ANSWERS).next_power_of_two();
        if size > self.0.len() {
            self.0.resize(size, Answer { children: 0, head: HeadId::DEAD, class: ClassId::NONE });
        }
    }

    #[inline(always)]
    fn place(&self, (head, children): Key) -> usize {
        let mixed = (pack(children) ^ u64::from(head.0) << 20).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 48) as usize & self.0.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub(super) fn get(&self, key: Key) -> Option<ClassId> {
        let answer = self.0.get(self.place(key))?;
        (answer.children == pack(key.1) && answer.head == key.0).then_some(answer.class)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, key: Key, class: ClassId) {
        let place = self.place(key);
        if let Some(answer) = self.0.get_mut(place) {
            *answer = Answer { children: pack(key.1), head: key.0, class };
        }
    }
}
