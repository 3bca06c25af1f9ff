//! What each candidate costs the selection.

use super::candidates::Candidates;
use super::control_flow::ControlFlow;
use super::head_facts::Hazard;
use super::{Stage, Stages};
use crate::extract::{NodeId, Role};

/// An op with an attribute of this name is never created.
const PRUNED: &str = "equivalence.pruned";
/// Prices count costs in this unit. The remainder breaks ties: for fewer ops, then for the input's.
pub(super) const PRICE_OF_COST: u64 = 256;
/// Higher costs count as this one, so that no sum of prices overflows.
const MAX_COST: u64 = 1 << 48;

/// What a selection minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pricing {
    /// Each op counts as often as it would run.
    Weighted,
    /// Each op counts once.
    Plain,
    /// The same, and only the input's ops may be chosen.
    InputOnly,
}

impl Candidates<'_> {
    /// Prices all nodes, and bans just those that are never to be chosen.
    pub fn set_prices(&mut self, pricing: Pricing, flow: &ControlFlow<'_>, stages: Stages) {
        let can_move = pricing == Pricing::Weighted && stages.has(Stage::Placement);
        let ready = can_move.then(|| self.ready_points());
        for node in self.graph.nodes() {
            let (candidate, facts) = (self.nodes[node.index()], self.facts(node));
            let weight = match &ready {
                Some(ready) => flow
                    .weight(flow.hoisted(candidate.origin, |point| ready[node.index()] <= point)),
                None if pricing == Pricing::Weighted => flow.weight(candidate.origin),
                None => 1,
            };
            let is_op = self.heads.op(candidate.head).is_some() && !facts.is_assumption;
            let tie = if is_op { 8 } else { 1 } + u64::from(candidate.original.is_none());
            self.graph.set_cost(
                node,
                candidate.cost.saturating_mul(weight).min(MAX_COST) * PRICE_OF_COST + tie,
            );

            let is_only_the_inputs = pricing == Pricing::InputOnly
                || !candidate.is_priced
                || facts.is_assumption
                || facts.hazard == Hazard::Load
                || facts.tags.get(PRUNED).is_some();
            // A branch can be folded only if its condition is written as a constant.
            let hides_a_number =
                facts.is_assumption && facts.is_bool && self.has_constant(self.graph.class(node));
            let is_banned = candidate.is_banned
                || (is_only_the_inputs && candidate.original.is_none())
                || (hides_a_number && pricing != Pricing::InputOnly);
            let role = if facts.is_constant { Role::Constant } else { Role::Plain };
            self.graph.set_role(node, if is_banned { Role::Banned } else { role });
        }
    }

    /// For each node, about the first point at which it can be computed. Nodes mostly come after
    /// their children, so two sweeps are enough for an estimate.
    fn ready_points(&self) -> Vec<u32> {
        let graph = &self.graph;
        let own: Vec<_> = graph.nodes().map(|node| self.ready_by_itself(node)).collect();
        let ready = |node: NodeId, earliest: &[u32]| {
            let operands = graph.children(node).iter().map(|child| earliest[child.index()]);
            operands.fold(own[node.index()], u32::max)
        };
        let mut earliest = vec![u32::MAX; graph.class_count()];
        graph.nodes().chain(graph.nodes()).for_each(|node| {
            let class = graph.class(node).index();
            earliest[class] = earliest[class].min(ready(node, &earliest));
        });
        graph.nodes().map(|node| ready(node, &earliest)).collect()
    }

    fn ready_by_itself(&self, node: NodeId) -> u32 {
        match self.leaf_availability(node) {
            Some(availability) => availability.start(),
            None if self.facts(node).hazard == Hazard::None
                || super::anchors::safe_divisor(self, node).is_some() =>
            {
                0
            }
            None => self.nodes[node.index()].origin,
        }
    }
}
