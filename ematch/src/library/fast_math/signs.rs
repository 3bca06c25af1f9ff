//! The laws of signs, for the ops on which they are no equalities.
//!
//! In the total model `x - x` with `nnan` is 0.0, even for infinity, while `x + -x` is not. `nsz` has
//! such cases too. So [`Floats`](crate::library::Floats) leaves ops with these flags to this module.

use ematch_runtime::arith::{Permissions, Scalar};
use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockView, Operand::Old, Proposal};

use super::FloatBuilder;

pub(super) const ONE_WAY: Permissions = Permissions::NNAN.union(Permissions::NSZ);

/// The same value with fewer negations. The new op takes its flags from the one that rounded.
pub(super) fn without_negation(root: ValueId, block: &BlockView<'_>) -> Option<Proposal> {
    let negated = |value| Some(block.op(value).filter(|it| it.name == "arith.negf")?.operands[0]);
    let number = |value| Scalar::from_attribute(block.constant(value)?)?.as_float();
    let op = block.op(negated(root).unwrap_or(root))?;
    let flags = Some(Permissions::among(&op.properties)).filter(|it| it.has_any(ONE_WAY))?;
    let (mut new, &[a, b]) = (FloatBuilder::new(block.type_of(root), flags)?, &op.operands[..])
    else {
        return None;
    };
    let name = ["arith.addf", "arith.subf", "arith.mulf", "arith.divf"]
        .into_iter()
        .find(|it| op.name == *it)?;
    // Where the order is free, a constant or a lone negation goes to the right.
    let is_swapped = match name {
        "arith.addf" => negated(b).is_none(),
        "arith.mulf" => number(a).is_some(),
        _ => false,
    };
    let (a, b) = if is_swapped { (b, a) } else { (a, b) };
    let with_negated_constant = |new: &mut FloatBuilder<'_>, x| {
        let constant = new.constant(-number(b)?)?;
        Some(new.op(name, &[Old(x), constant]))
    };
    let result = match (name, negated(root), negated(a), negated(b)) {
        ("arith.addf", None, _, Some(b)) => new.op("arith.subf", &[Old(a), Old(b)]),
        ("arith.subf", None, _, Some(b)) => new.op("arith.addf", &[Old(a), Old(b)]),
        ("arith.addf" | "arith.subf", ..) => return None,
        (_, None, Some(a), Some(b)) => new.op(name, &[Old(a), Old(b)]),
        ("arith.mulf", None, None, _) if number(b)?.is(-1.0) => new.op("arith.negf", &[Old(a)]),
        // A sign above a product or a quotient, or on its left operand, goes into the constant.
        (_, Some(_), ..) => with_negated_constant(&mut new, a)?,
        (_, None, Some(a), _) => with_negated_constant(&mut new, a)?,
        _ => return None,
    };
    Some(new.finish(result))
}
