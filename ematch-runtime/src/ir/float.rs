//! The floating-point formats, and how their values are rounded and spelled in decimal.

use rustc_apfloat::ieee::{self, Double};
use rustc_apfloat::{Float, FloatConvert};

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatKind {
    /// `bf16`.
    BF16,
    /// `f16`.
    F16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `f80`.
    F80,
    /// `f128`.
    F128,
    /// `tf32`.
    TF32,
    /// `f8E5M2`.
    F8E5M2,
    /// `f8E4M3`.
    F8E4M3,
    /// `f8E3M4`.
    F8E3M4,
    /// `f8E4M3FN`.
    F8E4M3FN,
    /// `f8E5M2FNUZ`.
    F8E5M2FNUZ,
    /// `f8E4M3FNUZ`.
    F8E4M3FNUZ,
    /// `f8E4M3B11FNUZ`.
    F8E4M3B11FNUZ,
    /// `f8E8M0FNU`.
    F8E8M0FNU,
    /// `f6E2M3FN`.
    F6E2M3FN,
    /// `f6E3M2FN`.
    F6E3M2FN,
    /// `f4E2M1FN`.
    F4E2M1FN,
}

/// Rounds a value to a format's bits, and spells such bits.
#[derive(Clone, Copy)]
enum Codec {
    Standard(fn(f64) -> u128, fn(u128) -> Option<String>),
    Narrow(Narrow),
}

/// A format that `rustc_apfloat` lacks. Every one of its values is an `f64`.
#[derive(Clone, Copy)]
struct Narrow {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

/// Which bit patterns of a [`Narrow`] format are not numbers.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// Those with the greatest exponent, as in IEEE 754.
    Ieee,
    /// All ones, of either sign.
    AllOnes,
    /// The one that would be minus zero.
    MinusZero,
    /// All ones. The format has no sign and no zero.
    PowersOfTwo,
    None,
}

const fn standard<F: FloatConvert<Double>>() -> Codec
where
    Double: FloatConvert<F>,
{
    Codec::Standard(round::<F>, spell::<F>)
}

const fn narrow(exponent_bits: u32, fraction_bits: u32, bias: i32, specials: Specials) -> Codec {
    Codec::Narrow(Narrow { exponent_bits, fraction_bits, bias, specials })
}

/// Each format with its name and width, in the order of the enum.
static FORMATS: [(FloatKind, &str, u32, Codec); 18] = [
    (FloatKind::BF16, "bf16", 16, standard::<ieee::BFloat>()),
    (FloatKind::F16, "f16", 16, standard::<ieee::Half>()),
    (FloatKind::F32, "f32", 32, standard::<ieee::Single>()),
    (FloatKind::F64, "f64", 64, standard::<Double>()),
    (FloatKind::F80, "f80", 80, standard::<ieee::X87DoubleExtended>()),
    (FloatKind::F128, "f128", 128, standard::<ieee::Quad>()),
    (FloatKind::TF32, "tf32", 19, narrow(8, 10, 127, Specials::Ieee)),
    (FloatKind::F8E5M2, "f8E5M2", 8, narrow(5, 2, 15, Specials::Ieee)),
    (FloatKind::F8E4M3, "f8E4M3", 8, narrow(4, 3, 7, Specials::Ieee)),
    (FloatKind::F8E3M4, "f8E3M4", 8, narrow(3, 4, 3, Specials::Ieee)),
    (FloatKind::F8E4M3FN, "f8E4M3FN", 8, narrow(4, 3, 7, Specials::AllOnes)),
    (FloatKind::F8E5M2FNUZ, "f8E5M2FNUZ", 8, narrow(5, 2, 16, Specials::MinusZero)),
    (FloatKind::F8E4M3FNUZ, "f8E4M3FNUZ", 8, narrow(4, 3, 8, Specials::MinusZero)),
    (FloatKind::F8E4M3B11FNUZ, "f8E4M3B11FNUZ", 8, narrow(4, 3, 11, Specials::MinusZero)),
    (FloatKind::F8E8M0FNU, "f8E8M0FNU", 8, narrow(8, 0, 127, Specials::PowersOfTwo)),
    (FloatKind::F6E2M3FN, "f6E2M3FN", 6, narrow(2, 3, 1, Specials::None)),
    (FloatKind::F6E3M2FN, "f6E3M2FN", 6, narrow(3, 2, 3, Specials::None)),
    (FloatKind::F4E2M1FN, "f4E2M1FN", 4, narrow(2, 1, 1, Specials::None)),
];

