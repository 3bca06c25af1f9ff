//! Values that stand for others, which may in turn stand for others.

use crate::ir::{Error, Module, OpId, ValueId};
use crate::program::stored::extraction::id_map::IdMap;

#[derive(Debug, Default)]
pub(super) struct Forwarding {
    targets: IdMap<ValueId, ValueId>,
    /// How many values stand for others. A longer chain is a cycle.
    count: usize,
}

impl Forwarding {
    /// Makes an op's result stand for a value.
    pub(super) fn insert(&mut self, result: ValueId, value: ValueId) {
        self.targets.insert(result, value);
        self.count += 1;
    }

    /// Replaces each operand of these ops by the value at the end of its chain.
    pub(super) fn apply(
        mut self,
        module: &mut Module,
        ops: impl Iterator<Item = OpId>,
    ) -> Result<(), Error> {
        for op in ops {
            for number in 0..module[op].operands.len() {
                let operand = module[op].operands[number];
                module[op].operands[number] = self.resolve(operand).ok_or_else(|| {
                    let culprit = module.defining_op(operand).unwrap_or(op);
                    module.error_at(culprit, "the chosen members form a cycle")
                })?;
            }
        }
        Ok(())
    }

    /// Follows a chain and shortens it. Gives nothing if it has no end.
    fn resolve(&mut self, start: ValueId) -> Option<ValueId> {
        let chain = std::iter::successors(Some(start), |&value| self.targets.get(value).copied());
        let (length, end) = chain.take(self.count + 2).enumerate().last()?;
        if length > self.count {
            return None;
        }
        let mut value = start;
        for _ in 1..length {
            value = self.targets.insert(value, end)?;
        }
        Some(end)
    }
}
