//! Loops whose best order only the graph can tell.
//!
//! That is so where either of two loops would narrow the other. Taking the shorter of two probes for
//! each partial match is what makes a search for triangles optimal in the worst case. A join of up
//! to eight scans also ties by age: if few of their nodes are new, each scan goes first in turn, and
//! finds the matches whose newest node is its own.
//!
//! Each tie multiplies a rule's code, so an order has few: one by age, one of scans, and two of probes.
//! The exception is a join of three or more ops at different depths. There one order *descends*: it binds
//! all ops above them first, with a tie for each, so that they can tie with each other at the end.

use super::written::{Bound, Probe, WrittenPattern};
use crate::egraph::Kind;
use crate::pattern::plan::{Class, TieKind};

/// The most ties of scans in an order that descends.
const TIES_OF_A_DESCENT: usize = 12;
const TIES_OF_PROBES: usize = 2;
/// A tie of more loops than this leaves room for only one of probes.
const FEW_LOOPS: usize = 4;
pub(super) const MAX_TIES: usize = 1 + TIES_OF_A_DESCENT + TIES_OF_PROBES;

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
    pattern: &'a WrittenPattern,
    choices: &'a Choices,
    /// Whether the order is the one that descends, so far.
    descends: bool,
    pub(super) ties: Vec<Tie>,
}

impl<'a> TieBreaker<'a> {
    pub(super) fn new(pattern: &'a WrittenPattern, choices: &'a Choices) -> Self {
        Self { pattern, choices, descends: pattern.is_multiway_join, ties: Vec::new() }
    }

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
                self.descends = false;
                return Next::Newest(order - 1);
            }
            let chosen = self.order_at(tie(scans));
            self.descends = false;
            return Next::Whole(chosen);
        }
        let is_above_join = |(op, _): &Numbered| !self.pattern.is_lowest_op(*op);
        let descent = self.descends.then(|| candidates.iter().position(is_above_join)).flatten();
        let is_scan = |position: usize| candidates[position].1.probe.is_none();
        let rival = descent.filter(|&it| it > 0 && is_scan(0) && is_scan(it));
        let chosen = rival.or_else(|| self.rival(candidates, bound)).map_or(0, |rival| {
            let kind = if is_scan(0) { scans } else { TieKind::Probes };
            let loops = Vec::from([0, rival].map(|it| candidates[it].1.clone()));
            [0, rival][self.order_at(Tie { node, loops, kind })]
        });
        self.descends &= descent == Some(chosen);
        Next::Whole(chosen)
    }

    /// Records a tie if one more of its kind is allowed, and gives the number of the order to take.
    fn order_at(&mut self, tie: Tie) -> usize {
        let count = |kinds: &[_]| self.ties.iter().filter(|it| kinds.contains(&it.kind)).count();
        let scans = count(&[TieKind::Scans, TieKind::LastScans]);
        let has_many_orders = scans > 1 || self.ties.iter().any(|it| it.loops.len() > FEW_LOOPS);
        let is_allowed = match tie.kind {
            TieKind::ByAge => count(&[TieKind::ByAge]) == 0,
            // One is enough for a hub, and the code has been multiplied already.
            TieKind::Probes if has_many_orders => count(&[TieKind::Probes]) == 0,
            TieKind::Probes => count(&[TieKind::Probes]) < TIES_OF_PROBES,
            _ => scans < if self.descends { TIES_OF_A_DESCENT } else { 1 },
        };
        if !is_allowed {
            return 0;
        }
        self.ties.push(tie);
        self.choices[self.ties.len() - 1].unwrap_or(0)
    }

    /// Whether the candidates are two to eight scans, each of which is joined to another.
    fn is_join_of_scans(&self, candidates: &[Numbered], bound: &Bound) -> bool {
        candidates.iter().all(|(op, it)| it.probe.is_none() && !self.pattern.nodes[*op].is_single)
            && self.pattern.form_a_join(&Vec::from_iter(candidates.iter().map(|it| it.0)), bound)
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
            (Some(_), None) if candidate.class.parent() <= preferred.class.parent() => false,
            _ => self.pattern.narrows(*other, *first),
        };
        Some(1 + candidates[1..].iter().position(ties)?)
    }
}
