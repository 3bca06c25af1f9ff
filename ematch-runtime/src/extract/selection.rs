//! The result of an extractor.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{ClassId, Graph, NodeId};

/// One member of each class that holds a finite term. The chosen nodes form no cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(pub(super) Vec<Option<NodeId>>);

impl Selection {
    /// Chooses among `candidates` from the leaves up, so that no cycle can form. A class gives up its
    /// favourite only when no favourite anywhere has all of its children chosen.
    pub(crate) fn without_cycles(
        graph: &Graph,
        favourites: &[Option<NodeId>],
        candidates: &[NodeId],
    ) -> Self {
        let users = graph.users(candidates.iter().copied());
        let mut waiting = graph.child_counts();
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
        Self(chosen)
    }

    /// The chosen member of a class.
    #[inline]
    pub fn node(&self, class: ClassId) -> Option<NodeId> {
        self.0[class.index()]
    }

    /// The chosen nodes that the roots need, each once and after those of its children.
    ///
    /// A root that holds no finite term is left out.
    pub fn needed(&self, graph: &Graph, roots: &[ClassId]) -> Vec<NodeId> {
        self.needed_by(graph, roots.iter().copied())
    }

    pub(super) fn needed_by(
        &self,
        graph: &Graph,
        roots: impl Iterator<Item = ClassId>,
    ) -> Vec<NodeId> {
        let mut seen = vec![false; graph.class_count()];
        let mut order = Vec::with_capacity(graph.class_count());
        // Each node on the path from a root, with the number of its children that have been visited.
        let mut path = Vec::<(NodeId, u32)>::with_capacity(64);
        let mut enter = |class: ClassId| {
            let is_new = !std::mem::replace(&mut seen[class.index()], true);
            if is_new { self.node(class) } else { None }
        };
        for root in roots {
            let mut next = enter(root).map(|node| (node, 0));
            while let Some((node, visited)) = next {
                let mut children =
                    graph.children(node)[visited as usize..].iter().zip(visited + 1..);
                next = match children.find_map(|(&it, at)| Some((enter(it)?, at))) {
                    Some((child, visited)) => {
                        path.push((node, visited));
                        Some((child, 0))
                    }
                    None => {
                        order.push(node);
                        path.pop()
                    }
                };
            }
        }
        order
    }

    /// The sum of the costs of the nodes that the roots need, each counted once.
    pub fn dag_cost(&self, graph: &Graph, roots: &[ClassId]) -> u128 {
        self.needed(graph, roots).into_iter().map(|node| u128::from(graph.cost(node))).sum()
    }
}
