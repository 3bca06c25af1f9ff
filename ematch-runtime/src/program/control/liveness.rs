//! Which channels nothing needs. A counter that only feeds itself is one, so liveness is marked from
//! the ops that must run.

use super::channels::Channel;
use crate::hash::{HashMap, HashSet, IndexSet};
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
    let (mut optional, mut holders) = (IndexSet::default(), vec![(owner, false)]);
    // Users come before what they use, so most ops are known to be needed before they are met.
    let mut needed = IndexSet::<ValueId>::with_capacity_and_hasher(64, Default::default());
    let mut doubtful = channels.iter().peekable();
    while let Some((holder, is_sealed)) = holders.pop() {
        let is_sealed = is_sealed
            || holds_patterns(module, holder)
            || Boundary::of(module, holder) == Boundary::Sealed;
        let blocks = module[holder].regions().iter().flat_map(|&it| module.blocks(it));
        for &block in blocks.rev() {
            for id in std::iter::successors(module.last_op(block), |&it| module[it].previous()) {
                let op = &module[id];
                let may_go = !is_sealed && op.regions().is_empty() && !op.results().is_empty();
                if may_go
                    && !op.results().iter().any(|it| needed.contains(it))
                    && module.effects(id) != Effects::Ordered
                {
                    optional.insert(id);
                    continue;
                }
                let passes_values = op.next().is_none() || !op.regions().is_empty();
                for (number, &operand) in op.operands.iter().enumerate() {
                    if !passes_values || !sources.contains(&(id, number)) {
                        needed.insert(operand);
                    }
                }
                holders.extend((!op.regions().is_empty()).then_some((id, is_sealed)));
            }
            let is_live = |it: &&Channel| it.destinations.iter().any(|it| needed.contains(it));
            while doubtful.next_if(is_live).is_some() {}
            if doubtful.peek().is_none() {
                return Default::default();
            }
        }
    }
    // What is left are the channels, and the ops that were met before their users.
    let is_needed = |value: &&ValueId| needed.contains(*value);
    let results = optional.iter().flat_map(|&op| module[op].results());
    let destinations = channels.iter().flat_map(|it| &it.destinations);
    let mut pending: Vec<_> = results.chain(destinations).filter(is_needed).copied().collect();
    let mut is_live = vec![false; channels.len()];
    while let Some(value) = pending.pop() {
        if let Some(op) = module.defining_op(value).filter(|op| optional.swap_remove(op)) {
            pending.extend(&module[op].operands);
        } else if let Some(&channel) = channel_of.get(&value).filter(|&&it| !is_live[it]) {
            is_live[channel] = true;
            pending.extend(
                channels[channel].sources.iter().map(|&(op, operand)| module[op].operands[operand]),
            );
        }
    }
    let dead: Vec<_> =
        channels.iter().zip(is_live).filter(|(_, is_live)| !is_live).map(|it| it.0).collect();
    let ops = if dead.is_empty() { Vec::new() } else { optional.into_iter().collect() };
    (dead, ops)
}
