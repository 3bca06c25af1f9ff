//! A cheap selection where a shared node counts once. Finding the cheapest is NP-hard.
//!
//! It starts from the cheapest trees and descends. To leave a local minimum it finds the cheapest
//! trees again at other prices: what the program has is free, but for a few nodes that it must do
//! without, and some others are free on trial, since one that pays only when shared is never worth
//! it to its first user. The prices come from a fixed sequence, so every run gives the same result.

use super::descent::Descent;
use super::{ClassId, Graph, Lists, NodeId, Role, Selection, TreeCost, Trees};

/// All rounds together look at about this many nodes, so the time is linear in a large graph.
const WORK: usize = 1 << 20;
const MIN_ROUNDS: usize = 2;
/// How many rounds in a row may gain nothing, unless the caller has less patience.
const PATIENCE: u64 = 256;
/// A graph with few choices needs few rounds.
const ROUNDS_PER_CHOICE: usize = 4;

impl Selection {
    /// Chooses members so that the roots cost little when each node counts once.
    ///
    /// The result never costs more than the cheapest trees do.
    pub fn sharing(graph: &Graph, roots: &[ClassId]) -> Self {
        Trees::new(graph).into_selection().improved(graph, roots, PATIENCE)
    }

    /// A selection that costs no more than this one, and has favoured nodes where they tie.
    pub(crate) fn preferring(
        self,
        graph: &Graph,
        roots: &[ClassId],
        is_favoured: impl Fn(NodeId) -> bool,
    ) -> Self {
        let mut descent = Descent::new(graph, roots, self);
        descent.prefer(is_favoured);
        descent.into_selection()
    }

    /// A selection that costs less than this one, or else as much.
    pub(crate) fn improved(self, graph: &Graph, roots: &[ClassId], patience: u64) -> Self {
        let members = graph.members();
        let choices = graph.classes().map(|it| members.get(it.index()).len().saturating_sub(1));
        let wanted = choices.sum::<usize>() * ROUNDS_PER_CHOICE;
        let rounds = wanted.min(MIN_ROUNDS.max(WORK / graph.node_count().max(1)));
        let search = Search { graph, roots, members };
        let mut best = search.descend_from(self);
        let (mut current, mut last_gain) = (None, 0);
        for round in 0..rounds as u64 {
            let from = current.as_ref().unwrap_or(&best);
            let next = search.descend_from(search.shake(from, round));
            if next.cost() < best.cost() {
                (best, current, last_gain) = (next, None, round);
            } else if round - last_gain >= patience {
                break;
            } else if next.cost() == best.cost() {
                current = Some(next);
            }
        }
        best.into_selection()
    }
}

struct Search<'g> {
    graph: &'g Graph,
    roots: &'g [ClassId],
    members: Lists<NodeId>,
}

impl<'g> Search<'g> {
    fn descend_from(&self, selection: Selection) -> Descent<'g> {
        let mut descent = Descent::new(self.graph, self.roots, selection);
        descent.descend(&self.members);
        descent
    }

    /// The cheapest trees at the prices of a round. Round 0 only makes the program's nodes free.
    fn shake(&self, from: &Descent<'_>, round: u64) -> Selection {
        let graph = self.graph;
        let dice = scramble(round);
        let (evicted, on_trial) = match round {
            0 => (0, 0),
            _ => ([4, 16, 64, 128][dice as usize % 4], [0, 32, 96, 192][(dice >> 8) as usize % 4]),
        };
        let price = |node: NodeId| {
            let class = graph.class(node);
            let roll = |index: usize, salt: u64| scramble(dice ^ salt ^ (index as u64) << 8) as u8;
            let cost = graph.cost(node);
            if graph.role(node) == Role::Banned {
                TreeCost::INFINITE
            } else if !from.needs(node) {
                (if roll(class.index(), 1) < on_trial { cost / 8 } else { cost }).into()
            } else if self.members.get(class.index()).len() > 1 && roll(node.index(), 2) < evicted {
                cost.max(1).saturating_mul(8).into()
            } else {
                TreeCost::default()
            }
        };
        let prices: Vec<TreeCost> = graph.nodes().map(price).collect();
        Trees::with_prices(graph, |node| prices[node.index()]).into_selection()
    }
}

/// The output function of SplitMix64.
fn scramble(seed: u64) -> u64 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
