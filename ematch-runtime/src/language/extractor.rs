//! The cheapest term of each class, at costs of any type.
//!
//! This is Knuth's generalisation of Dijkstra's algorithm. A class is settled after all that its
//! chosen node uses, so the choice has no cycle whatever the cost function does.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::convert::Infallible;
use std::fmt;

use super::EGraph;
use crate::egraph::NodeId;
use crate::extract::Lists;
use crate::hash::HashMap;
use crate::rules::{ENode, Id, Term};

/// The cheapest term of each class of an [`EGraph`].
pub struct Extractor<'g, Cost> {
    egraph: &'g EGraph,
    choices: Choices<Cost>,
}

/// For each canonical class, the cost and the outermost node of its cheapest term.
#[derive(Clone)]
pub(super) struct Choices<Cost>(Vec<Option<(Cost, NodeId)>>);

impl<Cost> Choices<Cost> {
    pub(super) fn of(&self, class: Id) -> &(Cost, NodeId) {
        self.0[class.0.index()].as_ref().expect("a class starts as a finite term")
    }

    fn is_open(&self, class: Id) -> bool {
        self.0[class.0.index()].is_none()
    }
}

impl EGraph {
    /// The term of a class whose ops have the least sum of declared costs.
    ///
    /// The first call after a change reads the whole e-graph, and later ones only their own term.
    pub fn extract(&self, id: Id) -> Term {
        self.terms(&[id], |class| self.cheapest().of(class).1).remove(0)
    }

    pub(super) fn cheapest(&self) -> &Choices<u64> {
        let sum = |node: &ENode<'_>, operands: &[u64]| {
            operands.iter().fold(node.cost(), |sum, &cost| sum.saturating_add(cost))
        };
        self.cheapest.get_or_init(|| self.extractor(sum).choices)
    }

    /// Finds the cheapest term of every class. `cost` gives the cost of a term from its outermost
    /// node and the costs of its operands, and should give no less than any of those.
    ///
    /// Of equally cheap terms, that with the oldest node wins.
    pub fn extractor<Cost: PartialOrd + Clone>(
        &self,
        mut cost: impl FnMut(&ENode<'_>, &[Cost]) -> Cost,
    ) -> Extractor<'_, Cost> {
        let Ok(extractor) =
            self.try_extractor(|node, costs| Ok::<_, Infallible>(cost(node, costs)));
        extractor
    }

    /// Like [`extractor`](Self::extractor), with a cost function that may fail.
    ///
    /// # Errors
    /// The first that `cost` gives.
    pub fn try_extractor<Cost: PartialOrd + Clone, E>(
        &self,
        mut cost: impl FnMut(&ENode<'_>, &[Cost]) -> Result<Cost, E>,
    ) -> Result<Extractor<'_, Cost>, E> {
        let (mut waiting, mut uses) = (vec![0u32; self.graph.node_bound()], Vec::new());
        for id in self.node_ids() {
            let node = self.node(id);
            waiting[id.index()] = node.operands().len() as u32;
            uses.extend(node.operands().iter().map(|operand| (operand.0.0, id)));
        }
        let uses = uses.iter().map(|&(class, user)| (class as usize, user));
        let users = Lists::group(self.graph.class_bound(), uses);
        let mut choices = Choices::<Cost>(vec![None; self.graph.class_bound()]);
        let mut ready: Vec<_> = self.node_ids().filter(|id| waiting[id.index()] == 0).collect();
        let (mut candidates, mut costs) = (BinaryHeap::new(), Vec::new());
        // The best candidate of each class so far. Most nodes lose to it, and so stay off the heap.
        let mut best: Vec<Option<CostedNode<Cost>>> = vec![None; self.graph.class_bound()];
        loop {
            for id in ready.drain(..).filter(|&id| choices.is_open(Id(self.graph.class_of(id)))) {
                let node = self.node(id);
                costs.clear();
                costs.extend(node.operands().iter().map(|&operand| choices.of(operand).0.clone()));
                let (cost, is_pruned) = (cost(&node, &costs)?, self.is_pruned(id));
                let (candidate, best) =
                    (CostedNode { cost, node: id, is_pruned }, &mut best[node.class().0.index()]);
                if best.as_ref().is_none_or(|best| candidate >= *best) {
                    candidates.push(best.insert(candidate).clone());
                }
            }
            let Some(CostedNode { cost, node, .. }) = candidates.pop() else {
                return Ok(Extractor { egraph: self, choices });
            };
            let class = self.graph.class_of(node);
            if choices.is_open(Id(class)) {
                choices.0[class.index()] = Some((cost, node));
                for &user in users.get(class.index()) {
                    waiting[user.index()] -= 1;
                    ready.extend((waiting[user.index()] == 0).then_some(user));
                }
            }
        }
    }

    /// The term of each root that a choice of one node for each canonical class gives. The choice
    /// must have no cycle. A class that is used twice is one shared branch.
    pub(super) fn terms(&self, roots: &[Id], chosen: impl Fn(Id) -> NodeId) -> Vec<Term> {
        let mut terms = HashMap::<Id, Term>::default();
        let mut pending: Vec<_> = roots.iter().map(|&root| (self.find(root), None)).collect();
        while let Some((class, opened)) = pending.pop() {
            match opened {
                None if terms.contains_key(&class) => {}
                None => {
                    let node = self.node(chosen(class));
                    let operands = node.operands.clone();
                    pending.push((class, Some(node)));
                    pending.extend(operands.into_iter().map(|operand| (operand, None)));
                }
                Some(node) => {
                    let term = node.with_operands(node.operands().iter().map(|it| &terms[it]));
                    terms.insert(class, term);
                }
            }
        }
        roots.iter().map(|&root| terms[&self.find(root)].clone()).collect()
    }
}

impl<'g, Cost> Extractor<'g, Cost> {
    /// The cost of a class's cheapest term.
    pub fn cost(&self, id: Id) -> &Cost {
        &self.choices.of(self.egraph.find(id)).0
    }

    /// The outermost node of a class's cheapest term.
    pub fn node(&self, id: Id) -> ENode<'g> {
        self.egraph.node(self.choices.of(self.egraph.find(id)).1)
    }

    /// The cheapest term of a class. A class that it uses twice is one shared branch.
    pub fn term(&self, id: Id) -> Term {
        self.egraph.terms(&[id], |class| self.choices.of(class).1).remove(0)
    }
}

impl<Cost> fmt::Debug for Extractor<'_, Cost> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor").finish_non_exhaustive()
    }
}

/// A node and the cost of its cheapest term. The greatest is the cheapest, and then the oldest. A
/// pruned node comes after all others.
#[derive(Clone)]
struct CostedNode<Cost> {
    cost: Cost,
    node: NodeId,
    is_pruned: bool,
}

impl<Cost: PartialOrd> Ord for CostedNode<Cost> {
    fn cmp(&self, other: &Self) -> Ordering {
        // A cost that does not compare with itself, as a NaN, loses to any that does.
        let is_number = |cost: &Cost| cost.partial_cmp(cost).is_some();
        let by_cost = other.cost.partial_cmp(&self.cost);
        let by_cost = by_cost.unwrap_or_else(|| is_number(&self.cost).cmp(&is_number(&other.cost)));
        other.is_pruned.cmp(&self.is_pruned).then(by_cost).then(other.node.cmp(&self.node))
    }
}

impl<Cost: PartialOrd> PartialOrd for CostedNode<Cost> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<Cost: PartialOrd> PartialEq for CostedNode<Cost> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<Cost: PartialOrd> Eq for CostedNode<Cost> {}
