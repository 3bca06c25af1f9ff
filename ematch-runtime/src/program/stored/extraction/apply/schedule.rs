//! Putting the ops of a graph in an order in which they can run.
//!
//! Ops keep their textual order, except that what an op waits for moves up to just before it.

use crate::extract::Lists;
use crate::ir::{Error, Module, OpId};
use crate::program::stored::extraction::id_map::IdMap;
use crate::program::stored::extraction::unit::Placement;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Waiting,
    Emitted,
}

pub(super) fn in_running_order(
    module: &Module,
    ops: &[OpId],
    placements: &IdMap<OpId, Placement>,
) -> Result<Vec<OpId>, Error> {
    let awaited = awaited_ops(module, ops, placements);
    let mut states = vec![State::Unseen; ops.len()];
    let mut order = Vec::with_capacity(ops.len());
    let mut stack: Vec<_> = (0..ops.len()).rev().map(|number| (number, false)).collect();
    while let Some((number, has_waited)) = stack.pop() {
        match states[number] {
            State::Unseen => {
                states[number] = State::Waiting;
                stack.push((number, true));
                stack.extend(awaited.get(number).iter().rev().map(|&other| (other, false)));
            }
            State::Waiting if has_waited => {
                states[number] = State::Emitted;
                order.push(ops[number]);
            }
            State::Waiting => return Err(cycle(module, ops[number])),
            State::Emitted => {}
        }
    }
    Ok(order)
}

/// For each op, the numbers of those that must run before it.
fn awaited_ops(module: &Module, ops: &[OpId], placements: &IdMap<OpId, Placement>) -> Lists<usize> {
    let numbers: IdMap<OpId, usize> = ops.iter().copied().zip(0..).collect();
    let mut awaited = Lists::default();
    let mut last_chained = None;
    for (number, &op) in ops.iter().enumerate() {
        let placement = placements[op];
        let inner = module.children(op).flat_map(|child| module.pre_order(child));
        let operands = std::iter::once(op).chain(inner).flat_map(|user| &module[user].operands);
        let definitions = operands.filter_map(|&value| numbers.get(module.defining_op(value)?));
        let anchor = last_chained.filter(|_| placement != Placement::Free);
        awaited.push(anchor.into_iter().chain(definitions.copied()));
        if placement == Placement::Chained {
            last_chained = Some(number);
        }
    }
    awaited
}

fn cycle(module: &Module, op: OpId) -> Error {
    let message = format!(
        "with the chosen members, '{}' needs its own result, or that of a later op with effects",
        module[op].name
    );
    module.error_at(op, message)
}
