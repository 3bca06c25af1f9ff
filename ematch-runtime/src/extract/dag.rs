//! A cheap selection where a shared node counts once. Finding the cheapest is NP-hard.
//!
//! It starts from the cheapest trees, and changes one class at a time while that gains. To escape a
//! local minimum it finds the cheapest trees again at other prices. What the program has is free,
//! except for a few nodes that are made expensive. Some other nodes are made cheap for the round,
//! since one that pays only when shared is never worth it to its first user.
//! The prices come from a fixed sequence, so every run gives the same result.

use super::descent::Descent;
use super::small_trees::MAX_SWEEPS;
use super::{ClassId, Graph, Lists, NodeId, Role, Selection, TreeCost, Trees};

/// All rounds together look at about this many nodes, so the time is linear in a large graph.
const WORK: usize = 1 << 20;
const MIN_ROUNDS: usize = 2;
const MAX_COMPLETIONS: usize = 4;
/// How many rounds in a row may gain nothing, unless the caller has less patience.
const PATIENCE: u64 = 256;
/// The same for a program that is one of many to be improved.
const QUICK_PATIENCE: u64 = 2;
/// A graph with few choices needs few rounds.
const ROUNDS_PER_CHOICE: usize = 4;

impl Selection {
    /// Chooses members so that the roots cost little when each node counts once.
    ///
    /// The result never costs more than the cheapest trees do.
    pub fn sharing(graph: &Graph, roots: &[ClassId]) -> Self {
        Trees::new(graph).into_selection().improved(graph, roots, PATIENCE)
    }

    /// Improves on a program, whose nodes are given each after its children. It is much faster than
    /// [`sharing`](Self::sharing), and needs every cost to be above zero.
    pub(crate) fn improving(graph: &Graph, roots: &[ClassId], program: &[NodeId]) -> Self {
        let mut familiar = Self(vec![None; graph.class_count()]);
        for &node in program.iter().filter(|&&node| graph.role(node) != Role::Banned) {
            if graph.children(node).iter().all(|&child| familiar.node(child).is_some()) {
                familiar.0[graph.class(node).index()].get_or_insert(node);
            }
        }
        let is_whole = roots.iter().all(|&root| familiar.node(root).is_some());
        if is_whole && graph.node_count() == graph.class_count() {
            return familiar;
        }
        let search = DagSearch { graph, roots, members: graph.members() };
        let trees = Trees::new(graph).into_selection();
        let starts = is_whole.then_some(familiar).into_iter().chain([trees]);
        let ends = starts.map(|start| search.descend_with_completions(start));
        let best = ends.min_by_key(Descent::cost).expect("there is a start");
        // A completion has done what round 0 would.
        search.shake_until_stuck(best, 1, QUICK_PATIENCE)
    }

    /// A selection that costs less than this one, or else as much.
    pub(crate) fn improved(self, graph: &Graph, roots: &[ClassId], patience: u64) -> Self {
        let search = DagSearch { graph, roots, members: graph.members() };
        search.shake_until_stuck(search.descend_from(self), 0, patience)
    }
}

struct DagSearch<'g> {
    graph: &'g Graph,
    roots: &'g [ClassId],
    members: Lists<NodeId>,
}

impl<'g> DagSearch<'g> {
    fn descend_from(&self, selection: Selection) -> Descent<'g> {
        let mut descent = Descent::new(self.graph, self.roots, selection);
        descent.descend(&self.members);
        descent
    }

    /// Descends from other starts, until so many rounds in a row have gained nothing.
    fn shake_until_stuck(
        &self,
        mut best: Descent<'g>,
        first_round: u64,
        patience: u64,
    ) -> Selection {
        let Self { graph, members, .. } = self;
        let choices = graph.classes().map(|it| members.get(it.index()).len().saturating_sub(1));
        let wanted = choices.sum::<usize>() * ROUNDS_PER_CHOICE;
        let rounds = wanted.min(MIN_ROUNDS.max(WORK / graph.node_count().max(1)));
        let (mut current, mut last_gain) = (None, 0);
        let order = if rounds > 0 { best.nodes_in_order() } else { Vec::new() };
        for round in first_round..rounds as u64 {
            let from = current.as_ref().unwrap_or(&best);
            let next = self.descend_from(self.shake(from, &order, round));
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

    /// Descends for as long as it pays to give the classes that are not needed new members.
    fn descend_with_completions(&self, start: Selection) -> Descent<'g> {
        let mut best = self.descend_from(self.completed(start.needed(self.graph, self.roots)));
        for _ in 1..MAX_COMPLETIONS {
            let completed = self.completed(self.graph.nodes().filter(|&it| best.needs(it)));
            if completed == *best.selection() {
                break;
            }
            let next = self.descend_from(completed);
            if next.cost() >= best.cost() {
                break;
            }
            best = next;
        }
        best
    }

    /// Keeps the nodes that the roots need, and gives each other class the tree that adds least.
    fn completed(&self, needed: impl IntoIterator<Item = NodeId>) -> Selection {
        let graph = self.graph;
        let (mut chosen, mut costs) =
            (vec![None; graph.class_count()], vec![u64::MAX; graph.class_count()]);
        for node in needed {
            (chosen[graph.class(node).index()], costs[graph.class(node).index()]) = (Some(node), 0);
        }
        let mut open = Vec::with_capacity(graph.node_count());
        open.extend(graph.allowed_nodes().filter(|&it| costs[graph.class(it).index()] > 0));
        for _ in 0..MAX_SWEEPS {
            let mut has_fallen = false;
            for &node in &open {
                let children = graph.children(node).iter().map(|child| costs[child.index()]);
                let (class, cost) = (
                    graph.class(node).index(),
                    children.fold(graph.cost(node), u64::saturating_add),
                );
                if cost < costs[class] {
                    (chosen[class], costs[class], has_fallen) = (Some(node), cost, true);
                }
            }
            if !has_fallen {
                break;
            }
        }
        Selection(chosen)
    }

    /// The cheapest trees at the prices of a round. Round 0 only makes the program's nodes free.
    fn shake(&self, from: &Descent<'_>, order: &[NodeId], round: u64) -> Selection {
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
        Trees::with_prices(graph, order.iter().copied(), |node| prices[node.index()])
            .into_selection()
    }
}

/// The output function of SplitMix64.
fn scramble(seed: u64) -> u64 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
