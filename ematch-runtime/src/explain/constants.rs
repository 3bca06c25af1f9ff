//! Which nodes are constants, and which constants cannot be equal.

use crate::arith::Scalar;
use crate::egraph::HeadId;
use crate::engine::Heads;
use crate::ir::{Attribute, AttributeKind};

fn value(heads: &Heads, head: HeadId) -> Option<&Attribute> {
    let op = heads.op(head).filter(|op| op.operands == 0 && op.results.len() == 1)?;
    op.attribute(heads.dialects().constant_property(&op.name)?)
}

fn is_custom(value: &Attribute) -> bool {
    matches!(value.kind(), AttributeKind::Custom(_))
}

/// Whether a head is a constant that can be compared: one number in every lane, or a Rust value.
pub(super) fn is_constant(heads: &Heads, head: HeadId) -> bool {
    value(heads, head).is_some_and(|it| is_custom(it) || Scalar::from_attribute(it).is_some())
}

/// Rules need not tell NaNs apart, and dialects differ in the type that they write a number with.
pub(super) fn differ(heads: &Heads, constants: [HeadId; 2]) -> bool {
    let [Some(one), Some(other)] = constants.map(|head| value(heads, head)) else { return false };
    if is_custom(one) {
        let [name, other_name] = constants.map(|head| heads.op(head).map(|op| &op.name));
        return name == other_name && one != other;
    }
    let [Some(one), Some(other)] = [one, other].map(Scalar::from_attribute) else { return false };
    let is_nan = |number: &Scalar| number.as_float().is_some_and(|it| it.is_nan());
    one.ty() == other.ty() && one != other && !(is_nan(&one) && is_nan(&other))
}
