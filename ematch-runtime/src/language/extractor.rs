//! The cheapest term of each class, at costs of any type.
//!
//! This is Knuth's generalisation of Dijkstra's algorithm. A class is settled after all that its
//! chosen node uses, so the choice has no cycle whatever the cost function does.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::fmt;

use super::term::{Id, Term};
use super::{EGraph, ENode};
use crate::egraph::NodeId;
use crate::extract::Lists;
use crate::hash::HashMap;

/// The cheapest term of each class of an [`EGraph`].
pub struct Extractor<'g, Cost> {
    egraph: &'g EGraph,
    /// By class.
    best: Vec<Option<(Cost, NodeId)>>,
}

impl EGraph {
    /// The term of a class whose ops have the least sum of declared costs.
    ///
    /// Each call reads the whole e-graph. For many classes, ask one [`extractor`](Self::extractor).
    pub fn extract(&self, id: Id) -> Term {
        let sum = |node: &ENode<'_>, operands: &[u64]| {
            operands.iter().fold(node.cost(), |sum, &cost| sum.saturating_add(cost))
        };
        self.extractor(sum).term(id)
    }

    /// Finds the cheapest term of every class. `cost` gives the cost of a term from its outermost
    /// node and the costs of its operands, and should give no less than any of those.
    ///
    /// Of equally cheap terms, that with the oldest node wins.
    pub fn extractor<Cost: PartialOrd + Clone>(
        &self,
        mut cost: impl FnMut(&ENode<'_>, &[Cost]) -> Cost,
    ) -> Extractor<'_, Cost> {
        let (mut waiting, mut uses) = (vec![0; self.graph.node_bound()], Vec::new());
        for id in self.node_ids() {
            let node = self.node(id);
            waiting[id.index()] = node.operands().len();
            uses.extend(node.operands().iter().map(|operand| (operand.class.index(), id)));
        }
        let users = Lists::group(self.graph.class_bound(), uses.iter().copied());
        let mut found =
            Extractor::<Cost> { egraph: self, best: vec![None; self.graph.class_bound()] };
        let mut ready: Vec<_> = self.node_ids().filter(|id| waiting[id.index()] == 0).collect();
        let (mut offers, mut costs) = (BinaryHeap::new(), Vec::new());
        loop {
            for id in ready.drain(..).filter(|&id| found.is_open(id)) {
                let node = self.node(id);
                costs.clear();
                costs.extend(node.operands().iter().map(|&operand| found.cost(operand).clone()));
                offers.push(Offer(cost(&node, &costs), id));
            }
            let Some(Offer(cost, id)) = offers.pop() else { return found };
            if found.is_open(id) {
                let class = self.graph.class_of(id).index();
                found.best[class] = Some((cost, id));
                for &user in users.get(class) {
                    waiting[user.index()] -= 1;
                    ready.extend((waiting[user.index()] == 0).then_some(user));
                }
            }
        }
    }
}

impl<Cost> Extractor<'_, Cost> {
    fn is_open(&self, node: NodeId) -> bool {
        self.best[self.egraph.graph.class_of(node).index()].is_none()
    }

    fn best(&self, id: Id) -> &(Cost, NodeId) {
        let best = &self.best[self.egraph.find(id).class.index()];
        best.as_ref().expect("a class starts as a finite term")
    }

    /// The cost of a class's cheapest term.
    pub fn cost(&self, id: Id) -> &Cost {
        &self.best(id).0
    }

    /// The cheapest term of a class. A class that it uses twice is one shared branch.
    pub fn term(&self, id: Id) -> Term {
        let (root, mut terms) = (self.egraph.find(id), HashMap::<Id, Term>::default());
        let mut pending = vec![(root, false)];
        while let Some((id, has_operands)) = pending.pop() {
            if terms.contains_key(&id) {
                continue;
            }
            let node = self.egraph.node(self.best(id).1);
            if has_operands {
                let operands = node.operands().iter().map(|operand| terms[operand].clone());
                terms.insert(id, Term::new(node.label(), operands.collect()));
            } else {
                pending.push((id, true));
                pending.extend(node.operands().iter().map(|&operand| (operand, false)));
            }
        }
        terms[&root].clone()
    }
}

impl<Cost> fmt::Debug for Extractor<'_, Cost> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor").finish_non_exhaustive()
    }
}

/// A node and the cost of its cheapest term. The greatest is the cheapest, and then the oldest.
struct Offer<Cost>(Cost, NodeId);

impl<Cost: PartialOrd> Ord for Offer<Cost> {
    fn cmp(&self, other: &Self) -> Ordering {
        // A cost that does not compare with itself, as a NaN, loses to any that does.
        let is_number = |cost: &Cost| cost.partial_cmp(cost).is_some();
        let by_cost = other.0.partial_cmp(&self.0);
        let by_cost = by_cost.unwrap_or_else(|| is_number(&self.0).cmp(&is_number(&other.0)));
        by_cost.then(other.1.cmp(&self.1))
    }
}

impl<Cost: PartialOrd> PartialOrd for Offer<Cost> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<Cost: PartialOrd> PartialEq for Offer<Cost> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<Cost: PartialOrd> Eq for Offer<Cost> {}
