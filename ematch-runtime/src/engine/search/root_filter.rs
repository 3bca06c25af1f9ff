//! Which nodes are worth a search as the root of some rule.
//!
//! Most nodes lack the children that any rule needs. Which ones follows no pattern, so a branch for
//! each would often be mispredicted. Here that is worked out for many nodes at once, without one.

use crate::egraph::{Entry, Groups, Index, Kind, Side, Stamp, flags};
use crate::pattern::plan::PlannedRule;

/// What the rules of one round need at their roots. Kinds that share a bit are not told apart.
#[derive(Debug)]
pub struct RootFilter {
    /// The bits of the roots' kinds: of the rules that have no other op, of those that have one in a
    /// child of the root, and of the rest.
    alone: u64,
    with_others: u64,
    unfiltered: u64,
    /// Those of the rules with several roots.
    among_several: u64,
    /// The bits of the kinds of the nodes that do not lie under their rule's root.
    elsewhere: u64,
    needs: [Needs; u64::BITS as usize],
}

/// What the rules with one kind of root need, as bits of the kinds in its two children.
#[derive(Clone, Copy, Debug, Default)]
struct Needs {
    /// For the rules that look into one child.
    either: [u64; 2],
    /// For those that look into both.
    both: [u64; 2],
}

impl Needs {
    fn add(&mut self, below: [u64; 2]) {
        let bits = if below.contains(&0) { &mut self.either } else { &mut self.both };
        *bits = [bits[0] | below[0], bits[1] | below[1]];
    }
}

impl RootFilter {
    /// The filter for those of some rules that belong to a round.
    pub fn new<'t>(rules: impl Iterator<Item = &'t PlannedRule>, round: usize) -> Self {
        let needs = [Needs::default(); _];
        let [alone, with_others, unfiltered, among_several, elsewhere] = [0; _];
        let mut filter = Self { alone, with_others, unfiltered, among_several, elsewhere, needs };
        for rule in rules.filter(|rule| rule.round == round) {
            let mut ops = rule.nodes.iter().filter(|node| node.kind != Kind::PAIR);
            let below = Side::BOTH.map(|side| {
                ops.clone().rfind(|op| op.parent == Some((0, side))).map_or(0, |op| op.kind.bit())
            });
            if rule.nodes.iter().any(|node| node.parent.is_none()) {
                let elsewhere = rule.nodes.iter().zip(rule.levels()).filter(|it| it.1.is_none());
                elsewhere.for_each(|(node, _)| filter.elsewhere |= node.kind.bit());
                filter.among_several |= rule.root.bit();
                filter.unfiltered |= rule.root.bit();
            } else if below != [0; 2] {
                filter.with_others |= rule.root.bit();
                filter.needs[rule.root.bit_number()].add(below);
            } else if ops.next().is_some() {
                filter.unfiltered |= rule.root.bit();
            } else {
                filter.alone |= rule.root.bit();
            }
        }
        filter
    }

    /// Whether a snapshot may hold any root.
    pub fn admits_some_of(&self, index: &Index) -> bool {
        (self.alone | self.unfiltered | self.with_others) & index.all_kinds() != 0
    }

    /// Whether one of a snapshot's changes can make a new match at a root that does not lie above it.
    pub fn reaches_beyond_frontier(&self, index: &Index) -> bool {
        self.among_several & index.all_kinds() != 0 && self.elsewhere & index.changed_kinds() != 0
    }

    /// Whether some rule may look into the children of a root.
    #[inline]
    pub(super) fn looks_below_roots(&self) -> bool {
        self.with_others != 0
    }

    /// A bit for each of at most 64 nodes, which is clear unless a rule may match there. Matches
    /// whose nodes all have stamps before `since` do not count.
    #[inline(never)]
    pub(super) fn admitted(&self, nodes: &[Entry], groups: Groups<'_>, since: Stamp) -> u64 {
        let of_kinds = |kinds: u64, since| {
            flags::of(nodes, |node| (kinds & node.kind().bit() != 0) & (node.stamp() >= since))
        };
        let mut admitted = if self.alone == 0 { 0 } else { of_kinds(self.alone, since) };
        admitted |= if self.unfiltered == 0 { 0 } else { of_kinds(self.unfiltered, 0) };
        let candidates = if self.with_others == 0 { 0 } else { of_kinds(self.with_others, 0) };
        for position in flags::positions(candidates & !admitted) {
            let node = &nodes[position];
            let Needs { either, both } = &self.needs[node.kind().bit_number()];
            let (left, right) = (groups.kinds(node.left()), groups.kinds(node.right()));
            let is_admitted = ((left & either[0]) | (right & either[1]) != 0)
                | ((left & both[0] != 0) & (right & both[1] != 0));
            admitted |= u64::from(is_admitted) << position;
        }
        admitted
    }
}
