//! Changes to a module that can be taken back, at a cost in step with the changes.

use smallvec::SmallVec;

use crate::ir::{
    BlockId, Definition, Dictionary, Module, NewOp, OpId, Position, RegionId, ValueId,
};

/// A record of changes to one module. Nothing is erased until they are committed.
#[derive(Debug, Default)]
pub(crate) struct Transaction(Vec<Change>);

/// A change, with the state before it.
#[derive(Debug)]
enum Change {
    Created(OpId),
    Moved(OpId, Option<Position>),
    Operands(OpId, SmallVec<[ValueId; 2]>),
    Properties(OpId, Dictionary),
    Blocks(RegionId, Vec<BlockId>),
    /// The results of an op, or the arguments of a block.
    Values(Definition, Vec<ValueId>),
}

/// Where an op stands, if it is in a block.
fn position_of(module: &Module, op: OpId) -> Option<Position> {
    Some(module[op].next().map_or(Position::End(module[op].block()?), Position::Before))
}

impl Transaction {
    /// Creates an op that stands in no block yet.
    pub(super) fn create(&mut self, module: &mut Module, new: NewOp) -> OpId {
        let op = module.create_op(new);
        self.0.push(Change::Created(op));
        op
    }

    /// Puts an op before another, or at the end of a block.
    pub(super) fn move_op(&mut self, module: &mut Module, op: OpId, to: Position) {
        let from = position_of(module, op);
        if from != Some(to) {
            self.0.push(Change::Moved(op, from));
            module.move_op(op, to);
        }
    }

    /// Takes an op out of its block. The commit erases it, unless it has been put back.
    pub(super) fn remove(&mut self, module: &mut Module, op: OpId) {
        self.0.push(Change::Moved(op, position_of(module, op)));
        module.detach(op);
    }

    pub(super) fn set_operands(
        &mut self,
        module: &mut Module,
        op: OpId,
        operands: SmallVec<[ValueId; 2]>,
    ) {
        if module[op].operands != operands {
            let old = std::mem::replace(&mut module[op].operands, operands);
            self.0.push(Change::Operands(op, old));
        }
    }

    pub(super) fn set_properties(&mut self, module: &mut Module, op: OpId, properties: Dictionary) {
        self.0.push(Change::Properties(
            op,
            std::mem::replace(&mut module[op].properties, properties),
        ));
    }

    /// Leaves a region only these of its blocks. The others must be empty.
    pub(super) fn set_blocks(
        &mut self,
        module: &mut Module,
        region: RegionId,
        blocks: Vec<BlockId>,
    ) {
        self.0.push(Change::Blocks(region, module.reorder_blocks(region, blocks)));
    }

    /// Takes some results from the op of a definition, or some arguments from its block.
    pub(super) fn remove_values(
        &mut self,
        module: &mut Module,
        of: Definition,
        is_gone: impl Fn(ValueId) -> bool,
    ) {
        let values = match of {
            Definition::Result(op, _) => module[op].results(),
            Definition::Argument(block, _) => module.arguments(block),
        };
        if values.iter().any(|&value| is_gone(value)) {
            let kept = values.iter().copied().filter(|&value| !is_gone(value)).collect();
            self.0.push(Change::Values(of, module.reorder_values(of, kept)));
        }
    }

    /// How many changes there have been.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds the changes that were made after these.
    pub(crate) fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    /// Replaces each operand in the regions of an op for which `replacement` gives a value.
    pub(super) fn replace_uses(
        &mut self,
        module: &mut Module,
        within: OpId,
        replacement: impl Fn(ValueId) -> Option<ValueId>,
    ) {
        for &op in &module.pre_order(within)[1..] {
            let new = |&old: &ValueId| replacement(old).unwrap_or(old);
            if module[op].operands.iter().any(|it| new(it) != *it) {
                self.set_operands(module, op, module[op].operands.iter().map(new).collect());
            }
        }
    }

    /// The ops that have been created.
    pub(crate) fn created(&self) -> impl Iterator<Item = OpId> {
        self.0.iter().filter_map(|change| match *change {
            Change::Created(op) => Some(op),
            _ => None,
        })
    }

    /// Keeps the changes, and erases the ops that were removed.
    pub(crate) fn commit(self, module: &mut Module) {
        for change in self.0 {
            if let Change::Moved(op, _) = change
                && module.contains(op)
                && module[op].block().is_none()
            {
                module.erase(op);
            }
        }
    }

    /// Makes the module what it was.
    pub(crate) fn roll_back(self, module: &mut Module) {
        for change in self.0.into_iter().rev() {
            match change {
                Change::Created(op) => module.erase(op),
                Change::Moved(op, Some(from)) => module.move_op(op, from),
                Change::Moved(op, None) => module.detach(op),
                Change::Operands(op, old) => module[op].operands = old,
                Change::Properties(op, old) => module[op].properties = old,
                Change::Blocks(region, old) => drop(module.reorder_blocks(region, old)),
                Change::Values(of, old) => drop(module.reorder_values(of, old)),
            }
        }
    }
}
