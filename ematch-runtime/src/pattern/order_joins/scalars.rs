//! Solving a query's equalities among types and attributes.
//!
//! Of the scalars that must be equal, the one that is known first stands for them all. If that is
//! a constant, each test on a head becomes a part of its shape and costs nothing per match.

use super::equalities::leaders;
use super::order::Order;
use super::query::{JoinQuery, Scalar};
use crate::hash::IndexMap;
use crate::pattern::plan::Slot;

/// When a scalar is known: after so many loops, and then so many calls.
pub(super) type Time = (usize, usize);

pub(super) struct Scalars<'a> {
    query: &'a JoinQuery,
    order: &'a Order,
    /// Each scalar in an equality, and the one that stands for it.
    leaders: IndexMap<Scalar, Scalar>,
}

impl<'a> Scalars<'a> {
    pub(super) fn new(query: &'a JoinQuery, order: &'a Order) -> Self {
        let mut scalars = Self { query, order, leaders: IndexMap::default() };
        let pairs = query.same.iter().map(|pair| pair.each_ref().map(|it| scalars.normalise(it)));
        scalars.leaders = leaders(pairs, |scalar| scalars.time(scalar));
        scalars
    }

    /// The type of a class that holds an atom is in that atom's head.
    fn normalise(&self, scalar: &Scalar) -> Scalar {
        let Scalar::TypeOf(place) = scalar else { return scalar.clone() };
        let atom = self.query.used_atoms().find(|(_, atom)| atom.place == *place);
        let slot = atom.and_then(|(atom, it)| Some((atom, Slot::ResultType(it.own_result()?))));
        slot.map_or(scalar.clone(), |(atom, slot)| Scalar::Slot(atom, slot))
    }

    pub(super) fn leader(&self, scalar: &Scalar) -> Scalar {
        let scalar = self.normalise(scalar);
        self.leaders.get(&scalar).cloned().unwrap_or(scalar)
    }

    fn time(&self, scalar: &Scalar) -> Time {
        match scalar {
            Scalar::Constant(..) => (0, 0),
            Scalar::Slot(atom, _) => (self.order.node_of(*atom) + 1, 0),
            Scalar::TypeOf(place) => (self.order.classes[place].node() + 1, 0),
            Scalar::Output(call, _) => (self.order.nodes.len(), call + 1),
            Scalar::Inferred(_) => (usize::MAX, 0),
        }
    }

    /// The scalars that can first be tested at a time, each with the leader that it must equal.
    pub(super) fn tests_at(&self, time: Time) -> impl Iterator<Item = (&Scalar, &Scalar)> {
        let is_due = move |scalar: &Scalar| self.time(scalar).max((1, 0)) == time;
        self.leaders.iter().filter(move |(scalar, leader)| scalar != leader && is_due(scalar))
    }
}
