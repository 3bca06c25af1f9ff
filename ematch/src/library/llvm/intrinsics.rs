//! Funnel shifts, reversals and saturating sums.

use ematch_runtime::arith::Scalar;
use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{
    BlockOp, BlockView, Operand::Old, Proposal, ProposalBuilder,
};

use super::integer;
use crate::Int;

/// `high << n | low >> (width - n)` is one funnel shift, which is a rotation if the two are one value.
pub(super) fn funnel_shift(
    left: ValueId,
    right: ValueId,
    block: &BlockView<'_>,
) -> Option<Proposal> {
    let shift = |value, name: &str| match block.op(value).filter(|it| it.name == name)?.operands[..]
    {
        [shifted, by] => Some((shifted, by, integer(by, block)?.shift_amount()?)),
        _ => None,
    };
    let ((high, by, up), (low, _, down)) =
        (shift(left, "arith.shli")?, shift(right, "arith.shrui")?);
    let (mut builder, ty) = (ProposalBuilder::default(), block.type_of(left));
    (Some(up + down) == ty.integer_width()).then(|| {
        let shift = builder.add("llvm.intr.fshl", &[high, low, by].map(Old), None, ty);
        builder.finish(shift)
    })
}

/// The value that an intrinsic gives back, since it undoes the one below it or has nothing to do.
pub(super) fn undone(op: &BlockOp, block: &BlockView<'_>) -> Option<ValueId> {
    let is_zero = |value| integer(value, block).is_some_and(|it| it.is_zero());
    match (op.name.strip_prefix("llvm.intr.")?, &op.operands[..]) {
        ("bswap" | "bitreverse", &[x]) => {
            block.op(x).filter(|it| it.name == op.name)?.operands.first().copied()
        }
        ("fshl", &[x, _, by]) | ("fshr", &[_, x, by]) if is_zero(by) => Some(x),
        ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat", &[x, y]) if is_zero(y) => Some(x),
        ("sadd.sat" | "uadd.sat", &[x, y]) if is_zero(x) => Some(y),
        _ => None,
    }
}

/// The result of an intrinsic on constants.
pub(super) fn folded(root: ValueId, block: &BlockView<'_>) -> Option<Proposal> {
    let op = block.op(root)?;
    let name = op.name.strip_prefix("llvm.intr.")?;
    let operands: Vec<Int> =
        op.operands.iter().map(|&it| integer(it, block)).collect::<Option<_>>()?;
    let (mut builder, ty) = (ProposalBuilder::default(), block.type_of(root));
    let value = Scalar::Int(compute(name, &operands)?).to_attribute(ty)?;
    let constant = builder.add("arith.constant", &[], Some(("value", value)), ty);
    Some(builder.finish(constant))
}

fn compute(name: &str, operands: &[Int]) -> Option<Int> {
    let width = Some(operands.first()?.width()).filter(|it| (1..=64).contains(it))?;
    let unsigned = |it: &Int| it.to_u64().map(i128::from);
    let (greatest, half) = ((1 << width) - 1, 1 << (width - 1));
    let value = match (name, operands) {
        ("bswap", [x]) if width % 16 == 0 => (x.to_u64()?.swap_bytes() >> (64 - width)).into(),
        ("bitreverse", [x]) => (x.to_u64()?.reverse_bits() >> (64 - width)).into(),
        ("fshl" | "fshr", [high, low, by]) => {
            let by = (by.to_u64()? % u64::from(width)) as u32;
            let both = high.to_u128()? << width | low.to_u128()?;
            (both >> if name == "fshl" { width - by } else { by }).cast_signed()
        }
        ("uadd.sat", [x, y]) => (unsigned(x)? + unsigned(y)?).min(greatest),
        ("usub.sat", [x, y]) => (unsigned(x)? - unsigned(y)?).max(0),
        ("sadd.sat", [x, y]) => (x.to_i128()? + y.to_i128()?).clamp(-half, half - 1),
        ("ssub.sat", [x, y]) => (x.to_i128()? - y.to_i128()?).clamp(-half, half - 1),
        _ => return None,
    };
    Some(Int::new(width, value))
}
