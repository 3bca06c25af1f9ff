//! A queue that holds each node or class at most once.

use std::collections::VecDeque;

/// Dense ids, in the order in which they were first pushed.
#[derive(Clone, Debug, Default)]
pub(super) struct Worklist {
    queue: VecDeque<u32>,
    is_queued: Vec<bool>,
}

impl Worklist {
    /// Makes room for the ids below a bound.
    pub(super) fn admit(&mut self, bound: usize) {
        self.is_queued.resize(bound.max(self.is_queued.len()), false);
    }

    #[inline]
    pub(super) fn push(&mut self, id: u32) {
        if !std::mem::replace(&mut self.is_queued[id as usize], true) {
            self.queue.push_back(id);
        }
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<u32> {
        self.queue.pop_front().inspect(|&id| self.is_queued[id as usize] = false)
    }

    /// Pops all ids.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.queue.iter().for_each(|&id| self.is_queued[id as usize] = false);
        self.queue.drain(..)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        self.queue.iter().copied()
    }
}
