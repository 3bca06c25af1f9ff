//! Undoing all changes to one op, from a copy of the module that was made before them.

use super::{BlockId, Module, NewOp, OpId, Position, RegionId, ValueId};
use crate::hash::HashMap;

#[doc(hidden)]
impl Module {
    /// Replaces what an op holds by what it holds in `earlier`. That must use no value from outside.
    pub fn restore(&mut self, op: OpId, earlier: &Module) {
        let mut copies = Copies::default();
        for (&region, &old) in self[op].regions().to_vec().iter().zip(earlier[op].regions()) {
            self.set_blocks(region, Vec::new());
            copies.add_blocks(self, region, earlier, old);
        }
        for inner in earlier.pre_order(op).into_iter().skip(1) {
            let block = earlier[inner].block().expect("an inner op stands in a block");
            let inner_copy = copies.create(self, earlier, inner);
            self.move_op(inner_copy, Position::End(copies.blocks[&block]));
        }
        self.replace_uses(op, |value| copies.values.get(&value).copied());
    }
}

#[derive(Default)]
struct Copies {
    values: HashMap<ValueId, ValueId>,
    blocks: HashMap<BlockId, BlockId>,
}

impl Copies {
    /// Gives a region the blocks of another, with their arguments and without their ops.
    fn add_blocks(&mut self, module: &mut Module, to: RegionId, source: &Module, from: RegionId) {
        for &block in source.blocks(from) {
            let block_copy = module.append_block(to);
            self.blocks.insert(block, block_copy);
            for &argument in source.arguments(block) {
                let copy = module.add_argument(block_copy, source.type_of(argument).clone());
                self.values.insert(argument, copy);
                if let Some(location) = source.argument_location(argument) {
                    module.set_argument_location(copy, location.clone());
                }
            }
        }
    }

    /// Copies an op with empty blocks. Its operands are still those of the source.
    fn create(&mut self, module: &mut Module, source: &Module, id: OpId) -> OpId {
        let op = &source[id];
        let mut regions = Vec::new();
        for &region in op.regions() {
            let region_copy = module.create_region();
            regions.push(region_copy);
            self.add_blocks(module, region_copy, source, region);
        }
        let copy = module.create_op(NewOp {
            name: op.name.clone(),
            operands: op.operands.clone(),
            result_types: op.results().iter().map(|&it| source.type_of(it).clone()).collect(),
            properties: op.properties.clone(),
            attributes: op.attributes.clone(),
            regions,
            successors: op.successors().iter().map(|block| self.blocks[block]).collect(),
            span: op.span,
            location: op.location.clone(),
        });
        self.values
            .extend(op.results().iter().copied().zip(module[copy].results().iter().copied()));
        copy
    }
}
