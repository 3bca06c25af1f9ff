//! The nodes of a snapshot by class and kind, as the inner loops of a search read them.
//!
//! A *group* is the nodes of one kind in one class. A class's summary tells without a look at its
//! nodes which groups it has, and where they stand.

use std::ops::Range;

use super::{ClassId, Entry, HeadSummary, Kind, SMALL_GROUP, Side, Stamp, TypeId};
use super::{each_operand, flags, prefetch};
use crate::ablation::Technique;

/// What a snapshot knows about a class.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClassSummary {
    /// The bits of the kinds of its nodes.
    pub(super) kinds: u64,
    /// A Bloom filter of its nodes' operands: the [`operand_bit`] of each.
    pub(super) operands: u64,
    /// The position of its first node, and how many it has.
    pub(super) first: u32,
    pub(super) size: u32,
    pub(super) newest: Stamp,
    pub(super) ty: TypeId,
}

impl ClassSummary {
    /// The summary of a class whose nodes have yet to be written. It sets the first of its bounds.
    #[inline(always)]
    pub(super) fn starting_at(first: u32, bounds: &mut [u32]) -> Self {
        bounds[first as usize] = first;
        Self { first, ..Self::default() }
    }

    /// The summary with one more node, which has this head. `pairs` is the snapshot's table of those.
    #[inline(always)]
    pub(super) fn with(&self, node: &Entry, head: &HeadSummary, pairs: &[Entry]) -> Self {
        let [left, right] = node.children.map(|child| 1 << operand_bit(node.kind(), child));
        // The first test lets the compiler make a loop without the second, for graphs of narrow ops.
        let is_wide = !pairs.is_empty() && head.operands > 2;
        let operands = match is_wide {
            // Following the pair nodes is slow, and the filter of so many operands is as a rule full.
            true if self.size as usize >= SMALL_GROUP => u64::MAX,
            true => bits_of_wide_op(node.kind(), node.children, head.operands, pairs),
            false => left | right,
        };
        Self {
            kinds: self.kinds | node.kind().bit(),
            operands: self.operands | operands,
            first: self.first,
            size: self.size + 1,
            newest: self.newest.max(node.stamp()),
            ty: head.ty,
        }
    }
}

/// The number of the bit that stands for an operand, at any place, of a node of some kind.
#[inline(always)]
fn operand_bit(kind: Kind, operand: ClassId) -> u32 {
    operand.0.wrapping_add(5 * u32::from(kind.0)) % u64::BITS
}

/// It takes no reference to an entry. That would be built on the stack field by field, and copying it
/// from there stalls the processor for as long as the rest of writing it takes.
#[inline(always)]
fn bits_of_wide_op(kind: Kind, children: [ClassId; 2], count: usize, pairs: &[Entry]) -> u64 {
    let (mut bits, pair) = (0, |class: ClassId| pairs[class.index()].children);
    each_operand(children, count, &pair, &mut |it| bits |= 1 << operand_bit(kind, it));
    bits
}

/// The arrays of an [`Index`](super::Index) without the indirection. After a mispredicted branch, a
/// search waits for each load that leads to the next one.
#[derive(Clone, Copy)]
pub struct Groups<'a> {
    pub(super) entries: &'a [Entry],
    pub(super) summaries: &'a [ClassSummary],
    pub(super) bounds: &'a [u32],
    pub(super) counter: flags::Counter,
}

impl<'a> Groups<'a> {
    /// Whether an id, which may be any number, is that of a class with nodes.
    pub fn has_nodes(&self, class: ClassId) -> bool {
        self.summaries.get(class.index()).is_some_and(|it| it.size > 0)
    }

    /// The bits of the kinds of a class's nodes.
    #[inline]
    pub fn kinds(&self, class: ClassId) -> u64 {
        self.summaries[class.index()].kinds
    }

    /// Whether a class may hold a node of some kind that has these operands.
    #[inline]
    pub fn may_have_operands(&self, class: ClassId, kind: Kind, wanted: [ClassId; 2]) -> bool {
        let ClassSummary { kinds, operands, .. } = self.summaries[class.index()];
        // Shifting all bits to one place makes this one branch.
        let [first, second] = wanted.map(|it| operands >> operand_bit(kind, it));
        (kinds >> kind.bit_number()) & first & second & 1 != 0 || !Technique::Joins.is_on()
    }

