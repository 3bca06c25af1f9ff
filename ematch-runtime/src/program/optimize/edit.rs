//! The changes that turn a unit into its optimised form.
//!
//! Threads only read the module, so an edit is worked out first and applied later. It needs nothing
//! of the e-graph, whose memory then serves the next unit.

use smallvec::SmallVec;

use super::candidates::Candidates;
use super::placement::{Operand, Placement};
use super::poison::PoisonGuard;
use crate::extract::NodeId;
use crate::hash::HashMap;
use crate::ir::{Body, Module, NewOp, OpId, Position, ValueId};
use crate::program::Transaction;

pub(crate) struct Edit {
    removed: Vec<OpId>,
    /// One for each instance.
    ops: Vec<(EditedOp, SmallVec<[Operand; 2]>)>,
    /// The instances, last first, each with the place before which its run of instances stands.
    order: Vec<(usize, Position)>,
    /// For an op that is no node: the number of an operand, and its new value.
    operands: Vec<(OpId, usize, Operand)>,
    /// For an op with regions: what replaces a value that they capture.
    captures: Vec<(OpId, ValueId, Operand)>,
}

enum EditedOp {
    /// An op of the input, and the values that its body captures.
    Kept(OpId, Vec<ValueId>),
    New(Box<NewOp>),
}

impl Edit {
    pub(super) fn new(
        candidates: &Candidates<'_>,
        poison: &PoisonGuard,
        placement: &Placement,
    ) -> Self {
        let (unit, Placement { instances, slots, is_live }) = (candidates.unit, placement);
        let sites = &unit.outline.sites;
        let kept = kept_sites(candidates, placement);
        let mut stays = is_live.clone();
        kept.iter().flatten().for_each(|&position| stays[position as usize] = true);
        let ops = instances.iter().zip(&kept).map(|(instance, kept)| {
            let op = match kept {
                Some(position) => EditedOp::Kept(
                    sites[*position as usize].op,
                    unit.captures_at(*position).to_vec(),
                ),
                None => EditedOp::New(Box::new(new_op(candidates, poison, instance.node))),
            };
            let count = candidates.graph.children(instance.node).len();
            let operands = slots[instance.first_slot..][..count].iter();
            (op, operands.map(|it| it.expect("each operand was placed")).collect())
        });

        let mut next_live = vec![None; sites.len()];
        for (position, site) in sites.iter().enumerate().rev() {
            let Some(scope) = unit.outline.scope_at(position as u32) else { continue };
            next_live[position] = match is_live[position] {
                true => Some(Position::Before(site.op)),
                false if site.after <= scope.end => next_live[site.after as usize],
                false => Some(Position::End(scope.block)),
            };
        }
        let mut order: Vec<_> = (0..instances.len()).collect();
        order.sort_by_key(|&instance| std::cmp::Reverse(instances[instance].position));
        let place =
            |it: usize| next_live[instances[it].position as usize].expect("it is in a scope");

        let (mut operands, mut captures) = (Vec::new(), Vec::new());
        for (it, &slot) in unit.uses.iter().zip(slots) {
            match (sites[it.position as usize].op, it.operand, slot) {
                (op, Some(number), Some(new)) => operands.push((op, number as usize, new)),
                (op, None, Some(new)) => captures.push((op, it.value, new)),
                (_, _, None) => {}
            }
        }
        Self {
            removed: sites
                .iter()
                .zip(stays)
                .filter(|(_, stays)| !stays)
                .map(|it| it.0.op)
                .collect(),
            ops: ops.collect(),
            order: order.into_iter().map(|instance| (instance, place(instance))).collect(),
            operands,
            captures,
        }
    }

    pub(super) fn creates_bodies(&self) -> bool {
        let has_body = |new: &NewOp| Body::among(&new.properties).is_some();
        self.ops.iter().any(|(op, _)| matches!(op, EditedOp::New(new) if has_body(new)))
    }

