//! The ops on integers.
//!
//! In the total model flags are ignored, a shift by the width or more shifts every bit out,
//! `x / 0` is 0, `x % 0` is `x`, and the least integer divided by -1 wraps.

use smallvec::smallvec;

use super::{Flags, Int, IntPredicate, Outcome, Overflow, Scalar, ScalarType, Status};
use crate::ir::Dictionary;

/// How an op reads its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

use Sign::{Signed, Unsigned};

impl Sign {
    fn resize(self, value: &Int, width: u32) -> Int {
        match self {
            Signed => value.resize_signed(width),
            Unsigned => value.resize_unsigned(width),
        }
    }

    fn shift_right(self, value: &Int, amount: u32) -> Int {
        match self {
            Signed => value.shr_signed(amount),
            Unsigned => value.shr_unsigned(amount),
        }
    }
}

/// Which part of a division an op gives.
#[derive(Clone, Copy, Debug)]
pub(super) enum DivisionResult {
    Truncated,
    Ceiling,
    Floor,
    Remainder,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum IntOp {
    Unary(fn(&Int) -> Int),
    Binary(fn(&Int, &Int) -> Int),
    /// A binary op with overflow flags.
    Wrapping(fn(&Int, &Int) -> Int),
    Divide(Sign, DivisionResult),
    ShiftLeft,
    ShiftRight(Sign),
    /// The first operand if the predicate holds, or else the second.
    Choose(IntPredicate),
    Compare(IntPredicate),
    Resize(Sign),
    AddExtended,
    MulExtended(Sign),
    Power,
}

impl IntOp {
    pub(super) fn decode(name: &str, properties: &Dictionary) -> Option<Self> {
        Some(match name {
            "arith.addi" => Self::Wrapping(|a, b| a + b),
            "arith.subi" => Self::Wrapping(|a, b| a - b),
            "arith.muli" => Self::Wrapping(|a, b| a * b),
            "arith.andi" => Self::Binary(|a, b| a & b),
            "arith.ori" => Self::Binary(|a, b| a | b),
            "arith.xori" => Self::Binary(|a, b| a ^ b),
            "arith.divsi" => Self::Divide(Signed, DivisionResult::Truncated),
            "arith.divui" => Self::Divide(Unsigned, DivisionResult::Truncated),
            "arith.ceildivsi" => Self::Divide(Signed, DivisionResult::Ceiling),
            "arith.ceildivui" => Self::Divide(Unsigned, DivisionResult::Ceiling),
            "arith.floordivsi" => Self::Divide(Signed, DivisionResult::Floor),
            "arith.remsi" => Self::Divide(Signed, DivisionResult::Remainder),
            "arith.remui" => Self::Divide(Unsigned, DivisionResult::Remainder),
            "arith.shli" => Self::ShiftLeft,
            "arith.shrsi" => Self::ShiftRight(Signed),
            "arith.shrui" => Self::ShiftRight(Unsigned),
            "arith.minsi" => Self::Choose(IntPredicate::Slt),
            "arith.minui" => Self::Choose(IntPredicate::Ult),
            "arith.maxsi" => Self::Choose(IntPredicate::Sgt),
            "arith.maxui" => Self::Choose(IntPredicate::Ugt),
            "arith.cmpi" => {
                Self::Compare(IntPredicate::from_attribute(properties.get("predicate")?)?)
            }
            "arith.extsi" | "arith.index_cast" => Self::Resize(Signed),
            "arith.extui" | "arith.index_castui" | "arith.trunci" => Self::Resize(Unsigned),
            "arith.addui_extended" => Self::AddExtended,
            "arith.mulsi_extended" => Self::MulExtended(Signed),
            "arith.mului_extended" => Self::MulExtended(Unsigned),
            "math.absi" => Self::Unary(Int::abs),
            "math.ctlz" => Self::Unary(|a| a.with_value(a.leading_zeros())),
            "math.cttz" => Self::Unary(|a| a.with_value(a.trailing_zeros())),
            "math.ctpop" => Self::Unary(|a| a.with_value(a.count_ones())),
            "math.ipowi" => Self::Power,
            _ => return None,
        })
    }

    pub(super) fn apply(
        self,
        flags: Flags,
        operands: &[Scalar],
        result: ScalarType,
    ) -> Option<Outcome> {
        match (self, operands, result) {
            (Self::Unary(op), [Scalar::Int(a)], _) => Some(Outcome::defined(op(a))),
            (Self::Resize(sign), [Scalar::Int(a)], ScalarType::Int(width)) => {
                let resized = sign.resize(a, width);
                let lossy = wraps(flags.overflow, |sign| sign.resize(&resized, a.width()) != *a);
                Some(Outcome::defined(resized).mark(Status::Poison, lossy))
            }
            (_, [Scalar::Int(a), Scalar::Int(b)], _) if a.width() == b.width() => {
                self.apply_binary(flags, a, b)
            }
            _ => None,
        }
    }