    /// The nodes of a class that have a kind, or one with the same bit.
    #[inline(always)]
    pub fn members_of_kind(&self, class: ClassId, kind: Kind) -> &'a [Entry] {
        &self.entries[self.positions_of_kind(class, kind)]
    }

    /// Where the nodes of a class that have a kind, or one with the same bit, stand.
    #[inline(always)]
    pub fn positions_of_kind(&self, class: ClassId, kind: Kind) -> Range<usize> {
        let ClassSummary { kinds, first, .. } = self.summaries[class.index()];
        let start = first as usize + self.counter.count(kinds & (kind.bit() - 1));
        let end = start + usize::from(kinds & kind.bit() != 0);
        self.bounds[start] as usize..self.bounds[end] as usize
    }

    /// The nodes at some positions.
    #[inline(always)]
    pub fn nodes_at(&self, positions: Range<usize>) -> &'a [Entry] {
        &self.entries[positions]
    }

    /// Of fewer than [`SMALL_GROUP`] nodes, those from the first to the last that has this child. The
    /// ones between need not have it. It tests a fixed number of nodes, since a loop over the group
    /// would mispredict both its hits and its end.
    #[inline(always)]
    pub fn narrow(&self, group: Range<usize>, side: Side, child: ClassId) -> &'a [Entry] {
        const HALF: usize = SMALL_GROUP / 2;
        let (size, window) = (group.end - group.start, &self.entries[group.start..][..SMALL_GROUP]);
        let hits_in = |nodes| flags::of(nodes, |it: &Entry| it.children[side as usize] == child);
        let mut hits = hits_in(&window[..HALF]);
        if size > HALF {
            hits |= hits_in(&window[HALF..]) << HALF;
        }
        hits &= (1 << size) - 1;
        let (first, end) = (hits.trailing_zeros(), u64::BITS - hits.leading_zeros());
        window.get(first as usize..end as usize).unwrap_or_default()
    }

    /// The latest stamp of a class's nodes.
    #[inline]
    pub fn newest(&self, class: ClassId) -> Stamp {
        self.summaries[class.index()].newest
    }

    /// The type of a class.
    #[inline]
    pub fn type_of(&self, class: ClassId) -> TypeId {
        self.summaries[class.index()].ty
    }

    /// Whether a class may be large enough for a join table.
    #[inline(always)]
    pub fn is_large(&self, class: ClassId) -> bool {
        self.summaries[class.index()].size as usize >= SMALL_GROUP
    }

    /// Starts to fetch the memory that a loop over the first nodes of a class will need.
    #[inline]
    pub fn prefetch_members(&self, class: ClassId) {
        let first = self.summaries[class.index()].first as usize;
        prefetch(self.bounds, first);
        prefetch(self.entries, first);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::egraph::{Graph, HeadId, HeadTable, Index};

    #[test]
    fn a_small_group_of_any_size_is_narrowed_to_the_span_of_the_nodes_with_a_child() {
        let (leaf, op, kind) = (HeadId::new(1, false), HeadId::new(2, false), Kind::of("op", 2));
        let heads = HeadTable::of_kinds(&[(Kind::PAIR, 0), (Kind::OTHER, 0), (kind, 2)]);
        for size in 1..SMALL_GROUP {
            let (mut graph, mut index) = (Graph::default(), Index::default());
            let leaves =
                Vec::from_iter((0..SMALL_GROUP).map(|_| graph.add_leaf(leaf, ClassId::NONE, 0).1));
            // The nodes of the second class stand right after the group, and have the same children.
            let [class, next] = [graph.add_class(), graph.add_class()];
            for number in 0..SMALL_GROUP {
                let into = if number < size { class } else { next };
                graph.add(op, [leaves[number % 6], leaves[number]], into, 0);
            }
            index.update(&mut graph, &heads);
            let (groups, group) = (index.groups(), index.groups().positions_of_kind(class, kind));
            let found = |side, child| {
                Vec::from_iter(groups.narrow(group.clone(), side, child).iter().map(Entry::right))
            };
            for (number, &child) in leaves.iter().enumerate() {
                assert_eq!(
                    found(Side::Right, child),
                    Vec::from_iter((number < size).then_some(child))
                );
            }
            let last = (2..size).step_by(6).next_back();
            assert_eq!(
                found(Side::Left, leaves[2]),
                last.map_or(&[][..], |last| &leaves[2..=last])
            );
        }
    }
}
