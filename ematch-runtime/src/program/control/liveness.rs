//! Which channels nothing needs. A counter that only feeds itself is one, so liveness is marked from
//! the ops that must run.

use super::channels::Channel;
use crate::hash::{HashMap, HashSet};
use crate::ir::{Effects, Module, OpId, ValueId};
use crate::program::stored::{Boundary, holds_patterns};

/// The dead channels, and if there are any the dead ops, which may use their destinations.
pub(super) fn dead_channels<'c>(
    module: &Module,
    owner: OpId,
    channels: &'c [Channel],
    channel_of: &HashMap<ValueId, usize>,
) -> (Vec<&'c Channel>, Vec<OpId>) {
    let sources: HashSet<_> = channels.iter().flat_map(|it| it.sources.iter().copied()).collect();
    let (mut optional, mut needed, mut holders) =
        (crate::hash::IndexSet::default(), Vec::new(), vec![(owner, false)]);
    while let Some((holder, is_sealed)) = holders.pop() {
        let is_sealed = is_sealed
            || holds_patterns(module, holder)
            || Boundary::of(module, holder) == Boundary::Sealed;
        for id in module.children(holder) {
            let op = &module[id];
            let may_go = !is_sealed && op.regions().is_empty() && !op.results().is_empty();
            if may_go && module.effects(id) != Effects::Ordered {
                optional.insert(id);
                continue;
            }
            let passes_values = op.next().is_none() || !op.regions().is_empty();
            let operands = op.operands.iter().enumerate();
            needed.extend(
                operands
                    .filter(|it| !passes_values || !sources.contains(&(id, it.0)))
                    .map(|it| *it.1),
            );
            holders.extend((!op.regions().is_empty()).then_some((id, is_sealed)));
        }
    }
    let mut is_live = vec![false; channels.len()];
    while let Some(value) = needed.pop() {
        if let Some(op) = module.defining_op(value).filter(|op| optional.swap_remove(op)) {
            needed.extend(&module[op].operands);
        } else if let Some(&channel) = channel_of.get(&value).filter(|&&it| !is_live[it]) {
            is_live[channel] = true;
            needed.extend(
                channels[channel].sources.iter().map(|&(op, operand)| module[op].operands[operand]),
            );
        }
    }
    let dead: Vec<_> =
        channels.iter().zip(is_live).filter(|(_, is_live)| !is_live).map(|it| it.0).collect();
    let ops = if dead.is_empty() { Vec::new() } else { optional.into_iter().collect() };
    (dead, ops)
}
