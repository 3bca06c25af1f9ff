//! From a body to the regions of an op in a module.

use super::{BODY, Block, Body, Local};
use crate::ir::{Module, NewOp, OpId, Position, RegionId, ValueId};

impl Body {
    /// Whether a block ends in the terminator that the holder's description is to name.
    pub(crate) fn yields(&self) -> bool {
        self.0.blocks.iter().flatten().any(|block| block.yielded.is_some())
    }
}

#[doc(hidden)]
impl Module {
    /// Completes an op that was created from a node and has its operands. It gets the regions of its
    /// body, or those that its description implies, and loses the operands that they capture.
    pub fn build_regions(&mut self, id: OpId) {
        let op = &self[id];
        let implied = || {
            self.dialects().op(&op.name).filter(|it| it.implies_body())?;
            let types: Vec<_> = op.operands.iter().map(|&it| self.type_of(it).clone()).collect();
            Body::implied(self.dialects(), &op.name, &types, &op.properties)
        };
        let Some(body) = Body::among(&op.properties).cloned().or_else(implied) else { return };
        let first_capture = op.operands.len() - body.captures().len();
        let captures: Vec<_> = self[id].operands.drain(first_capture..).collect();
        self[id].properties.remove(BODY);
        for block in &body.0.blocks {
            let region = self.add_region(id);
            block.iter().for_each(|block| self.build_block(id, region, block, &captures));
        }
    }

    fn build_block(&mut self, holder: OpId, region: RegionId, from: &Block, captures: &[ValueId]) {
        let (block, span, location) =
            (self.append_block(region), self[holder].span, self[holder].location.clone());
        from.arguments.iter().for_each(|ty| _ = self.add_argument(block, ty.clone()));
        let mut ops = Vec::with_capacity(from.steps.len());
        let new_op = |module: &Self, ops: &[OpId], name, locals: &[Local]| {
            let value = |local: &Local| match *local {
                Local::Capture(number) => captures[number],
                Local::Argument(number) => module.arguments(block)[number],
                Local::Result(step, result) => module[ops[step]].results()[result],
            };
            let operands = locals.iter().map(value).collect();
            NewOp { operands, location: location.clone(), ..NewOp::new(name, span) }
        };
        for step in &from.steps {
            let new = NewOp {
                result_types: step.results.iter().cloned().collect(),
                properties: step.properties.clone(),
                attributes: step.attributes.clone(),
                ..new_op(self, &ops, step.name.clone(), &step.operands)
            };
            let op = self.insert(Position::End(block), new);
            self.build_regions(op);
            ops.push(op);
        }
        let description = self.dialects().op(&self[holder].name);
        let terminator = description.and_then(|it| it.implicit_terminator.clone());
        if let Some((name, yielded)) = terminator.zip(from.yielded.as_ref()) {
            let new = new_op(self, &ops, name, yielded);
            self.insert(Position::End(block), new);
        }
    }
}