    /// The edits of the units inside this one must have been applied.
    pub(crate) fn apply(self, module: &mut Module, transaction: &mut Transaction) {
        self.removed.into_iter().for_each(|op| transaction.remove(module, op));
        let (ops, operands): (Vec<_>, Vec<_>) = self.ops.into_iter().unzip();
        let make = |op| match op {
            EditedOp::Kept(op, captures) => (op, Some(captures)),
            EditedOp::New(new) => (transaction.create(module, *new), None),
        };
        let (ops, captures): (Vec<OpId>, Vec<_>) = ops.into_iter().map(make).unzip();
        let value = |module: &Module, operand| match operand {
            Operand::Leaf(value) => value,
            Operand::Result(instance, result) => module[ops[instance]].results()[result],
        };
        let mut previous = None;
        for (instance, end) in self.order {
            let next =
                previous.filter(|&(_, same)| same == end).map(|(op, _)| Position::Before(op));
            transaction.move_op(module, ops[instance], next.unwrap_or(end));
            previous = Some((ops[instance], end));
            let mut operands: SmallVec<_> =
                operands[instance].iter().map(|&it| value(module, it)).collect();
            if let Some(old) = captures[instance].as_ref().filter(|it| !it.is_empty()) {
                let new = operands.drain(operands.len() - old.len()..);
                let values: HashMap<_, _> = old.iter().copied().zip(new).collect();
                transaction.replace_uses(module, ops[instance], |old| values.get(&old).copied());
            }
            transaction.set_operands(module, ops[instance], operands);
            if captures[instance].is_none() {
                module.build_regions(ops[instance]);
            }
        }
        for changes in self.operands.chunk_by(|one, other| one.0 == other.0) {
            let mut operands = module[changes[0].0].operands.clone();
            changes.iter().for_each(|&(_, number, new)| operands[number] = value(module, new));
            transaction.set_operands(module, changes[0].0, operands);
        }
        for changes in self.captures.chunk_by(|one, other| one.0 == other.0) {
            let values: HashMap<_, _> =
                changes.iter().map(|&(_, old, new)| (old, value(module, new))).collect();
            transaction.replace_uses(module, changes[0].0, |old| values.get(&old).copied());
        }
    }
}

/// For each instance, the position of an op of the input that is the same node and can serve as it.
/// That is the op which stands there already, or else any that is left.
fn kept_sites(candidates: &Candidates<'_>, placement: &Placement) -> Vec<Option<u32>> {
    let mut kept = Vec::with_capacity(placement.instances.len());
    for instances in placement.instances.chunk_by(|one, other| one.node == other.node) {
        let homes = candidates.homes(candidates.graph.class(instances[0].node)).iter();
        let same = homes.filter(|&&it| candidates.node_of(it) == instances[0].node);
        let same: SmallVec<[u32; 4]> =
            same.map(|&original| candidates.position_of(original)).collect();
        let is_taken =
            |position: &&u32| instances.binary_search_by_key(*position, |it| it.position).is_ok();
        let mut spare = same.iter().filter(|position| !is_taken(position)).copied();
        let own = |position| same.binary_search(&position).ok().map(|_| position);
        kept.extend(
            instances.iter().map(|instance| own(instance.position).or_else(|| spare.next())),
        );
    }
    kept
}

/// An op without its operands. It has the location of the root of the rule that made it.
fn new_op(candidates: &Candidates<'_>, poison: &PoisonGuard, node: NodeId) -> NewOp {
    let (module, head) =
        (candidates.module, candidates.head(node).as_op().expect("only ops are placed"));
    let root =
        &module[candidates.unit.outline.sites[candidates.nodes[node.index()].origin as usize].op];
    NewOp {
        result_types: head.results.iter().cloned().collect(),
        properties: poison.properties(candidates, node),
        attributes: head.attributes.clone(),
        location: root.location.clone(),
        ..NewOp::new(head.name.clone(), root.span)
    }
}