impl FloatKind {
    /// The name of the type.
    pub fn name(self) -> &'static str {
        FORMATS[self as usize].1
    }

    /// The number of bits in a value.
    pub fn width(self) -> u32 {
        FORMATS[self as usize].2
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        FORMATS.iter().find(|format| format.1 == name).map(|format| format.0)
    }

    /// The bits of the value nearest to a number.
    pub(crate) fn nearest(self, value: f64) -> u128 {
        match FORMATS[self as usize].3 {
            Codec::Standard(round, _) => round(value),
            Codec::Narrow(format) => format.round(value).into(),
        }
    }

    /// The usual bits for a value. Only `f80` has more than one way to write some.
    pub(super) fn canonical(self, bits: u128) -> u128 {
        if self == Self::F80 { ieee::X87DoubleExtended::from_bits(bits).to_bits() } else { bits }
    }

    /// The decimal literal that MLIR prints for these bits, unless it prints them in hexadecimal.
    pub(super) fn decimal(self, bits: u128) -> Option<String> {
        match FORMATS[self as usize].3 {
            // MLIR reads every decimal as an `f64`, so its own print of a wider value can change
            // that value. Here such a value is printed in hexadecimal instead.
            Codec::Standard(round, spell) if self.width() > 64 => {
                spell(bits).filter(|decimal| decimal.parse().map(round) == Ok(bits))
            }
            Codec::Standard(_, spell) => spell(bits),
            Codec::Narrow(format) => format.value(bits as u32).map(|value| six_digits(wide(value))),
        }
    }
}

fn wide(value: f64) -> Double {
    Double::from_bits(value.to_bits().into())
}

fn round<F: Float>(value: f64) -> u128
where
    Double: FloatConvert<F>,
{
    wide(value).convert(&mut false).value.to_bits()
}

/// `1.500000e+00`.
fn six_digits(value: impl Float) -> String {
    format!("{value:#padding$.6}", padding = 0)
}

/// Six digits if they are enough, or else all that the format can need.
fn spell<F: FloatConvert<Double>>(bits: u128) -> Option<String> {
    let value = Some(F::from_bits(bits)).filter(|value| value.is_finite())?;
    // No decimal is read back as such a value, and one with a huge exponent is slow to work out.
    let mut is_no_f64 = false;
    let _ = value.convert(&mut is_no_f64);
    if is_no_f64 {
        return None;
    }
    let short = six_digits(value);
    if short.parse::<F>().is_ok_and(|reread| reread.bitwise_eq(value)) {
        return Some(short);
    }
    Some(value.to_string()).filter(|long| long.contains('.'))
}

impl Narrow {
    fn sign_bit(self) -> u32 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The bits of the greatest finite value.
    fn largest(self) -> u32 {
        match self.specials {
            Specials::Ieee => self.sign_bit() - (1 << self.fraction_bits) - 1,
            Specials::AllOnes | Specials::PowersOfTwo => self.sign_bit() - 2,
            Specials::MinusZero | Specials::None => self.sign_bit() - 1,
        }
    }

    /// What bits without a sign stand for, were the exponent unbounded.
    fn magnitude(self, bits: u32) -> f64 {
        let one = 1 << self.fraction_bits;
        let (exponent, significand) = match bits / one {
            0 if self.specials != Specials::PowersOfTwo => (1, bits),
            exponent => (exponent as i32, one + bits % one),
        };
        f64::from(significand) * 2_f64.powi(exponent - self.bias - self.fraction_bits as i32)
    }

    /// The number that the bits stand for, if it is finite.
    fn value(self, bits: u32) -> Option<f64> {
        let unsigned = bits % self.sign_bit();
        let minus_zero = self.specials == Specials::MinusZero && bits == self.sign_bit();
        let sign = if bits == unsigned { 1.0 } else { -1.0 };
        (unsigned <= self.largest() && !minus_zero).then(|| sign * self.magnitude(unsigned))
    }

    /// Rounds to the nearest value, and a tie to the even one.
    fn round(self, value: f64) -> u32 {
        let powers = self.specials == Specials::PowersOfTwo;
        if value.is_nan() && self.specials == Specials::Ieee {
            return self.largest() + 1 + (1 << self.fraction_bits) / 2;
        }
        let (mut bits, mut above) = (0, self.largest() + 1);
        while bits < above {
            let middle = u32::midpoint(bits, above);
            let tie = f64::midpoint(self.magnitude(middle), self.magnitude(middle + 1));
            if value.is_nan()
                || value.abs() > tie
                || (value.abs() == tie && (middle % 2 == 1 || powers))
            {
                bits = middle + 1;
            } else {
                above = middle;
            }
        }
        let sign = if value.is_sign_negative() && !powers { self.sign_bit() } else { 0 };
        match self.specials {
            // An overflow carries into the sign, which makes the NaN.
            Specials::MinusZero if bits == 0 => 0,
            Specials::None => sign | bits.min(self.largest()),
            _ => sign | bits,
        }
    }
}
