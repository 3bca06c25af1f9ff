//! What flags promise about divisions, and what only `llvm` can say.

use ematch_runtime::arith::Scalar;
use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockOp, BlockView, Operand, Proposal, ProposalBuilder};

use super::guards::Power;
use super::poison_flags::PoisonFlags;
use crate::natives::FromItem;
use crate::{Int, Refinement};

/// How deep a value is followed to see that it is never poison.
const MAX_DEPTH: u8 = 4;

/// Integer rewrites that hold in one direction and that [`Resynthesis`](super::Resynthesis) cannot
/// prove: `(x *nsw y) / y` becomes `x`, and a `freeze` of what is never poison goes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Promises;

impl Refinement for Promises {
    fn reach(&self, op: &BlockOp, _: &BlockView<'_>) -> u8 {
        match op.name.as_str() {
            "arith.divsi" | "arith.divui" | "arith.remsi" | "arith.remui" => 2,
            "llvm.freeze" => 1,
            _ => 0,
        }
    }

    fn propose(&self, root: ValueId, block: &BlockView<'_>) -> Vec<Proposal> {
        let undone =
            undone(root, block).map(|it| ProposalBuilder::default().finish(Operand::Old(it)));
        undone.or_else(|| exact_shift(root, block)).into_iter().collect()
    }
}

/// The value that an op gives back, since it undoes the op below it or has nothing to do.
/// Divisions have no small decision diagrams, so their cases are listed.
fn undone(root: ValueId, block: &BlockView<'_>) -> Option<ValueId> {
    let op = block.op(root)?;
    let below = |value, name: &str| block.op(value).filter(|it| it.name == name);
    let is_same =
        |a, b| a == b || block.constant(a).is_some_and(|it| block.constant(b) == Some(it));
    let unmultiplied =
        |product, factor, holds: fn(PoisonFlags) -> bool| match below(product, "arith.muli")
            .filter(|it| holds(PoisonFlags::of(it)))?
            .operands[..]
        {
            [a, b] if is_same(b, factor) => Some(a),
            [a, b] if is_same(a, factor) => Some(b),
            _ => None,
        };
    let undivided = |quotient, factor| {
        let division = below(quotient, "arith.divsi").or(below(quotient, "arith.divui"))?;
        (PoisonFlags::of(division).exact && is_same(division.operands[1], factor))
            .then(|| division.operands[0])
    };
    match (op.name.as_str(), &op.operands[..]) {
        ("arith.divsi", &[product, factor]) => unmultiplied(product, factor, |it| it.nsw),
        ("arith.divui", &[product, factor]) => unmultiplied(product, factor, |it| it.nuw),
        ("arith.muli", &[a, b]) => undivided(a, b).or_else(|| undivided(b, a)),
        ("llvm.freeze", &[value]) => is_never_poison(value, block, MAX_DEPTH).then_some(value),
        _ => None,
    }
}

fn is_never_poison(value: ValueId, block: &BlockView<'_>, depth: u8) -> bool {
    let Some(op) = block.op(value) else { return false };
    let is_total = block.passes_only_operand_poison(op);
    op.name == "llvm.freeze"
        || block.constant(value).is_some()
        || (is_total
            && depth > 0
            && op.operands.iter().all(|&it| is_never_poison(it, block, depth - 1)))
}

/// An exact signed division by a power of two needs no rounding, and so is a shift.
fn exact_shift(root: ValueId, block: &BlockView<'_>) -> Option<Proposal> {
    let op = block.op(root).filter(|it| it.name == "arith.divsi" && PoisonFlags::of(it).exact)?;
    let Power(power) = Power::from_attribute(block.constant(op.operands[1])?)?;
    let (mut builder, ty) = (ProposalBuilder::default(), block.type_of(root));
    let amount: Int = Some(power.constant(power.bits)).filter(|_| power.bits + 1 < power.limit)?;
    let amount = Scalar::Int(amount).to_attribute(ty)?;
    let operands = [
        Operand::Old(op.operands[0]),
        builder.add("arith.constant", &[], Some(("value", amount)), ty),
    ];
    let shift =
        builder.add("arith.shrsi", &operands, Some(("isExact", crate::Attribute::unit())), ty);
    Some(builder.finish(shift))
}
