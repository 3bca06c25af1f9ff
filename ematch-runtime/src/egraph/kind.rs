//! The byte by which the e-graph's index groups nodes, and the keys of its joins.

use std::borrow::Cow;

use super::Side;

/// A hash of an op's name and operand count, the same at build time and at run time.
///
/// Two ops may share a kind. That costs a little search and no correctness, since every node that a
/// pattern visits is also tested against its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind(pub u8);

impl Kind {
    /// The nodes that hold the operands of an op with more than two.
    pub const PAIR: Self = Self(0);
    /// The nodes that each stand for one result of an op with several. No class has both these
    /// and pairs, so the two share a bit.
    pub const RESULT: Self = Self(64);
    /// The nodes that no plan looks at: leaves, and those that are pruned.
    pub const OTHER: Self = Self(1);

    /// The kind of an op.
    pub fn of(name: &str, operands: usize) -> Self {
        let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = name.bytes().fold(0x811c_9dc5, fnv) >> 8;
        // Most tests ask whether a class holds a constant, so ops without operands keep bits of
        // their own in the mask of a class.
        let bit = if operands == 0 { 2 + hash % 4 } else { 6 + hash % 58 };
        Self((bit + 64 * (hash / 64 % 4)) as u8)
    }

    /// This kind's bit in the mask of a class.
    #[inline]
    pub const fn bit(self) -> u64 {
        1 << self.bit_number()
    }

    /// The position of that bit.
    #[inline]
    pub const fn bit_number(self) -> usize {
        self.0 as usize % 64
    }
}

/// The classes at or below a node of some kind by which a join finds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JoinKey {
    /// The kind of the node.
    pub kind: Kind,
    /// The children to follow to the op that has those classes, and the kind of node to find in each.
    pub path: Cow<'static, [(Side, Kind)]>,
    /// For each class, the children to follow from that op. All but the last are pair nodes.
    pub operands: Cow<'static, [Cow<'static, [Side]>]>,
    /// The side of the first class, if that is a child of the node itself.
    pub child: Option<Side>,
}
