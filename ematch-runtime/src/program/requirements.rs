//! What the operands of ops must remain, by their descriptions and by the uses of their results.
//!
//! A value that is defined directly in a function is a valid affine symbol. One that is defined deeper
//! is valid only through what it is computed from: an `affine.min` through its operands, and a
//! `memref.dim` through its memref and the sizes of that. So those ops inherit the requirement.

use super::stored::is_function;
use crate::hash::HashSet;
use crate::ir::{Module, OpId, Requirement, ValueId};

/// The requirements of the ops within some op.
#[derive(Default)]
pub(super) struct Requirements {
    /// The ops that an affine operand is computed from, but for those directly in a function.
    affine_sources: HashSet<OpId>,
    /// The operands whose own ops require something of them.
    required: Vec<(ValueId, Requirement)>,
}

impl Requirements {
    pub fn within(module: &Module, owner: OpId) -> Self {
        let required = module.values_required(owner);
        let affine = required.iter().filter(|it| it.1 == Requirement::Affine);
        let mut values = Vec::from_iter(affine.map(|it| it.0));
        let mut affine_sources = HashSet::default();
        let is_nested = |&op: &OpId| module.parent(op).is_none_or(|it| !is_function(module, it));
        while let Some(value) = values.pop() {
            let source = module.defining_op(value).filter(is_nested);
            if let Some(op) = source.filter(|&op| affine_sources.insert(op)) {
                values.extend(&module[op].operands);
            }
        }
        Self { affine_sources, required }
    }

    /// The values that what control flow passes to them may not replace. The result of a pure branch
    /// or loop is an affine symbol if the op's operands are, whatever it yields.
    pub fn fixed_values(&self, module: &Module) -> HashSet<ValueId> {
        let results = self.affine_sources.iter().flat_map(|&op| module[op].results());
        let numbers = (self.required.iter())
            .filter(|it| matches!(it.1, Requirement::Positive | Requirement::Constant));
        results.copied().chain(numbers.map(|it| it.0)).collect()
    }

    /// Has ops that may be merged all inherit what one of them does.
    pub fn share(&mut self, ops: impl Iterator<Item = OpId> + Clone) {
        if ops.clone().any(|op| self.affine_sources.contains(&op)) {
            self.affine_sources.extend(ops);
        }
    }

    /// Whether any op inherits a requirement.
    pub fn are_inherited(&self) -> bool {
        !self.affine_sources.is_empty()
    }

    /// What an operand of an op must remain.
    pub fn of(&self, module: &Module, op: OpId, operand: usize) -> Option<Requirement> {
        let inherited = || self.affine_sources.contains(&op).then_some(Requirement::Affine);
        module.requirement(op, operand).or_else(inherited)
    }
}
