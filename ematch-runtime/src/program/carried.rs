//! The ops that decide the buffer of a tensor, where a loop carries it or an op requires it.
//!
//! A loop bufferizes only if each tensor that it yields is in the buffer of the one that it was given.
//! An equal value may have another destination, or may read the buffer that it overwrites, and an
//! e-class tells neither apart. So these ops are no nodes, and stay as they are but for their operands.

use super::stored::is_function;
use crate::hash::HashSet;
use crate::ir::{Definition, Module, OpId, RegionRole, Requirement, ValueId};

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

/// Adds each op that may decide the buffer of a tensor which an op within `owner` must keep. A result
/// without a destination may be in the buffer of any tensor that its op takes or yields.
pub(super) fn add_required_buffers(module: &Module, owner: OpId, updates: &mut HashSet<OpId>) {
    let required = module.values_required(owner).into_iter();
    let mut pending =
        Vec::from_iter(required.filter(|it| it.1 == Requirement::Buffer).map(|it| it.0));
    let mut seen = HashSet::default();
    while let Some(value) = pending.pop() {
        if !module.type_of(value).is_tensor() || !seen.insert(value) {
            continue;
        }
        updates.extend(module.defining_op(value));
        let giver = match module.definition(value) {
            Definition::Result(op, _) => Some(op),
            Definition::Argument(block, _) => (module.owner(module.region_of(block)))
                .filter(|&it| !is_function(module, it) || module.body(it) != Some(block)),
        };
        if let Some((_, operand)) = source(module, value) {
            pending.push(operand);
        } else if let Some(op) = giver {
            pending.extend(module[op].operands.iter().copied().chain(yielded(module, op)));
        }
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
