//! The ops on floats.
//!
//! Arithmetic that gives a NaN leaves its payload and sign open, and `nsz` leaves the sign of a
//! zero open: such outcomes are [`Status::Unspecified`], so nothing folds them.

use std::cmp::Ordering;

use rustc_apfloat::Round;

use super::int_ops::Sign;
use super::math_functions::{self, MathFunction};
use super::{FastMath, Float, FloatPredicate, Int, Outcome, Scalar, ScalarType, Status};
use crate::ir::Dictionary;

#[derive(Clone, Copy, Debug)]
pub(super) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    /// A change of the sign bit, which is exact on NaNs too.
    SetSign(fn(Float) -> Float),
    CopySign,
    /// The operand on this side of the other, or a NaN if either is one.
    Extremum(Ordering),
    /// The operand on this side of the other, or the one that is no NaN.
    ExtremumNumber(Ordering),
    Fma,
    RoundToIntegral(Round),
    Function(MathFunction),
    Power,
    Classify(fn(Float) -> bool),
    Compare(FloatPredicate),
    Convert(Round),
    FromInt(Sign),
    ToInt(Sign),
}

/// The cases of `roundingmode`, in MLIR's order.
const ROUNDING_MODES: [Round; 5] = [
    Round::NearestTiesToEven,
    Round::TowardNegative,
    Round::TowardPositive,
    Round::TowardZero,
    Round::NearestTiesToAway,
];

impl FloatOp {
    pub(super) fn decode(name: &str, properties: &Dictionary) -> Option<Self> {
        Some(match name {
            "arith.addf" => Self::Add,
            "arith.subf" => Self::Sub,
            "arith.mulf" => Self::Mul,
            "arith.divf" => Self::Div,
            "arith.remf" => Self::Rem,
            "arith.negf" => Self::SetSign(|a| -a),
            "arith.minimumf" => Self::Extremum(Ordering::Less),
            "arith.maximumf" => Self::Extremum(Ordering::Greater),
            "arith.minnumf" => Self::ExtremumNumber(Ordering::Less),
            "arith.maxnumf" => Self::ExtremumNumber(Ordering::Greater),
            "arith.cmpf" => {
                Self::Compare(FloatPredicate::from_attribute(properties.get("predicate")?)?)
            }
            "arith.extf" | "arith.truncf" => {
                let mode = properties.get("roundingmode").map_or(Some(0), |mode| mode.as_i64())?;
                Self::Convert(*ROUNDING_MODES.get(usize::try_from(mode).ok()?)?)
            }
            "arith.sitofp" => Self::FromInt(Sign::Signed),
            "arith.uitofp" => Self::FromInt(Sign::Unsigned),
            "arith.fptosi" => Self::ToInt(Sign::Signed),
            "arith.fptoui" => Self::ToInt(Sign::Unsigned),
            "math.absf" => Self::SetSign(Float::abs),
            "math.copysign" => Self::CopySign,
            "math.fma" => Self::Fma,
            "math.ceil" => Self::RoundToIntegral(Round::TowardPositive),
            "math.floor" => Self::RoundToIntegral(Round::TowardNegative),
            "math.trunc" => Self::RoundToIntegral(Round::TowardZero),
            "math.round" => Self::RoundToIntegral(Round::NearestTiesToAway),
            "math.roundeven" => Self::RoundToIntegral(Round::NearestTiesToEven),
            "math.powf" | "math.fpowi" => Self::Power,
            "math.isnan" => Self::Classify(Float::is_nan),
            "math.isinf" => Self::Classify(Float::is_infinite),
            "math.isfinite" => Self::Classify(Float::is_finite),
            "math.isnormal" => Self::Classify(Float::is_normal),
            _ => Self::Function(MathFunction::decode(name)?),
        })
    }
}

pub(super) fn apply(
    op: FloatOp,
    flags: FastMath,
    operands: &[Scalar],
    result: ScalarType,
) -> Option<Outcome> {
    let mut outcome = apply_without_flags(op, operands, result)?;
    if flags == FastMath::default() {
        return Some(outcome);
    }
    let floats = || operands.iter().chain(&outcome.values).filter_map(Scalar::as_float);
    let poison = (flags.nnan && floats().any(Float::is_nan))
        || (flags.ninf && floats().any(Float::is_infinite));
    let sign_is_open = flags.nsz && outcome.values[0].as_float().is_some_and(Float::is_zero);
    if let [Scalar::Float(a), Scalar::Float(b)] = operands
        && let Some(value) = total_model(op, flags, *a, *b)
    {
        outcome.values[0] = value.into();
    }
    Some(outcome.mark(Status::Unspecified, sign_is_open).mark(Status::Poison, poison))
}

