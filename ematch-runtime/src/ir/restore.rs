//! Undoing all changes to one op, from a copy of the module that was made before them.

use super::{BlockId, Module, NewOp, OpId, Position, ValueId};
use crate::hash::HashMap;

#[doc(hidden)]
impl Module {
    /// Replaces an op by what `earlier` holds under the same id. That op must have no operands,
    /// results or successors, and use no value from outside: a function, say.
    pub fn restore(&mut self, op: OpId, earlier: &Module) {
        let mut copies = Copies::default();
        let copy = copies.create(self, earlier, op);
        for inner in earlier.pre_order(op).into_iter().skip(1) {
            let block = earlier[inner].block().expect("an inner op stands in a block");
            let inner_copy = copies.create(self, earlier, inner);
            self.move_op(inner_copy, Position::End(copies.blocks[&block]));
        }
        self.replace_uses(copy, |value| copies.values.get(&value).copied());
        if op == self.root() {
            self.set_root(copy);
        } else {
            self.move_op(copy, Position::Before(op));
            self.erase(op);
        }
    }
}

#[derive(Default)]
struct Copies {
    values: HashMap<ValueId, ValueId>,
    blocks: HashMap<BlockId, BlockId>,
}

impl Copies {
    /// Copies an op with empty blocks. Its operands are still those of the source.
    fn create(&mut self, module: &mut Module, source: &Module, id: OpId) -> OpId {
        let op = &source[id];
        let mut regions = Vec::new();
        for &region in op.regions() {
            let region_copy = module.create_region();
            regions.push(region_copy);
            for &block in source.blocks(region) {
                let block_copy = module.append_block(region_copy);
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
