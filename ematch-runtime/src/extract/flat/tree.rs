//! The cheapest tree of each class, where a shared operand is paid for at each use.
//!
//! Costs come first and choices second, so the choice does not depend on how the costs were found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{ClassId, Graph, NodeId, Selection, TreeCost};

/// A sweep reads memory in order, and a few settle most graphs. This many cost about as much as
/// the search by priority, which settles any graph.
const MAX_SWEEPS: usize = 8;

/// The cheapest tree of each class, found in O(n log n).
#[derive(Clone, Debug)]
pub struct Trees {
    costs: Vec<TreeCost>,
    selection: Selection,
}

impl Trees {
    /// Finds the cheapest trees.
    pub fn new(graph: &Graph) -> Self {
        let mut costs = vec![TreeCost::INFINITE; graph.class_count()];
        if (0..MAX_SWEEPS).all(|_| sweep(graph, &mut costs)) {
            settle_cheapest_first(graph, &mut costs);
        }
        let selection = choose(graph, &costs);
        Self { costs, selection }
    }

    /// The cost of a class's cheapest tree, unless it holds no finite term.
    pub fn cost(&self, class: ClassId) -> Option<TreeCost> {
        Some(self.costs[class.index()]).filter(|&cost| cost != TreeCost::INFINITE)
    }

    /// The root of each class's cheapest tree.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The same as [`selection`](Self::selection), by value.
    pub fn into_selection(self) -> Selection {
        self.selection
    }
}

#[inline]
fn tree_cost(graph: &Graph, costs: &[TreeCost], node: NodeId) -> TreeCost {
    let children = graph.children(node).iter();
    children.fold(graph.cost(node).into(), |sum, child| sum + costs[child.index()])
}

/// Lowers each class's cost to that of its members, and tells whether any fell.
fn sweep(graph: &Graph, costs: &mut [TreeCost]) -> bool {
    let mut changed = false;
    for node in graph.nodes() {
        let cost = tree_cost(graph, costs, node);
        let best = &mut costs[graph.class(node).index()];
        if cost < *best {
            *best = cost;
            changed = true;
        }
    }
    changed
}

/// Knuth's generalisation of Dijkstra's algorithm. `costs` holds upper bounds on entry.
fn settle_cheapest_first(graph: &Graph, costs: &mut [TreeCost]) {
    let users = graph.users(graph.nodes());
    let mut waiting = child_counts(graph);
    let bounded = graph.classes().filter(|class| costs[class.index()] != TreeCost::INFINITE);
    let mut queue: BinaryHeap<_> = bounded.map(|it| Reverse((costs[it.index()], it))).collect();
    while let Some(Reverse((cost, class))) = queue.pop() {
        if cost != costs[class.index()] {
            continue;
        }
        for &user in users.get(class.index()) {
            waiting[user.index()] -= 1;
            if waiting[user.index()] == 0 {
                let (cost, class) = (tree_cost(graph, costs, user), graph.class(user));
                if cost < costs[class.index()] {
                    costs[class.index()] = cost;
                    queue.push(Reverse((cost, class)));
                }
            }
        }
    }
}

fn child_counts(graph: &Graph) -> Vec<u32> {
    graph.nodes().map(|node| graph.children(node).len() as u32).collect()
}

fn choose(graph: &Graph, costs: &[TreeCost]) -> Selection {
    let is_cheapest = |&node: &NodeId| {
        let cost = tree_cost(graph, costs, node);
        cost == costs[graph.class(node).index()] && cost != TreeCost::INFINITE
    };
    let cheapest: Vec<NodeId> = graph.nodes().filter(is_cheapest).collect();
    let mut favourites = vec![None; graph.class_count()];
    for &node in &cheapest {
        let favourite = &mut favourites[graph.class(node).index()];
        if favourite.is_none_or(|other| graph.tie_rank(node) < graph.tie_rank(other)) {
            *favourite = Some(node);
        }
    }
    // Where the cost falls along every edge, no path returns to its start.
    let descends = |&node: &NodeId| {
        let own = costs[graph.class(node).index()];
        graph.children(node).iter().all(|child| costs[child.index()] < own)
    };
    if favourites.iter().flatten().all(descends) {
        Selection(favourites)
    } else {
        without_cycles(graph, &favourites, &cheapest)
    }
}

/// Chooses among `candidates` from the leaves up, so that no cycle can form. A class gives up its
/// favourite only when no favourite anywhere has all of its children chosen.
pub(super) fn without_cycles(
    graph: &Graph,
    favourites: &[Option<NodeId>],
    candidates: &[NodeId],
) -> Selection {
    let users = graph.users(candidates.iter().copied());
    let mut waiting = child_counts(graph);
    let entry = |node: NodeId| {
        let is_fallback = favourites[graph.class(node).index()] != Some(node);
        Reverse((is_fallback, graph.tie_rank(node)))
    };
    let leaves = candidates.iter().filter(|node| waiting[node.index()] == 0);
    let mut ready: BinaryHeap<_> = leaves.map(|&node| entry(node)).collect();
    let mut chosen = vec![None; graph.class_count()];
    while let Some(Reverse((_, (_, node)))) = ready.pop() {
        let class = graph.class(node).index();
        if chosen[class].is_some() {
            continue;
        }
        chosen[class] = Some(node);
        for &user in users.get(class) {
            waiting[user.index()] -= 1;
            if waiting[user.index()] == 0 && chosen[graph.class(user).index()].is_none() {
                ready.push(entry(user));
            }
        }
    }
    Selection(chosen)
}
