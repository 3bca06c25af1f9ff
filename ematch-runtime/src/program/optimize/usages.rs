//! Telling the analyses how each value is used, and in which loops it is invariant.

use super::input::{InputBuilder, Kind};
use crate::egraph::Usage;
use crate::ir::Definition;

impl InputBuilder<'_> {
    /// The usage of each class. Loops count only if ops may be moved out of them.
    pub(super) fn usages(&self, may_move: bool) -> Vec<Usage> {
        let unused = Usage { loop_depth: u8::MAX, uses: 0, is_only_summed: true };
        let mut usages = vec![unused; self.graph.class_bound()];
        let class_of = |original: &usize| self.input.originals[*original].class.index();
        let depth_at =
            |point| if may_move { self.flow.depth(point).try_into().unwrap_or(u8::MAX) } else { 0 };
        let add_use = |usage: &mut Usage, is_sum: bool| {
            usage.uses = usage.uses.saturating_add(1);
            usage.is_only_summed &= is_sum;
        };
        for original in &self.input.originals {
            let depth = match original.kind {
                Kind::Leaf(value) => {
                    let home = match self.module.definition(value) {
                        Definition::Argument(block, _) => self.outline.scope_of(block),
                        Definition::Result(..) => self.outline.home(self.module, value),
                    };
                    home.map_or(0, |scope| depth_at(self.outline.scopes[scope.index()].start))
                }
                Kind::Computed
                    if original.arithmetic.is_none_or(|it| self.heads.is_anchored(it)) =>
                {
                    depth_at(original.position)
                }
                _ => original
                    .operands
                    .iter()
                    .map(|it| usages[class_of(it)].loop_depth)
                    .max()
                    .unwrap_or(0),
            };
            let own = &mut usages[original.class.index()].loop_depth;
            *own = depth.min(*own);
            let op = original.arithmetic.and_then(|it| self.heads.op(it));
            let is_sum = op.is_some_and(|it| it.name == "arith.addi" || it.name == "arith.subi");
            original.operands.iter().for_each(|it| add_use(&mut usages[class_of(it)], is_sum));
        }
        self.input.used.iter().for_each(|it| usages[class_of(it)].uses = u8::MAX);
        usages
    }
}
