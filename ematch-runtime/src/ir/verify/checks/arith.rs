//! The rules of constants and casts.

use std::cmp::Ordering;
use std::mem::discriminant;

use super::{Check, OpView, Verdict};
use crate::ir::{AttributeKind, Container, Signedness, Type, TypeKind};

pub(super) const CHECKS: &[Check] = &[
    Check { name: "SignlessConstant", run: |op, _| signless_constant(op) },
    Check { name: "SameShape", run: |op, _| same_shape(op) },
    Check { name: "Wider", run: |op, _| cast(op, |from, to| widths(from, to).is_lt()) },
    Check { name: "Narrower", run: |op, _| cast(op, |from, to| widths(from, to).is_gt()) },
    Check { name: "SameWidth", run: |op, _| cast(op, |from, to| widths(from, to).is_eq()) },
    Check { name: "IndexCast", run: |op, _| cast(op, |from, to| is_index(from) != is_index(to)) },
    Check { name: "LlvmTypes", run: |op, _| llvm_types(op) },
];

/// Without this, an `llvm` op that takes any type would pass for a spelling of one on `index`.
fn llvm_types(op: &OpView<'_>) -> Verdict {
    op.types_of(&op.op.operands).chain(op.types_of(op.op.results())).try_for_each(|ty| {
        let is_flat = ty.as_shaped().is_none_or(|it| {
            it.container == Container::Vector && it.shape.as_ref().is_some_and(|it| it.len() == 1)
        });
        let has_lanes = matches!(
            ty.element_type().kind(),
            TypeKind::Integer(_, Signedness::Signless) | TypeKind::Float(_) | TypeKind::Dialect(_)
        );
        op.require(is_flat && has_lanes, format_args!("'{ty}' is no LLVM dialect-compatible type"))
    })
}

fn signless_constant(op: &OpView<'_>) -> Verdict {
    let is_signed = |ty: &Type| {
        matches!(ty.kind(), TypeKind::Integer(_, Signedness::Signed | Signedness::Unsigned))
    };
    op.require(
        !op.types_of(op.op.results()).any(is_signed),
        "integer return type must be signless",
    )?;
    let value = op.op.properties.get("value").map(|value| value.kind());
    op.require(
        !matches!(value, Some(AttributeKind::String(..))),
        "value must be an integer, float, or elements attribute",
    )
}

/// Whether two types are both scalars, or containers of one kind whose known sizes are equal.
pub(in crate::ir::verify) fn shapes_agree(left: &Type, right: &Type) -> bool {
    let (Some(left), Some(right)) = (left.as_shaped(), right.as_shaped()) else {
        return left.as_shaped().is_none() && right.as_shaped().is_none();
    };
    let sizes_agree = left.shape.as_ref().zip(right.shape.as_ref()).is_none_or(|(left, right)| {
        let mut pairs = left.iter().zip(right);
        left.len() == right.len() && pairs.all(|(a, b)| a == b || a.size().and(b.size()).is_none())
    });
    sizes_agree && discriminant(&left.container) == discriminant(&right.container)
}

fn same_shape(op: &OpView<'_>) -> Verdict {
    let mut types = op.types_of(op.op.results()).chain(op.types_of(&op.op.operands));
    let agree = types.next().is_none_or(|first| types.all(|ty| shapes_agree(first, ty)));
    op.require(agree, "requires the same shape for all operands and results")
}

/// Tests the element types of the first operand and the first result.
fn cast(op: &OpView<'_>, is_allowed: fn(&Type, &Type) -> bool) -> Verdict {
    op.types_of(&op.op.operands).zip(op.types_of(op.op.results())).try_for_each(|(from, to)| {
        op.require(
            is_allowed(from.element_type(), to.element_type()),
            format_args!("operand type '{from}' and result type '{to}' are cast incompatible"),
        )
    })
}

fn widths(from: &Type, to: &Type) -> Ordering {
    from.bit_width().cmp(&to.bit_width())
}

fn is_index(ty: &Type) -> bool {
    matches!(ty.kind(), TypeKind::Index)
}
