//! What the e-graph knows about each head.

use super::{Array, HeadId, Kind, TypeId};

/// The facts about a head by which a snapshot groups and prunes its nodes.
#[derive(Clone, Copy, Debug)]
pub struct HeadSummary {
    /// The kind of its nodes.
    pub kind: Kind,
    /// The type of the value that its nodes stand for.
    pub ty: TypeId,
    /// How many operands the op has. It is 0 for a head that is no op.
    pub operands: usize,
    /// Whether it is a constant.
    pub is_constant: bool,
    /// Whether it has two operands, whose order does not matter.
    pub is_commutative: bool,
    /// Whether its nodes may run only where the program ran them or their rule's root.
    pub is_anchored: bool,
}

/// The summary of each head, by its id.
#[derive(Clone, Debug, Default)]
pub struct HeadTable(Array<HeadSummary>);

impl HeadTable {
    /// How many heads there are.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds the summary of the head with the next id.
    pub fn push(&mut self, summary: HeadSummary) {
        self.0.push(summary);
    }
}

#[cfg(test)]
impl HeadTable {
    /// Heads with these kinds and numbers of operands, and no traits.
    pub(super) fn of_kinds(heads: &[(Kind, usize)]) -> Self {
        let (ty, is_constant, is_commutative, is_anchored) = Default::default();
        let summary = |&(kind, operands)| HeadSummary {
            kind,
            ty,
            operands,
            is_constant,
            is_commutative,
            is_anchored,
        };
        Self(heads.iter().map(summary).collect())
    }
}

impl std::ops::Index<HeadId> for HeadTable {
    type Output = HeadSummary;

    #[inline]
    fn index(&self, head: HeadId) -> &HeadSummary {
        &self.0[head.index()]
    }
}
