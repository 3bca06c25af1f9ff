//! The ops on a tensor that is more than a value: a loop carries it, or an op writes or frees its buffer.
//!
//! A loop bufferizes only if each tensor that it yields is in the buffer of the one that it was given.
//! An equal value may have another destination, or may read the buffer that it overwrites, and an
//! e-class tells neither apart. Nor does it tell a read before a write from one after. So these ops are
//! no nodes, and stay as they are but for their operands.

use super::stored::is_function;
use crate::hash::HashSet;
use crate::ir::{Definition, Module, OpId, RegionRole, Requirement, ValueId};
use crate::partition::Partition;

/// If `holder` is a loop, adds each op on a chain of destinations from a tensor that it yields back to
/// one that it carries. The chain may pass through casts and reshapes.
pub(super) fn add_updates(module: &Module, holder: OpId, updates: &mut HashSet<OpId>) {
    let is_tensor = |value: &ValueId| module.type_of(*value).is_tensor();
    let mut pending: Vec<_> = yielded(module, holder).filter(is_tensor).collect();
    if pending.is_empty() || !is_loop(module, holder) {
        return;
    }
    let is_within =
        |op| std::iter::successors(Some(op), |&op| module.parent(op)).any(|op| op == holder);
    let mut seen = HashSet::default();
    while let Some(mut value) = pending.pop() {
        let mut chain = Vec::new();
        while seen.insert(value)
            && let Some((op, operand)) = source(module, value).filter(|it| is_within(it.0))
        {
            chain.push(op);
            value = operand;
        }
        let is_carried = match module.defining_op(value) {
            Some(op) if updates.contains(&op) => true,
            // An inner branch or loop may give any tensor that it takes or yields.
            Some(op)
                if is_within(op) && !module[op].regions().is_empty() && !module.has_body(op) =>
            {
                let passed = module[op].operands.iter().copied().chain(yielded(module, op));
                pending.extend(passed.filter(|it| is_tensor(it) && !seen.contains(it)));
                true
            }
            Some(_) => false,
            None => matches!(module.definition(value), Definition::Argument(block, _)
                if module.last_op(block).and_then(|it| module.parent(it)).is_some_and(is_within)),
        };
        updates.extend(chain.into_iter().filter(|_| is_carried));
    }
}

/// Adds each op within `owner` that gives or takes a tensor which may be in a required buffer, and the
/// ops around those, whose bodies could take them elsewhere.
pub(super) fn add_users_of_required(module: &Module, owner: OpId, kept: &mut HashSet<OpId>) {
    let mut required = module.values_required(owner);
    required.retain(|&(value, it)| it == Requirement::Buffer && module.type_of(value).is_tensor());
    if required.is_empty() {
        return;
    }
    let (ops, mut buffers) = (module.pre_order(owner), Partition::default());
    ops.iter().for_each(|&op| unite_aliases(module, op, &mut buffers));
    let required = HashSet::from_iter(required.into_iter().map(|it| buffers.find(it.0)));
    for op in ops {
        let mut values = module[op].operands.iter().chain(module[op].results());
        if values.any(|&it| required.contains(&buffers.find(it))) {
            kept.extend(std::iter::successors(Some(op), |&op| module.parent(op)));
        }
    }
}

/// Unites each tensor that an op defines with those whose buffer it may be in. One without a
/// [`source`] may be in that of any tensor which the op takes or yields.
fn unite_aliases(module: &Module, op: OpId, buffers: &mut Partition<ValueId>) {
    let is_tensor = |value: &ValueId| module.type_of(*value).is_tensor();
    let blocks = module[op].regions().iter().flat_map(|&region| module.blocks(region));
    let blocks = blocks.filter(|&&it| !is_function(module, op) || module.body(op) != Some(it));
    let defined = module[op].results().iter().chain(blocks.flat_map(|&it| module.arguments(it)));
    let mut first_without_source = None;
    for value in defined.copied().filter(is_tensor) {
        let other = source(module, value).map(|it| it.1);
        buffers.unite(other.unwrap_or_else(|| *first_without_source.get_or_insert(value)), value);
    }
    if let Some(first) = first_without_source {
        let passed = module[op].operands.iter().copied().chain(yielded(module, op));
        passed.filter(is_tensor).for_each(|value| buffers.unite(first, value));
    }
}

fn is_loop(module: &Module, op: OpId) -> bool {
    let count = module[op].regions().len();
    let description = module.dialects().op(&module[op].name);
    description.is_some_and(|it| (0..count).any(|at| it.region_role(at, count) == RegionRole::Loop))
}

/// The operands of the terminators in an op's regions.
fn yielded(module: &Module, op: OpId) -> impl Iterator<Item = ValueId> {
    let blocks = module[op].regions().iter().flat_map(|&region| module.blocks(region));
    blocks
        .filter_map(|&block| module.last_op(block))
        .flat_map(|it| module[it].operands.iter().copied())
}

/// The op that defines a value, and the operand whose buffer the value may be in: its destination, or
/// the first operand of an op that does no work.
fn source(module: &Module, value: ValueId) -> Option<(OpId, ValueId)> {
    let op = module.defining_op(value)?;
    if let Some(destinations) = module.destinations(op) {
        let number = module[op].results().iter().position(|&it| it == value)?;
        return Some((op, *destinations.get(number)?));
    }
    module.dialects().op(&module[op].name).filter(|it| it.does_no_work())?;
    Some((op, *module[op].operands.first().filter(|&&it| module.type_of(it).is_tensor())?))
}
