//! Extraction that pays once for a term that is used several times.

use super::EGraph;
use crate::extract::{self, Graph, Ilp, Selection};
use crate::rules::{ENode, Id, Term};

impl EGraph {
    /// A term for each root, chosen so that the distinct nodes of all together cost little. It never
    /// costs more than the cheapest trees do. The terms share their branches.
    ///
    /// `cost` gives a node's own cost, as [`ENode::cost`] does.
    pub fn extract_dag<'g>(
        &'g self,
        roots: &[Id],
        cost: impl FnMut(&ENode<'g>) -> u64,
    ) -> Vec<Term> {
        self.extract_with(roots, cost, Selection::sharing)
    }

    /// Like [`extract_dag`](Self::extract_dag), by integer linear programming. It also tells whether
    /// the solver proved the terms the cheapest before its time ran out.
    pub fn extract_ilp<'g>(
        &'g self,
        roots: &[Id],
        ilp: Ilp,
        cost: impl FnMut(&ENode<'g>) -> u64,
    ) -> (Vec<Term>, bool) {
        let mut is_optimal = false;
        let terms = self.extract_with(roots, cost, |graph, roots| {
            let outcome = ilp.solve(graph, roots);
            is_optimal = outcome.is_optimal();
            outcome.into_selection()
        });
        (terms, is_optimal)
    }

    fn extract_with<'g>(
        &'g self,
        roots: &[Id],
        mut cost: impl FnMut(&ENode<'g>) -> u64,
        select: impl FnOnce(&Graph, &[extract::ClassId]) -> Selection,
    ) -> Vec<Term> {
        let class = |id: &Id| extract::ClassId::new(self.find(*id).into());
        // A pruned node is offered only where its class has no finite term without it.
        let is_needed = |node| self.cheapest().of(Id(self.graph.class_of(node))).1 == node;
        let nodes: Vec<_> =
            self.node_ids().filter(|&it| !self.is_pruned(it) || is_needed(it)).collect();
        let mut graph = Graph::with_classes(self.graph.class_bound());
        for node in nodes.iter().map(|&id| self.node(id)) {
            graph.add_node(class(&node.class()), cost(&node), node.operands().iter().map(class));
        }
        let selection = select(&graph, &roots.iter().map(class).collect::<Vec<_>>());
        self.terms(roots, |id| {
            nodes[selection.node(class(&id)).expect("every class has a finite term").index()]
        })
    }
}
