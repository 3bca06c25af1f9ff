//! Sets of things that a query requires to be equal.

use std::hash::Hash;

use crate::hash::IndexMap;

/// Maps each thing in a pair to the leader of its set: the member with the least rank.
pub(super) fn leaders<T: Clone + Eq + Hash, Rank: Ord>(
    pairs: impl Iterator<Item = [T; 2]>,
    rank: impl Fn(&T) -> Rank,
) -> IndexMap<T, T> {
    let mut leaders = IndexMap::<T, T>::default();
    for pair in pairs {
        let mut pair = pair.map(|it| leaders.entry(it.clone()).or_insert(it).clone());
        pair.sort_by_key(&rank);
        let [winner, loser] = pair;
        leaders.values_mut().filter(|it| **it == loser).for_each(|it| *it = winner.clone());
    }
    leaders
}
