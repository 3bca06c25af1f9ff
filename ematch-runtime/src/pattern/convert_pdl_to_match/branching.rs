//! The minimum spanning arborescence of a small directed graph, by Edmonds' algorithm.

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) source: usize,
    pub(super) target: usize,
    pub(super) cost: usize,
}

/// The indices of the cheapest edges by which `root` reaches every node, if it does. Of two edges
/// that cost the same the earlier wins. Each recursive call has fewer nodes.
pub(super) fn cheapest_branching(nodes: usize, edges: &[Edge], root: usize) -> Option<Vec<usize>> {
    let mut entering: Vec<Option<usize>> = vec![None; nodes];
    for (index, edge) in edges.iter().enumerate() {
        let is_cheaper = entering[edge.target].is_none_or(|best| edge.cost < edges[best].cost);
        if edge.target != root && edge.source != edge.target && is_cheaper {
            entering[edge.target] = Some(index);
        }
    }
    if entering.iter().flatten().count() + 1 < nodes {
        return None;
    }
    let parent = |node: usize| entering[node].map(|edge| edges[edge].source);
    let ancestors = |node| std::iter::successors(parent(node), |&node| parent(node)).take(nodes);
    let Some(start) = (0..nodes).find(|&node| ancestors(node).any(|other| other == node)) else {
        return Some(entering.into_iter().flatten().collect());
    };

    // Contract the cycle into node 0. To enter it somewhere saves the cycle's own edge there.
    let mut renamed = vec![None; nodes];
    ancestors(start).for_each(|node| renamed[node] = Some(0));
    let mut fresh = 1..;
    let renamed: Vec<usize> = renamed.iter().filter_map(|it| it.or_else(|| fresh.next())).collect();
    let own_edge = |node: usize| entering[node].filter(|_| renamed[node] == 0);
    let contract = |edge: &Edge| Edge {
        source: renamed[edge.source],
        target: renamed[edge.target],
        cost: edge.cost.saturating_sub(own_edge(edge.target).map_or(0, |own| edges[own].cost)),
    };
    let contracted: Vec<Edge> = edges.iter().map(contract).collect();
    let mut tree = cheapest_branching(fresh.start, &contracted, renamed[root])?;
    let entry = tree.iter().map(|&edge| edges[edge].target).find(|&node| renamed[node] == 0)?;
    tree.extend((0..nodes).filter(|&node| node != entry).filter_map(own_edge));
    Some(tree)
}

#[cfg(test)]
mod tests {
    use super::{Edge, cheapest_branching};

    fn solve(nodes: usize, edges: &[(usize, usize, usize)]) -> Option<Vec<usize>> {
        let edge = |&(source, target, cost)| Edge { source, target, cost };
        let mut tree = cheapest_branching(nodes, &edges.iter().map(edge).collect::<Vec<_>>(), 0)?;
        tree.sort_unstable();
        Some(tree)
    }

    #[test]
    fn a_cycle_is_entered_where_that_saves_most() {
        assert_eq!(solve(3, &[(0, 1, 5), (0, 2, 6), (1, 2, 4), (2, 1, 1)]), Some(vec![1, 3]));
    }

    #[test]
    fn a_cycle_that_the_root_cannot_reach_has_no_tree() {
        assert_eq!(solve(3, &[(1, 2, 1), (2, 1, 1)]), None);
    }
}
