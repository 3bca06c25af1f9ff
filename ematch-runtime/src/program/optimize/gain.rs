//! What a placement gains, and whether it opens the way to more.

use smallvec::SmallVec;

use super::candidates::Candidates;
use super::control_flow::ControlFlow;
use super::head_facts::Hazard;
use super::placement::{Instance, Operand, Placement};
use super::terms::Terms;
use crate::hash::HashSet;
use crate::ir::Action;
use crate::program::Costs;
use crate::program::import::Use;
use crate::program::outline::Role;

/// What some ops cost, in three measures.
#[derive(Clone, Copy, Debug, Default)]
struct Total {
    /// Each op counts once.
    plain: u128,
    /// Each counts as often as the loops around it run it.
    weighted: u128,
    /// Each counts once for each branch that can pass it by. More of this is better.
    avoidable: u128,
}

/// How the program that a placement gives compares with the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gain {
    /// It is better in some measure, and neither longer nor slower.
    Some,
    None,
    /// It costs more, with each op counted once or as often as it runs.
    Loss,
}

/// Unless it `weighs`, a program that runs its ops more often is no loss.
pub(super) fn gain(
    candidates: &Candidates<'_>,
    placement: &Placement,
    flow: &ControlFlow<'_>,
    costs: &Costs,
    weighs: bool,
) -> Gain {
    let add = |total: Total, (cost, position): (u64, u32)| Total {
        plain: total.plain + u128::from(cost),
        weighted: total.weighted + u128::from(cost) * u128::from(flow.weight(position)),
        avoidable: total.avoidable + u128::from(cost) * u128::from(flow.conditions(position)),
    };
    let sites = candidates.unit.outline.sites.iter().zip(&placement.is_live).zip(0..);
    let dead =
        sites.filter(|((site, is_live), _)| !**is_live && !matches!(site.role, Role::Node(_)));
    let dead =
        dead.map(|((site, _), position)| (costs.counted(candidates.module, site.op), position));
    let cost_of = |node: crate::extract::NodeId| candidates.nodes[node.index()].cost;
    let computed = candidates
        .input
        .computed
        .iter()
        .map(|&it| (cost_of(candidates.node_of(it)), candidates.position_of(it)));
    let before = dead.chain(computed).fold(Total::default(), add);
    let after = placement
        .instances
        .iter()
        .map(|it| (cost_of(it.node), it.position))
        .fold(Total::default(), add);
    if after.plain > before.plain || (weighs && after.weighted > before.weighted) {
        Gain::Loss
    } else if after.plain < before.plain
        || after.weighted < before.weighted
        || after.avoidable > before.avoidable
    {
        Gain::Some
    } else {
        Gain::None
    }
}

/// Whether a placement makes a constant of what decides a branch or bounds a loop.
pub(super) fn decides_control(candidates: &Candidates<'_>, placement: &Placement) -> bool {
    let uses = candidates.unit.uses.iter().zip(&candidates.input.used).zip(&placement.slots);
    uses.into_iter().any(|((it, &original), slot)| {
        let was_constant = || candidates.facts(candidates.node_of(candidates.input.without_assumptions(original))).is_constant;
        let is_constant = matches!(*slot, Some(Operand::Result(new, _)) if candidates.facts(placement.instances[new].node).is_constant);
        is_constant
            && !was_constant()
            && match candidates.module.action(candidates.unit.outline.sites[it.position as usize].op) {
                Some(Action::Choice { .. }) => true,
                Some(Action::Branch(branch)) => branch.jump.is_some() && it.operand == Some(0),
                Some(Action::For(for_loop)) => it.operand.is_some_and(|it| !for_loop.initial.contains(&(it as usize))),
                _ => false,
            }
    })
}

/// Whether a new import of the result would know more than this one did: if an op has sunk under a
/// condition, a division has left a loop, or a branch has a new condition.
pub(super) fn reveals_more(
    candidates: &Candidates<'_>,
    placement: &Placement,
    flow: &ControlFlow<'_>,
) -> bool {
    let has_moved = |it: &Instance| {
        let (facts, origin) = (candidates.facts(it.node), candidates.nodes[it.node.index()].origin);
        let has_sunk = || {
            flow.conditions(it.position) > flow.conditions(origin) && !is_at_home(candidates, it)
        };
        let has_left_loop =
            facts.hazard != Hazard::None && flow.weight(it.position) < flow.weight(origin);
        (facts.is_bool && !facts.is_constant && has_sunk()) || has_left_loop
    };
    let is_new_condition = |(it, slot): (&Use, &Option<Operand>)| {
        let Some(Operand::Result(new, _)) = *slot else { return false };
        let node = placement.instances[new].node;
        let op = candidates.unit.outline.sites[it.position as usize].op;
        candidates.facts(node).is_bool
            && candidates.nodes[node.index()].original.is_none()
            && matches!(
                candidates.module.action(op),
                Some(Action::Branch(_) | Action::Choice { .. })
            )
    };
    placement.instances.iter().any(has_moved)
        || candidates.unit.uses.iter().zip(&placement.slots).any(is_new_condition)
}

/// Whether the input computed the value of an instance at the same point.
fn is_at_home(candidates: &Candidates<'_>, instance: &Instance) -> bool {
    let homes = candidates.homes(candidates.graph.class(instance.node));
    homes.binary_search_by_key(&instance.position, |&it| candidates.position_of(it)).is_ok()
}

/// Whether two chosen nodes differ only in their assumptions. A round without facts merges them.
pub(super) fn has_duplicates(candidates: &Candidates<'_>, terms: &Terms) -> bool {
    let graph = &candidates.graph;
    let (mut plain, mut seen): (Vec<_>, _) = (graph.classes().collect(), HashSet::default());
    terms.nodes.iter().any(|&node| {
        let children: SmallVec<[_; 4]> =
            graph.children(node).iter().map(|child| plain[child.index()]).collect();
        if candidates.facts(node).is_assumption {
            plain[graph.class(node).index()] = children[0];
            return false;
        }
        !children.is_empty()
            && !seen.insert(super::poison::OpKey::with_operands(candidates, node, children))
    })
}
