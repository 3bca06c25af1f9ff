//! Visiting all that an op holds, without recursion.

use super::{Module, OpId, ValueId};

#[doc(hidden)]
impl Module {
    /// The ops directly in the regions of an op, in order.
    pub fn children(&self, op: OpId) -> impl Iterator<Item = OpId> + '_ {
        let blocks = self[op].regions().iter().flat_map(|&region| self.blocks(region));
        blocks.flat_map(|&block| self.ops(block))
    }

    /// An op and all that it holds, each op before its regions.
    pub fn pre_order(&self, op: OpId) -> Vec<OpId> {
        // The first op of each run of neighbours that is yet to be visited, the nearest last.
        let (mut order, mut runs) = (Vec::with_capacity(64), Vec::new());
        let enter = |holder: OpId, runs: &mut Vec<OpId>| {
            for &region in self[holder].regions().iter().rev() {
                runs.extend(self.blocks(region).iter().rev().filter_map(|&it| self.first_op(it)));
            }
        };
        order.push(op);
        enter(op, &mut runs);
        let mut next = None;
        while let Some(id) = next.or_else(|| runs.pop()) {
            order.push(id);
            next = self[id].next();
            if !self[id].regions().is_empty() {
                runs.extend(next.take());
                enter(id, &mut runs);
            }
        }
        order
    }

    /// An op and all that it holds, each op after its regions: MLIR's walk order.
    pub fn post_order(&self, op: OpId) -> Vec<OpId> {
        let (mut order, mut stack) = (Vec::new(), vec![op]);
        while let Some(op) = stack.pop() {
            order.push(op);
            stack.extend(self.children(op));
        }
        order.reverse();
        order
    }

    /// Replaces each operand, in an op and all that it holds, for which `replacement` gives a value.
    pub fn replace_uses(
        &mut self,
        within: OpId,
        mut replacement: impl FnMut(ValueId) -> Option<ValueId>,
    ) {
        for op in self.pre_order(within) {
            for number in 0..self[op].operands.len() {
                if let Some(new) = replacement(self[op].operands[number]) {
                    self[op].operands[number] = new;
                }
            }
        }
    }
}
