//! The functions that a maths library supplies.
//!
//! Libraries round differently, so a result is known only where all must agree: where it is exact,
//! where it is a NaN, and for the square root, which IEEE 754 wants correctly rounded.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::Float;

#[derive(Clone, Copy, Debug)]
pub(super) enum MathFunction {
    Sqrt,
    Exp2,
    Log2,
    /// Known at special values alone, where the host's version is exact too.
    Other(fn(f64) -> f64),
}

impl MathFunction {
    pub(super) fn decode(name: &str) -> Option<Self> {
        Some(Self::Other(match name.strip_prefix("math.")? {
            "sqrt" => return Some(Self::Sqrt),
            "exp2" => return Some(Self::Exp2),
            "log2" => return Some(Self::Log2),
            "acos" => f64::acos,
            "acosh" => f64::acosh,
            "asin" => f64::asin,
            "asinh" => f64::asinh,
            "atan" => f64::atan,
            "atanh" => f64::atanh,
            "cbrt" => f64::cbrt,
            "cos" => f64::cos,
            "cosh" => f64::cosh,
            "exp" => f64::exp,
            "expm1" => f64::exp_m1,
            "log" => f64::ln,
            "log10" => f64::log10,
            "log1p" => f64::ln_1p,
            "rsqrt" => |x| x.sqrt().recip(),
            "sin" => f64::sin,
            "sinh" => f64::sinh,
            "tan" => f64::tan,
            // The two agree at every special value at which either is exact.
            "tanh" | "erf" => f64::tanh,
            _ => return None,
        }))
    }

    pub(super) fn apply(self, x: Float) -> Option<Float> {
        match self {
            Self::Sqrt => at_special_value(x, f64::sqrt).or_else(|| sqrt(x)),
            Self::Exp2 => at_special_value(x, f64::exp2).or_else(|| {
                let power = x.with_value(1.0).scale(whole(x)?.to_i32()?);
                power.is_normal().then_some(power)
            }),
            Self::Log2 => at_special_value(x, f64::log2).or_else(|| {
                let is_power = x.is_normal() && x == x.with_value(1.0).scale(x.exponent());
                is_power.then(|| x.with_value(x.exponent().into()))
            }),
            Self::Other(function) => at_special_value(x, function),
        }
    }
}

fn is_special(x: f64) -> bool {
    x == 0.0 || x.abs() == 1.0 || !x.is_finite()
}

/// A function's value outside its domain, or where it maps a special value to another.
fn at_special_value(x: Float, function: impl FnOnce(f64) -> f64) -> Option<Float> {
    let input = x.to_f64()?;
    let output = function(input);
    (output.is_nan() || (is_special(input) && is_special(output))).then(|| x.with_value(output))
}

/// The value, if it is an integer.
fn whole(x: Float) -> Option<BigInt> {
    x.to_integer().filter(|n| x.is_zero() || Float::from_integer(x.format(), n) == x)
}

fn sqrt(x: Float) -> Option<Float> {
    let (significand, exponent) = x.decompose().filter(|_| !x.is_negative())?;
    // Scale to an even exponent and a root with two bits to spare, then note what is left over in
    // the lowest bit, so that converting it rounds as the exact root would.
    let shift = (x.format().precision() as i32 + 5) / 2 * 2 + (exponent & 1);
    let scaled: BigInt = significand << shift;
    let root = scaled.sqrt();
    let sticky = BigInt::from(u8::from(&root * &root != scaled));
    Some(Float::from_integer(x.format(), &(root | sticky)).scale((exponent - shift) / 2))
}

/// `math.powf`.
pub(super) fn power(base: Float, exponent: Float) -> Option<Float> {
    if let Some(exponent) = whole(exponent) {
        return integer_power(base, &exponent);
    }
    let exponent = exponent.to_f64()?;
    at_special_value(base, |base| base.powf(exponent))
}

/// `math.fpowi`.
pub(super) fn integer_power(base: Float, exponent: &BigInt) -> Option<Float> {
    let one = base.with_value(1.0);
    if exponent.is_zero() {
        return Some(one);
    }
    let count = exponent.magnitude();
    let product = (0..count.bits()).rev().try_fold(one, |power, bit| {
        let square = power.mul_exactly(power)?;
        if count.bit(bit) { square.mul_exactly(base) } else { Some(square) }
    })?;
    match exponent.is_negative() {
        false => Some(product),
        true if product.is_zero() || !product.is_finite() => Some(one / product),
        true => product.exact_inverse(),
    }
}
