//! Paths in the closure's trees.
//!
//! Many long paths may overlap, and walking each would take quadratic time. So a long one is cut
//! into a logarithmic number of *leaps* (skew-binary jump pointers). A term's leap goes
//! 2^k - 1 edges up, and consists of one edge and two shorter leaps, so paths share them.

use super::closure::{ProofEdge, TermId};

/// A path of up to this many edges is walked edge by edge.
const SHORT: u32 = 32;

/// A part of a path: two terms, and the edge between them unless they are a leap apart.
pub(super) type Stretch = ([TermId; 2], Option<ProofEdge>);

pub(super) struct ProofForest<'c> {
    edges: &'c [Option<ProofEdge>],
    /// The depth of each term and the end of its leap, once a path has needed them.
    heights: Vec<Option<(u32, TermId)>>,
}

impl<'c> ProofForest<'c> {
    pub(super) fn new(edges: &'c [Option<ProofEdge>]) -> Self {
        Self { edges, heights: vec![None; edges.len()] }
    }

    /// The path between two terms of one tree. It is never a single leap.
    pub(super) fn path(&mut self, ends: [TermId; 2]) -> Vec<Stretch> {
        ends.into_iter().for_each(|term| self.measure(term));
        let leaping = self.climb(ends, true);
        let length = |(ends, _): &Stretch| self.height(ends[0]).0.abs_diff(self.height(ends[1]).0);
        let is_short = leaping.iter().map(length).sum::<u32>() <= SHORT;
        if is_short { self.climb(ends, false) } else { leaping }
    }

    /// Walks from both ends toward the root, up to their lowest common ancestor.
    fn climb(&self, mut ends: [TermId; 2], may_leap: bool) -> Vec<Stretch> {
        let mut halves: [Vec<Stretch>; 2] = [Vec::new(), Vec::new()];
        while ends[0] != ends[1] {
            let [first, second] = ends.map(|term| self.height(term));
            let is_level = first.0 == second.0;
            let deeper = usize::from(second.0 > first.0);
            let is_below_meeting = match is_level {
                true => first.1 != second.1,
                false => self.height([first, second][deeper].1).0 >= first.0.min(second.0),
            };
            let leaps = may_leap && is_below_meeting && halves.iter().any(|it| !it.is_empty());
            for side in (0..2).filter(|&side| is_level || side == deeper) {
                let edge = self.edges[ends[side].index()].expect("equal terms share a tree");
                let next = if leaps { self.height(ends[side]).1 } else { edge.to };
                halves[side].push(([ends[side], next], (next == edge.to).then_some(edge)));
                ends[side] = next;
            }
        }
        let [mut path, descent] = halves;
        path.extend(descent.into_iter().rev().map(|([lower, upper], edge)| {
            let reversed =
                |it: ProofEdge| ProofEdge { to: lower, is_backward: !it.is_backward, ..it };
            ([upper, lower], edge.map(reversed))
        }));
        path
    }

    fn height(&self, term: TermId) -> (u32, TermId) {
        self.heights[term.index()].expect("the ancestors of both ends are measured")
    }

    fn measure(&mut self, term: TermId) {
        let parent = |term: &TermId| self.edges[term.index()].map(|edge| edge.to);
        let ancestors = std::iter::successors(Some(term), parent);
        let new: Vec<_> = ancestors.take_while(|it| self.heights[it.index()].is_none()).collect();
        for term in new.into_iter().rev() {
            let height = self.edges[term.index()].map_or((0, term), |edge| {
                let (depth, leap) = self.height(edge.to);
                let (leap_depth, second_leap) = self.height(leap);
                let are_alike = depth - leap_depth == leap_depth - self.height(second_leap).0;
                (depth + 1, if are_alike { second_leap } else { edge.to })
            });
            self.heights[term.index()] = Some(height);
        }
    }
}
