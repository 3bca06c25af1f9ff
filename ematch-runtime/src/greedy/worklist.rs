//! The ops that are still to be looked at: a stack that holds each op once.

use slotmap::SecondaryMap;

use crate::ir::OpId;

/// An op stays listed after it is erased. Its id is never reused, so whoever pops it can tell.
#[derive(Default)]
pub(super) struct Worklist {
    stack: Vec<OpId>,
    listed: SecondaryMap<OpId, ()>,
}

impl Worklist {
    pub(super) fn push(&mut self, op: OpId) {
        if self.listed.insert(op, ()).is_none() {
            self.stack.push(op);
        }
    }

    pub(super) fn pop(&mut self) -> Option<OpId> {
        let op = self.stack.pop()?;
        self.listed.remove(op);
        Some(op)
    }

    pub(super) fn len(&self) -> usize {
        self.stack.len()
    }

    /// Takes back all that was pushed since the list had this length.
    pub(super) fn truncate(&mut self, length: usize) {
        while self.len() > length {
            self.pop();
        }
    }
}
