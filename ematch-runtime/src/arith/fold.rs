//! Running an op on constant attributes.

use smallvec::SmallVec;

use super::constant::{from_lanes, lanes};
use super::{Operation, Outcome, Scalar, ScalarType, Status};
use crate::ir::limits::MAX_ELEMENT_WIDTH;
use crate::ir::{Attribute, Dictionary, Type, TypeKind};

/// The width of `index` on the targets where it is not 64.
pub const NARROW_INDEX: u32 = 32;

/// What an op gives on constants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folded {
    /// These constants, one for each result, on every target.
    Values(SmallVec<[Attribute; 2]>),
    /// Poison, in some lane.
    Poison,
    /// The op traps.
    Trap,
    /// The op is not known, is ill-typed or is too wide, or its result depends on the target.
    Unknown,
}

/// Runs an op of `arith` or `math` on constants: scalars, vectors or tensors.
///
/// An op on `index` folds only if its result is the same at 32 and at 64 bits.
pub fn fold(
    name: &str,
    properties: &Dictionary,
    operands: &[Attribute],
    results: &[Type],
) -> Folded {
    let operation = Operation::decode(name, properties);
    match operation.and_then(|op| fold_lanes(&op, operands, results)) {
        Some((Status::Defined, values)) => Folded::Values(values),
        Some((Status::Poison, _)) => Folded::Poison,
        Some((Status::Trap, _)) => Folded::Trap,
        Some((Status::Unspecified, _)) | None => Folded::Unknown,
    }
}

/// Like [`fold`], but picks one result where several are permitted, as for a NaN. That may replace
/// the op, but is not equal to it.
pub fn fold_to_any(
    name: &str,
    properties: &Dictionary,
    operands: &[Attribute],
    results: &[Type],
) -> Option<SmallVec<[Attribute; 2]>> {
    let (status, values) = fold_lanes(&Operation::decode(name, properties)?, operands, results)?;
    (status <= Status::Unspecified).then_some(values)
}

/// The worst status of any lane, and the results unless that is poison or a trap.
fn fold_lanes(
    op: &Operation,
    operands: &[Attribute],
    results: &[Type],
) -> Option<(Status, SmallVec<[Attribute; 2]>)> {
    let types: Vec<&Type> = operands.iter().filter_map(Attribute::ty).collect();
    // Dividing and printing take time quadratic in the width.
    let is_too_wide = |ty: &Type| ty.element_type().integer_width() > Some(MAX_ELEMENT_WIDTH);
    if types.iter().copied().chain(results).any(is_too_wide) {
        return None;
    }
    let inputs: Vec<_> = operands.iter().map(lanes).collect::<Option<_>>()?;
    let mut outputs = vec![Vec::new(); results.len()];
    let mut status = Status::Defined;
    for lane in 0..inputs.iter().map(SmallVec::len).max()? {
        let pick = |lanes: &SmallVec<[Scalar; 1]>| lanes.get(lane).or(lanes.first()).cloned();
        let scalars: Vec<Scalar> = inputs.iter().map(pick).collect::<Option<_>>()?;
        let outcome = fold_scalars(op, &scalars, &types, results)?;
        status = status.max(outcome.status);
        outputs.iter_mut().zip(outcome.values).for_each(|(output, value)| output.push(value));
    }
    if status > Status::Unspecified {
        return Some((status, SmallVec::new()));
    }
    let values = outputs.iter().zip(results).map(|(lanes, ty)| from_lanes(lanes, ty));
    Some((status, values.collect::<Option<_>>()?))
}

/// The outcome on one lane, if it does not depend on the width of `index`.
fn fold_scalars(
    op: &Operation,
    operands: &[Scalar],
    types: &[&Type],
    results: &[Type],
) -> Option<Outcome> {
    let result = ScalarType::of(results.first()?)?;
    let wide =
        op.apply(operands, result).filter(|outcome| outcome.values.len() == results.len())?;
    if !types.iter().copied().chain(results).any(is_index) {
        return Some(wide);
    }
    let narrowed: Vec<Scalar> = operands.iter().zip(types).map(|(it, ty)| narrow(it, ty)).collect();
    let result = if is_index(&results[0]) { ScalarType::Int(NARROW_INDEX) } else { result };
    let values = wide.values.iter().zip(results).map(|(it, ty)| narrow(it, ty)).collect();
    (op.apply(&narrowed, result)? == Outcome { values, status: wide.status }).then_some(wide)
}

/// Whether a type is `index`, or has lanes of it.
pub fn is_index(ty: &Type) -> bool {
    matches!(ty.element_type().kind(), TypeKind::Index)
}

fn narrow(value: &Scalar, ty: &Type) -> Scalar {
    match value {
        Scalar::Int(int) if is_index(ty) => int.resize_unsigned(NARROW_INDEX).into(),
        _ => value.clone(),
    }
}