/// The values that the total model gives where flags leave a choice, picked so that the usual
/// fast-math identities hold together.
fn total_model(op: FloatOp, flags: FastMath, a: Float, b: Float) -> Option<Float> {
    let zero = a.with_value(0.0);
    match op {
        FloatOp::Add if flags.nsz && a == zero => Some(b),
        FloatOp::Add if flags.nsz && b == zero => Some(a),
        FloatOp::Sub if flags.nnan && a == b => Some(zero),
        FloatOp::Div if flags.nnan && a == b => Some(a.with_value(1.0)),
        FloatOp::Div if flags.nnan && flags.nsz && a == zero => Some(zero),
        FloatOp::Mul if flags.nnan && flags.nsz && (a == zero || b == zero) => Some(zero),
        _ => None,
    }
}

fn apply_without_flags(op: FloatOp, operands: &[Scalar], result: ScalarType) -> Option<Outcome> {
    use Scalar::{Float as F, Int as I};
    match (op, operands, result) {
        (FloatOp::FromInt(sign), [I(a)], ScalarType::Float(format)) => {
            let value = if sign == Sign::Signed { a.signed() } else { a.unsigned() };
            Some(Outcome::defined(Float::from_integer(format, &value)))
        }
        (FloatOp::ToInt(sign), [F(a)], ScalarType::Int(width)) => Some(to_int(sign, *a, width)),
        (FloatOp::Convert(round), [F(a)], ScalarType::Float(format)) => {
            Some(arithmetic(a.convert(format, round)))
        }
        (FloatOp::SetSign(set), [F(a)], _) => Some(Outcome::defined(set(*a))),
        (FloatOp::Classify(test), [F(a)], _) => Some(Outcome::defined(test(*a))),
        (FloatOp::RoundToIntegral(round), [F(a)], _) => {
            Some(arithmetic(a.round_to_integral(round)))
        }
        (FloatOp::Function(function), [F(a)], _) => function.apply(*a).map(arithmetic),
        (FloatOp::Power, [F(a), I(n)], _) => {
            math_functions::integer_power(*a, &n.signed()).map(arithmetic)
        }
        _ if operands.iter().any(|operand| operand.ty() != operands[0].ty()) => None,
        (FloatOp::Fma, [F(a), F(b), F(c)], _) => Some(arithmetic(a.mul_add(*b, *c))),
        (_, [F(a), F(b)], _) => apply_binary(op, *a, *b),
        _ => None,
    }
}

fn apply_binary(op: FloatOp, a: Float, b: Float) -> Option<Outcome> {
    Some(match op {
        FloatOp::Add => arithmetic(a + b),
        FloatOp::Sub => arithmetic(a - b),
        FloatOp::Mul => arithmetic(a * b),
        FloatOp::Div => arithmetic(a / b),
        FloatOp::Rem => arithmetic(a % b),
        FloatOp::Power => arithmetic(math_functions::power(a, b)?),
        FloatOp::CopySign => Outcome::defined(a.copy_sign(b)),
        FloatOp::Compare(predicate) => Outcome::defined(predicate.holds(a, b)),
        FloatOp::Extremum(side) => arithmetic(extremum(side, a, b).unwrap_or_else(|| a + b)),
        FloatOp::ExtremumNumber(side) => {
            let value = extremum(side, a, b).unwrap_or(if a.is_nan() { b } else { a });
            let is_open = (a.is_zero() && a == -b) || a.is_signalling() || b.is_signalling();
            arithmetic(value).mark(Status::Unspecified, is_open)
        }
        _ => return None,
    })
}

fn arithmetic(value: Float) -> Outcome {
    Outcome::defined(value).mark(Status::Unspecified, value.is_nan())
}

/// With `-0.0` below `0.0`. Nothing if either operand is a NaN.
fn extremum(side: Ordering, a: Float, b: Float) -> Option<Float> {
    let order = a.compare(b)?.then(b.is_negative().cmp(&a.is_negative()));
    Some(if order == side { a } else { b })
}

/// A value out of range is poison, and 0 in the total model.
fn to_int(sign: Sign, value: Float, width: u32) -> Outcome {
    let fitting = value.to_integer().and_then(|whole| {
        let int = Int::from_big(width, &whole);
        (whole == if sign == Sign::Signed { int.signed() } else { int.unsigned() }).then_some(int)
    });
    let poison = fitting.is_none();
    Outcome::defined(fitting.unwrap_or(Int::new(width, 0))).mark(Status::Poison, poison)
}
