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

/// Each tie multiplies a rule's code, so an order has at most these.
const ALLOWED_TIES: [TieKind; 4] =
    [TieKind::Scans, TieKind::ByAge, TieKind::Probes, TieKind::Probes];
pub(super) const MAX_TIES: usize = ALLOWED_TIES.len();
/// A join of so many scans may start from any of them.
const JOINED_SCANS: RangeInclusive<usize> = 2..=4;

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
        if self.is_join_of_scans(candidates, bound) {
            let tie = |kind| Tie {
                node,
                loops: candidates.iter().map(|it| it.1.clone()).collect(),
                kind,
            };
            if all_that_is_left && let order @ 1.. = self.order_at(tie(TieKind::ByAge)) {
                return Next::Newest(order - 1);
            }
            return Next::Whole(self.order_at(tie(TieKind::Scans)));
        }
        let Some(rival) = self.rival(candidates, bound) else { return Next::Whole(0) };
        let kind = if candidates[0].1.probe.is_some() { TieKind::Probes } else { TieKind::Scans };
        let loops = Vec::from([0, rival].map(|it| candidates[it].1.clone()));
        Next::Whole([0, rival][self.order_at(Tie { node, loops, kind })])
    }

    /// Records a tie if one more of its kind is allowed, and gives the number of the order to take.
    fn order_at(&mut self, tie: Tie) -> usize {
        let earlier = self.ties.iter().filter(|it| it.kind == tie.kind).count();
        if earlier == ALLOWED_TIES.iter().filter(|&&it| it == tie.kind).count() {
            return 0;
        }
        self.ties.push(tie);
        self.choices[self.ties.len() - 1].unwrap_or(0)
    }

    /// Whether the candidates are two to four scans, each of which is joined to another.
    fn is_join_of_scans(&self, candidates: &[Numbered], bound: &Bound) -> bool {
        let is_joined_scan = |&(one, ref candidate): &Numbered| {
            let mut others = candidates.iter().filter(|it| it.0 != one);
            candidate.probe.is_none()
                && !self.pattern.nodes[one].is_single
                && others.any(|it| self.pattern.are_joined([one, it.0], bound))
        };
        JOINED_SCANS.contains(&candidates.len()) && candidates.iter().all(is_joined_scan)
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
        Some(1 + candidates[1..].iter().position(ties)?)
    }
}
