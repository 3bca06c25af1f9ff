//! Erasing what nothing needs. It marks what is live, so a dead cycle in a graph goes too.

use slotmap::SecondaryMap;

use crate::ir::{Effects, Module, OpId, Trait};
use crate::program::stored::{Graph, holds_patterns};

/// Says whether there were any.
pub(super) fn erase_dead_ops(module: &mut Module) -> bool {
    let mut live = SecondaryMap::<OpId, ()>::new();
    let mut candidates = Vec::new();
    let mut stack = vec![module.root()];
    while let Some(op) = stack.pop() {
        if live.insert(op, ()).is_some() {
            continue;
        }
        stack.extend(module[op].operands.iter().filter_map(|&value| module.defining_op(value)));
        for child in module.children(op) {
            if is_removable(module, child) {
                candidates.push(child);
            } else if !holds_patterns(module, child) {
                stack.push(child);
            }
        }
    }
    candidates.retain(|&op| !live.contains_key(op));
    candidates.iter().for_each(|&op| module.erase(op));
    !candidates.is_empty()
}

fn is_removable(module: &Module, op: OpId) -> bool {
    !module[op].results().is_empty()
        && module[op].successors().is_empty()
        && Graph::of(module, op).is_none()
        && !module.dialects().has_trait(&module[op].name, Trait::Terminator)
        && module.effects(op) != Effects::Ordered
}
