//! What only the `llvm` dialect has. Its plain arithmetic meets the rules of `arith`.

use ematch_runtime::ir::AttributeKind;

use crate::Attribute;
use crate::analysis::{ConstantFolding, Pruning};
use crate::natives::FromItem;

/// Stands for an operand in the indices of a `getelementptr`.
const DYNAMIC: i128 = i32::MIN as i128;

/// The `rawConstantIndices` of a `getelementptr`.
struct Indices(Vec<i128>);

impl FromItem for Indices {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        let AttributeKind::DenseArray(_, indices) = attribute.kind() else { return None };
        Some(Self(indices.to_vec()))
    }
}

impl Indices {
    fn are_zero_but_for_operands(&self) -> bool {
        self.0.iter().all(|it| [0, DYNAMIC].contains(it))
    }
}

crate::patterns! {
    /// Identities of `getelementptr`, of casts of pointers, and of intrinsics.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Llvm;

    analysis ConstantFolding;
    analysis Pruning;

    // An address at no offset.
    gep_zero: llvm.getelementptr(base) { rawConstantIndices = at: Indices, .. } if at.are_zero_but_for_operands() => base;
    gep_zero_operand: llvm.getelementptr(base, 0) { rawConstantIndices = at: Indices, .. }
        if at.are_zero_but_for_operands() => base;
    gep_zero_operands: llvm.getelementptr(base, 0, 0) { rawConstantIndices = at: Indices, .. }
        if at.are_zero_but_for_operands() => base;
}
