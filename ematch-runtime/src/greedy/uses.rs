//! The uses of each value, as doubly linked lists with the newest use first.

use slotmap::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use crate::ir::{OpId, ValueId};

/// An operand of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Use {
    pub(super) op: OpId,
    pub(super) index: usize,
}

#[derive(Clone, Copy, Default)]
struct Links {
    newer: Option<Use>,
    older: Option<Use>,
}

#[derive(Default)]
pub(super) struct UseLists {
    newest: SecondaryMap<ValueId, Use>,
    links: SecondaryMap<OpId, SmallVec<[Links; 2]>>,
}

impl UseLists {
    /// The uses of a value, newest first.
    pub(super) fn of(&self, value: ValueId) -> impl Iterator<Item = Use> + '_ {
        let newest = self.newest.get(value).copied();
        std::iter::successors(newest, |it| self.links[it.op][it.index].older)
    }

    pub(super) fn is_used(&self, value: ValueId) -> bool {
        self.newest.contains_key(value)
    }

    /// Records the operands of an op that was not known.
    pub(super) fn add_op(&mut self, op: OpId, operands: &[ValueId]) {
        self.links.insert(op, smallvec![Links::default(); operands.len()]);
        for (index, &value) in operands.iter().enumerate() {
            self.add(value, Use { op, index });
        }
    }

    /// Forgets the operands of an op.
    pub(super) fn remove_op(&mut self, op: OpId, operands: &[ValueId]) {
        for (index, &value) in operands.iter().enumerate() {
            self.remove(value, Use { op, index });
        }
    }

    /// Records that an operand has changed.
    pub(super) fn change(&mut self, operand: Use, from: ValueId, to: ValueId) {
        self.remove(from, operand);
        self.add(to, operand);
    }

    fn add(&mut self, value: ValueId, operand: Use) {
        let older = self.newest.insert(value, operand);
        *self.links_of(operand) = Links { newer: None, older };
        if let Some(older) = older {
            self.links_of(older).newer = Some(operand);
        }
    }

    fn remove(&mut self, value: ValueId, operand: Use) {
        let Links { newer, older } = *self.links_of(operand);
        if let Some(older) = older {
            self.links_of(older).newer = newer;
        }
        match (newer, older) {
            (Some(newer), _) => self.links_of(newer).older = older,
            (None, Some(older)) => self.newest[value] = older,
            (None, None) => _ = self.newest.remove(value),
        }
    }

    fn links_of(&mut self, operand: Use) -> &mut Links {
        &mut self.links[operand.op][operand.index]
    }
}
