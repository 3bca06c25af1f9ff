//! Checking that each operand can be seen from its user: nesting, isolation and dominance.

use slotmap::SecondaryMap;

use super::Verdict;
use crate::hash::HashMap;
use crate::ir::dialect::view::op_error;
use crate::ir::{
    BlockId, Definition, Diagnostic, Dominance, Module, OpId, RegionId, Trait, ValueId,
};

struct VisibilityCheck<'a> {
    module: &'a Module,
    /// Each op's place in the text.
    places: SecondaryMap<OpId, u32>,
    /// The nearest isolated op around the ops of each block.
    isolators: SecondaryMap<BlockId, OpId>,
    dominance: HashMap<RegionId, Dominance>,
}

/// `order` holds all ops, each before its regions.
pub(super) fn check(module: &Module, order: &[OpId]) -> Verdict {
    let (places, isolators, dominance) =
        (order.iter().copied().zip(0..).collect(), SecondaryMap::new(), HashMap::default());
    let mut visibility = VisibilityCheck { module, places, isolators, dominance };
    for &id in order {
        let op = &module[id];
        for (number, &operand) in op.operands.iter().enumerate() {
            visibility.operand(id, number, operand)?;
        }
        if !op.regions().is_empty() {
            visibility.enter(id);
        }
    }
    Ok(())
}

impl VisibilityCheck<'_> {
    fn enter(&mut self, id: OpId) {
        let (module, op) = (self.module, &self.module[id]);
        let around = op.block().filter(|_| !module.dialects().has_trait(&op.name, Trait::Isolated));
        let isolator = around.map_or(id, |block| self.isolators[block]);
        for &region in op.regions() {
            self.isolators.extend(module.blocks(region).iter().map(|&block| (block, isolator)));
            if module.blocks(region).len() > 1 {
                self.dominance.insert(region, Dominance::new(module, region));
            }
        }
    }

    fn operand(&self, user: OpId, number: usize, value: ValueId) -> Verdict {
        let module = self.module;
        let (home, definer) = match module.definition(value) {
            Definition::Result(op, _) => (module[op].block(), Some(op)),
            Definition::Argument(block, _) => (Some(block), None),
        };
        let (Some(home), Some(block)) = (home, module[user].block()) else {
            return Err(op_error(
                &module[user],
                format_args!("operand #{number} is defined in no block"),
            ));
        };
        if !self.dominates(home, definer, user).unwrap_or(false) {
            let message = format!("operand #{number} does not dominate this use");
            let error = Diagnostic::error(module[user].span, message);
            let site = definer.or_else(|| module.owner(module.region_of(home))).unwrap_or(user);
            return Err(error.with_note(module[site].span, "operand defined here"));
        }
        if self.isolators[home] != self.isolators[block] {
            let error = op_error(&module[user], "using value defined outside the region");
            let isolator = module[self.isolators[block]].span;
            return Err(error.with_note(isolator, "required by region isolation constraints"));
        }
        Ok(())
    }

    /// Whether a value of block `home` is there when `user` runs; `None` if no region around
    /// `user` holds that block.
    fn dominates(&self, home: BlockId, definer: Option<OpId>, mut user: OpId) -> Option<bool> {
        let module = self.module;
        let (region, mut block) = (module.region_of(home), module[user].block()?);
        while module.region_of(block) != region {
            user = module.parent(user)?;
            block = module[user].block()?;
        }
        if block != home {
            return Some(self.dominance[&region].dominates(home, block));
        }
        Some(
            definer.is_none_or(|op| self.places[op] < self.places[user])
                || self.is_unordered(block),
        )
    }

    /// Whether a use may precede its definition in a block: it is a graph, or never runs.
    fn is_unordered(&self, block: BlockId) -> bool {
        let region = self.module.region_of(block);
        if let Some(dominance) = self.dominance.get(&region) {
            return !dominance.is_reachable(block);
        }
        let owner = self.module.owner(region).map(|owner| &self.module[owner].name);
        let description = owner.and_then(|name| self.module.dialects().op(name));
        description.is_none_or(|owner| owner.has_trait(Trait::GraphRegions))
    }
}
