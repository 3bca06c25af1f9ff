//! The result of an extractor.

use super::{ClassId, Graph, NodeId};

/// One member of each class that holds a finite term. The chosen nodes form no cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(pub(super) Vec<Option<NodeId>>);

impl Selection {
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
        let mut order = Vec::new();
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((class, children_done)) = stack.pop() {
            let Some(node) = self.node(class) else { continue };
            if children_done {
                order.push(node);
            } else if !std::mem::replace(&mut seen[class.index()], true) {
                stack.push((class, true));
                stack.extend(graph.children(node).iter().rev().map(|&child| (child, false)));
            }
        }
        order
    }

    /// The sum of the costs of the nodes that the roots need, each counted once.
    pub fn dag_cost(&self, graph: &Graph, roots: &[ClassId]) -> u128 {
        self.needed(graph, roots).into_iter().map(|node| u128::from(graph.cost(node))).sum()
    }
}
