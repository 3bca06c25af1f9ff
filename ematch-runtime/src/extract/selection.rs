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
        let mut seen = vec![false; graph.class_count()];
        let mut order = Vec::with_capacity(graph.class_count());
        // Each node on the path from a root, with the children that are yet to be visited.
        let mut path = Vec::with_capacity(graph.class_count().min(64) + 1);
        path.push((None, roots.iter()));
        while let Some((parent, children)) = path.last_mut() {
            let unseen = children.find(|it| !std::mem::replace(&mut seen[it.index()], true));
            match unseen.map(|&class| self.node(class)) {
                Some(Some(node)) => path.push((Some(node), graph.children(node).iter())),
                Some(None) => {}
                None => {
                    order.extend(*parent);
                    path.pop();
                }
            }
        }
        order
    }

    /// The sum of the costs of the nodes that the roots need, each counted once.
    pub fn dag_cost(&self, graph: &Graph, roots: &[ClassId]) -> u128 {
        self.needed(graph, roots).into_iter().map(|node| u128::from(graph.cost(node))).sum()
    }
}
