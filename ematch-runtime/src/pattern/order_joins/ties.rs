//! Loops whose best order only the graph can tell.
//!
//! That is so where either of two loops would narrow the other. Taking the shorter of two probes for
//! each partial match is what makes a search for triangles optimal in the worst case. A join of up
//! to four scans also ties by age: if few of their nodes are new, each scan goes first in turn, and
//! finds the matches whose newest node is its own.

use std::ops::RangeInclusive;

use super::written::{Bound, Probe, WrittenPattern};
use crate::egraph::Kind;
use crate::pattern::plan::{Class, TieKind};

/// A join of so many scans may start from any of them.
const JOINED_SCANS: RangeInclusive<usize> = 2..=4;
/// Each tie multiplies a rule's code, so an order has at most one by age, and so many of probes.
const TIES_OF_PROBES: usize = 2;
/// It has one of scans, or so many if the pattern is a join of three or four ops. Those may lie at
/// different depths, and it takes a tie to get past each op in between.
const TIES_OF_SCANS: usize = 3;
pub(super) const MAX_TIES: usize = 1 + TIES_OF_PROBES + TIES_OF_SCANS;

/// For each tie of an order, the number of the order that it takes there, unless the graph is not asked.
pub(super) type Choices = [Option<usize>; MAX_TIES];

/// A loop that can run next.
#[derive(Clone, PartialEq)]
pub(super) struct Candidate {
    /// The class that it looks in, with the nodes numbered in their new order.
    pub(super) class: Class,
    pub(super) kind: Kind,
    pub(super) probe: Option<Probe>,
}

impl Candidate {
    /// The number of the node above it, if there is one.
    fn parent(&self) -> Option<usize> {
        match self.class {
            Class::Child(parent, _) => Some(parent),
            Class::Of(_) => None,
        }
    }
}

/// A candidate, and the number of its node as written.
pub(super) type Numbered = (usize, Candidate);

#[derive(Clone, PartialEq)]
pub(super) struct Tie {
    /// The number of the node that the first of its loops to run binds.
    pub(super) node: usize,
    /// The loops, the one that is otherwise preferred first.
    pub(super) loops: Vec<Candidate>,
    pub(super) kind: TieKind,
}

impl Tie {
    /// How many orders it has. In a tie by age, order `n` starts from the new nodes of the `n`th loop.
    pub(super) fn orders(&self) -> usize {
        self.loops.len() + usize::from(self.kind == TieKind::ByAge)
    }
}

/// Which candidate runs next.
pub(super) enum Next {
    Whole(usize),
    /// This one, and no node of the others may be newer than its own.
    Newest(usize),
}

/// Finds the ties of one order, and takes the order that is chosen at each.
pub(super) struct TieBreaker<'a> {
    pub(super) pattern: &'a WrittenPattern,
    pub(super) choices: &'a Choices,
    pub(super) ties: Vec<Tie>,
}

impl TieBreaker<'_> {
    /// Picks the loop for a node among some candidates, of which the first is preferred. They are
    /// `all_that_is_left` if only pair nodes lie under them.
    pub(super) fn next(
        &mut self,
        node: usize,
        candidates: &[Numbered],
        bound: &Bound,
        all_that_is_left: bool,
    ) -> Next {
        let scans = if all_that_is_left { TieKind::LastScans } else { TieKind::Scans };
        if self.is_join_of_scans(candidates, bound) {
            let tie = |kind| Tie {
                node,
                loops: candidates.iter().map(|it| it.1.clone()).collect(),
                kind,
            };
            if all_that_is_left && let order @ 1.. = self.order_at(tie(TieKind::ByAge)) {
                return Next::Newest(order - 1);
            }
            return Next::Whole(self.order_at(tie(scans)));
        }
        let Some(rival) = self.rival(candidates, bound) else { return Next::Whole(0) };
        let kind = if candidates[0].1.probe.is_some() { TieKind::Probes } else { scans };
        let loops = Vec::from([0, rival].map(|it| candidates[it].1.clone()));
        Next::Whole([0, rival][self.order_at(Tie { node, loops, kind })])
    }

    /// Records a tie if one more of its kind is allowed, and gives the number of the order to take.
    fn order_at(&mut self, tie: Tie) -> usize {
        let (kinds, allowed): (&[_], _) = match tie.kind {
            TieKind::ByAge => (&[TieKind::ByAge], 1),
            TieKind::Probes => (&[TieKind::Probes], TIES_OF_PROBES),
            TieKind::Scans | TieKind::LastScans => (
                &[TieKind::Scans, TieKind::LastScans],
                if self.is_multiway_join() { TIES_OF_SCANS } else { 1 },
            ),
        };
        if self.ties.iter().filter(|it| kinds.contains(&it.kind)).count() == allowed {
            return 0;
        }
        self.ties.push(tie);
        self.choices[self.ties.len() - 1].unwrap_or(0)
    }

    /// Whether the pattern ends in three or four joined ops, one of which links two variables. Ops that
    /// only share one, such as three of `cos(x)`, are common and gain nothing from more ties.
    fn is_multiway_join(&self) -> bool {
        let last = (0..self.pattern.nodes.len()).filter(|&it| self.pattern.is_last_op(it));
        let last = Vec::from_iter(last);
        last.len() > 2
            && last.iter().any(|&it| self.pattern.links_variables(it))
            && self.are_joined(&last, &Bound::default())
    }

    /// Whether the candidates are two to four scans, each of which is joined to another.
    fn is_join_of_scans(&self, candidates: &[Numbered], bound: &Bound) -> bool {
        candidates.iter().all(|(op, it)| it.probe.is_none() && !self.pattern.nodes[*op].is_single)
            && self.are_joined(&Vec::from_iter(candidates.iter().map(|it| it.0)), bound)
    }

    /// Whether these are two to four ops, each of which is joined to another.
    fn are_joined(&self, ops: &[usize], bound: &Bound) -> bool {
        let has_partner = |&one: &usize| {
            ops.iter().any(|&other| other != one && self.pattern.are_joined([one, other], bound))
        };
        JOINED_SCANS.contains(&ops.len()) && ops.iter().all(has_partner)
    }

    /// The position of a candidate that ties with the first by size.
    fn rival(&self, candidates: &[Numbered], bound: &Bound) -> Option<usize> {
        let is_direct = |it: &Candidate| it.probe.as_ref().is_some_and(|it| it.0.path.is_empty());
        let (first, preferred) =
            candidates.first().filter(|it| !self.pattern.nodes[it.0].is_single)?;
        let ties = |(other, candidate): &Numbered| match (&preferred.probe, &candidate.probe) {
            (Some(_), Some(_)) => {
                is_direct(preferred)
                    && is_direct(candidate)
                    && self.pattern.are_joined([*first, *other], bound)
            }
            // A scan that lies no deeper than the probe would seldom spare what the test costs.
            (Some(_), None) if candidate.parent() <= preferred.parent() => false,
            _ => self.pattern.narrows(*other, *first),
        };
        // The last ops of a join tie with each other once all ops above them are bound.
        let leads_on = |(other, candidate): &Numbered| {
            (preferred.probe.is_none() && candidate.probe.is_none())
                && !self.pattern.is_last_op(*other)
                && self.is_multiway_join()
        };
        let others = || candidates[1..].iter();
        Some(1 + others().position(leads_on).or_else(|| others().position(ties))?)
    }
}
