//! What only the `llvm` dialect has. Its plain arithmetic meets the rules of `arith`.
//!
//! These are refinements, since they keep flags that an equality would have to drop, and since
//! joining the steps of an address is a gain only where nothing else uses the first.

mod addresses;
mod intrinsics;

use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockOp, BlockView, Operand, Proposal, ProposalBuilder};

use crate::natives::FromItem;
use crate::{Int, Refinement};

/// How deep a value is followed to see that it is never poison.
const MAX_DEPTH: u8 = 4;

/// Rewrites of `getelementptr`, `freeze` and the integer intrinsics that `arith` lacks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Llvm;

impl Refinement for Llvm {
    fn reach(&self, op: &BlockOp, block: &BlockView<'_>) -> u8 {
        let is_shift = |&it: &ValueId| block.op(it).is_some_and(|it| it.name == "arith.shli");
        (op.name.starts_with("llvm.")
            || (op.name == "arith.ori" && op.operands.iter().any(is_shift)))
        .into()
    }

    fn propose(&self, root: ValueId, _: u8, block: &BlockView<'_>) -> Vec<Proposal> {
        let Some(op) = block.op(root) else { return Vec::new() };
        match (op.name.as_str(), &op.operands[..]) {
            (addresses::STEP, _) => return addresses::proposals(root, block),
            ("llvm.freeze", &[value]) => {
                is_never_poison(value, block, MAX_DEPTH).then(|| existing(value))
            }
            ("arith.ori", &[a, b]) => intrinsics::funnel_shift(a, b, block)
                .or_else(|| intrinsics::funnel_shift(b, a, block)),
            _ => intrinsics::undone(op, block)
                .map(existing)
                .or_else(|| intrinsics::folded(root, block)),
        }
        .into_iter()
        .collect()
    }
}

fn existing(value: ValueId) -> Proposal {
    ProposalBuilder::default().finish(Operand::Old(value))
}

/// The value of a constant that is a scalar integer.
fn integer(value: ValueId, block: &BlockView<'_>) -> Option<Int> {
    block.type_of(value).integer_width()?;
    Int::from_attribute(block.constant(value)?)
}

fn is_never_poison(value: ValueId, block: &BlockView<'_>, depth: u8) -> bool {
    let Some(op) = block.op(value) else { return false };
    op.name == "llvm.freeze"
        || block.constant(value).is_some()
        || (depth > 0
            && block.passes_only_operand_poison(op)
            && op.operands.iter().all(|&it| is_never_poison(it, block, depth - 1)))
}
