//! Which nodes are numbers, and which numbers cannot be equal.

use crate::arith::Scalar;
use crate::egraph::HeadId;
use crate::engine::Heads;
use crate::ir::Trait;

/// The number that a constant is, in every lane.
pub(super) fn number(heads: &Heads, head: HeadId) -> Option<Scalar> {
    let op = heads.op(head).filter(|op| op.operands == 0 && op.results.len() == 1)?;
    let value = op.attribute("value")?;
    heads.dialects().has_trait(&op.name, Trait::Constant).then(|| Scalar::from_attribute(value))?
}

/// Rules need not tell NaNs apart, and dialects differ in the type that they write a number with.
pub(super) fn differ(heads: &Heads, constants: [HeadId; 2]) -> bool {
    let [Some(one), Some(other)] = constants.map(|head| number(heads, head)) else { return false };
    let is_nan = |number: &Scalar| number.as_float().is_some_and(|it| it.is_nan());
    one.ty() == other.ty() && one != other && !(is_nan(&one) && is_nan(&other))
}
