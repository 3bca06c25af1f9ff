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
        let (mut order, mut stack) = (Vec::new(), vec![op]);
        while let Some(op) = stack.pop() {
            order.push(op);
            if !self[op].regions().is_empty() {
                let start = stack.len();
                stack.extend(self.children(op));
                stack[start..].reverse();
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
            for operand in &mut self[op].operands {
                *operand = replacement(*operand).unwrap_or(*operand);
            }
        }
    }
}