    fn apply_binary(self, flags: Flags, a: &Int, b: &Int) -> Option<Outcome> {
        let double = |sign: Sign, value| sign.resize(value, 2 * a.width());
        let pair = |low: Int, high: Int| Outcome {
            values: smallvec![low.into(), high.into()],
            status: Status::Defined,
        };
        Some(match self {
            Self::Unary(_) | Self::Resize(_) => return None,
            Self::Binary(op) => Outcome::defined(op(a, b)),
            Self::Wrapping(op) => {
                let value = op(a, b);
                let wrapped = wraps(flags.overflow, |sign| {
                    op(&double(sign, a), &double(sign, b)) != sign.resize(&value, 2 * a.width())
                });
                Outcome::defined(value).mark(Status::Poison, wrapped)
            }
            Self::Divide(sign, part) => divide(sign, part, flags.exact, a, b),
            Self::ShiftLeft => shift(b, |amount| {
                let value = a.shl(amount);
                let lossy = wraps(flags.overflow, |sign| sign.shift_right(&value, amount) != *a);
                (value, lossy)
            }),
            Self::ShiftRight(sign) => shift(b, |amount| {
                (sign.shift_right(a, amount), flags.exact && a.trailing_zeros() < amount)
            }),
            Self::Choose(predicate) => {
                Outcome::defined(if predicate.holds(a, b) { a } else { b }.clone())
            }
            Self::Compare(predicate) => Outcome::defined(predicate.holds(a, b)),
            Self::AddExtended => pair(a + b, (a + b).cmp_unsigned(a).is_lt().into()),
            Self::MulExtended(sign) => {
                let product = double(sign, a) * double(sign, b);
                pair(a * b, product.shr_unsigned(a.width()).resize_unsigned(a.width()))
            }
            Self::Power => power(a, b)?,
        })
    }
}

/// Whether an op wraps in a way that its flags rule out.
fn wraps(flags: Overflow, wraps_as: impl Fn(Sign) -> bool) -> bool {
    (flags.nsw && wraps_as(Signed)) || (flags.nuw && wraps_as(Unsigned))
}

/// `by` gives the shifted value, and whether that breaks the promise of a flag.
fn shift(amount: &Int, by: impl FnOnce(u32) -> (Int, bool)) -> Outcome {
    let in_range = amount.shift_amount();
    let (value, broken) = by(in_range.unwrap_or(amount.width()));
    Outcome::defined(value).mark(Status::Poison, broken || in_range.is_none())
}

fn divide(sign: Sign, part: DivisionResult, exact: bool, a: &Int, b: &Int) -> Outcome {
    let parts = match sign {
        Signed => a.div_rem_signed(b),
        Unsigned => a.div_rem_unsigned(b),
    };
    let traps = parts.is_none() || (sign == Signed && a.is_signed_min() && b.is_all_ones());
    let (quotient, remainder) = parts.unwrap_or_else(|| (a.with_value(0), a.clone()));
    let inexact = !traps && !remainder.is_zero();
    let negative = sign == Signed && a.is_negative() != b.is_negative();
    let value = match part {
        DivisionResult::Remainder => remainder,
        DivisionResult::Ceiling if inexact && !negative => quotient + 1,
        DivisionResult::Floor if inexact && negative => quotient - 1,
        DivisionResult::Truncated | DivisionResult::Ceiling | DivisionResult::Floor => quotient,
    };
    Outcome::defined(value).mark(Status::Poison, exact && inexact).mark(Status::Trap, traps)
}

/// A negative exponent gives `1 / base^-exponent`, rounded towards zero. Each bit of the exponent
/// costs a product, so one of more than 128 bits gives nothing.
fn power(base: &Int, exponent: &Int) -> Option<Outcome> {
    if exponent.is_negative() && !base.abs().is_one() {
        return Some(Outcome::defined(base.with_value(0)).mark(Status::Trap, base.is_zero()));
    }
    let count = exponent.abs().to_u128()?;
    let bits = (0..u128::BITS - count.leading_zeros()).rev();
    Some(Outcome::defined(bits.fold(base.with_value(1), |power, bit| {
        let square = &power * &power;
        if count >> bit & 1 == 1 { square * base } else { square }
    })))
}
