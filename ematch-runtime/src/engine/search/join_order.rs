//! Choosing among the orders of a rule's loops, by the sizes that the graph has.
//!
//! Any answer finds the same matches. It depends on the snapshot alone, so every thread finds them in
//! the same order.

use super::Search;
use super::steps::LONG_SCAN;
use crate::ablation::Technique;
use crate::egraph::{ClassId, Kind, SMALL_GROUP, Stamp};

/// A join starts from the second of two loops if the first is this many times as long.
const SKEW: usize = 4;

/// The class of a loop, or [`ClassId::NONE`] for the whole graph, its kind, and any key with the classes
/// that are wanted.
type LoopInput = (ClassId, Kind, Option<(usize, [ClassId; 2])>);

#[inline(always)]
fn is_skewed(first: usize, second: impl FnOnce() -> usize) -> bool {
    first >= SMALL_GROUP && first > second() * SKEW && Technique::Joins.is_on()
}

impl Search<'_> {
    /// The number of the group of nodes that a join should scan, to probe the others. `newest` is the
    /// latest stamp that the other nodes of its matches can have.
    #[inline(always)]
    pub fn best_scan(&self, groups: &[(ClassId, Kind)], newest: Stamp) -> usize {
        if self.groups.is_large(groups[0].0) { self.best_of_large(groups, newest) } else { 0 }
    }

    #[inline(never)]
    fn best_of_large(&self, groups: &[(ClassId, Kind)], newest: Stamp) -> usize {
        (1..groups.len()).fold(0, |best, other| {
            let pair = [groups[best], groups[other]];
            let rest = (0..groups.len()).filter(|it| ![best, other].contains(it));
            let around = rest.fold(newest, |all, it| all.max(self.groups.newest(groups[it].0)));
            if self.prefers_second(pair, around) { other } else { best }
        })
    }

    /// If only one of the classes has just changed, a scan of that visits its new nodes alone, and the
    /// table of the other is at hand.
    fn prefers_second(&self, groups: [(ClassId, Kind); 2], newest: Stamp) -> bool {
        let now = self.index.stamp();
        let [first, second] = groups.map(|(class, kind)| self.groups.members_of_kind(class, kind));
        match groups.map(|(class, _)| self.groups.newest(class).max(newest) == now) {
            [true, false] => is_skewed(self.index.count_new(first), || second.len()),
            [false, true] => {
                Technique::Joins.is_on() && !is_skewed(self.index.count_new(second), || first.len())
            }
            _ => is_skewed(first.len(), || second.len()),
        }
    }

    /// Whether the first loop finds far more nodes than the second.
    #[inline(always)]
    pub fn outnumbers(&mut self, loops: [LoopInput; 2]) -> bool {
        let class = loops[0].0;
        (class == ClassId::NONE || self.groups.is_large(class)) && self.run_outnumbers(loops)
    }

    #[inline(never)]
    fn run_outnumbers(&mut self, [first, second]: [LoopInput; 2]) -> bool {
        let mut size = |(class, kind, probe): LoopInput| {
            let found =
                probe.and_then(|(key, wanted)| Some(self.table(key, class)?.table.get(wanted)));
            found.unwrap_or_else(|| self.groups.members_of_kind(class, kind)).len()
        };
        is_skewed(size(first), || size(second))
    }

    /// Whether a join of some groups is better off starting from the new nodes of each in turn.
    #[inline(always)]
    pub fn few_are_new(&self, groups: &[(ClassId, Kind)], newest: Stamp) -> bool {
        self.groups.is_large(groups[0].0)
            && newest < self.index.stamp()
            && self.have_few_new(groups)
    }

    #[inline(never)]
    fn have_few_new(&self, groups: &[(ClassId, Kind)]) -> bool {
        let groups = groups.iter().map(|&(class, kind)| self.groups.members_of_kind(class, kind));
        let least = groups.clone().map(<[_]>::len).min().unwrap_or(0);
        least >= LONG_SCAN
            && groups.map(|it| self.index.count_new(it)).sum::<usize>() < least
            && Technique::SemiNaive.is_on()
    }
}
