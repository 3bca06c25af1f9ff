//! What flags promise about divisions, which have no small decision diagrams.

use ematch_runtime::arith::Scalar;
use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockOp, BlockView, Operand, Proposal, ProposalBuilder};

use super::guards::Power;
use super::poison_flags::PoisonFlags;
use crate::natives::FromItem;
use crate::{Int, Refinement};

/// Rewrites of divisions that hold in one direction: `(x *nsw y) / y` becomes `x`, and an `exact`
/// division by a power of two becomes a shift.
#[derive(Clone, Copy, Debug, Default)]
pub struct Promises;

impl Refinement for Promises {
    fn reach(&self, op: &BlockOp, _: &BlockView<'_>) -> u8 {
        match op.name.as_str() {
            "arith.divsi" | "arith.divui" => 2,
            _ => 0,
        }
    }

    fn propose(&self, root: ValueId, _: u8, block: &BlockView<'_>) -> Vec<Proposal> {
        let undone =
            undone(root, block).map(|it| ProposalBuilder::default().finish(Operand::Old(it)));
        undone.or_else(|| exact_shift(root, block)).into_iter().collect()
    }
}

/// The value that an op gives back, since it undoes the op below it.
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
        _ => None,
    }
}

/// An exact division by a power of two needs no rounding, and so is a shift.
fn exact_shift(root: ValueId, block: &BlockView<'_>) -> Option<Proposal> {
    let op = block.op(root).filter(|it| PoisonFlags::of(it).exact)?;
    let name = match op.name.as_str() {
        "arith.divsi" => "arith.shrsi",
        "arith.divui" => "arith.shrui",
        _ => return None,
    };
    let Power(power) = Power::from_attribute(block.constant(*op.operands.get(1)?)?)?;
    let (mut builder, ty) = (ProposalBuilder::default(), block.type_of(root));
    let amount: Int = Some(power.constant(power.bits)).filter(|_| power.bits + 1 < power.limit)?;
    let amount = Scalar::Int(amount).to_attribute(ty)?;
    let operands = [
        Operand::Old(op.operands[0]),
        builder.add("arith.constant", &[], Some(("value", amount)), ty),
    ];
    let shift = builder.add(name, &operands, Some(("isExact", crate::Attribute::unit())), ty);
    Some(builder.finish(shift))
}
