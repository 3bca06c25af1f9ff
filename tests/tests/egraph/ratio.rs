//! A rational number, as a payload type of the user's own.

use std::fmt;
use std::str::FromStr;

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ratio(i64, i64);

impl Ratio {
    pub const ZERO: Self = Self(0, 1);

    /// It is `None` if the denominator is zero, or the result does not fit.
    pub fn new(numerator: i128, denominator: i128) -> Option<Self> {
        let (mut divisor, mut rest) = (numerator.abs(), denominator.abs());
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let reduce = |part: i128| part.checked_div(divisor * denominator.signum())?.try_into().ok();
        Some(Self(reduce(numerator)?, reduce(denominator)?))
    }

    fn parts(self, other: Self) -> [i128; 4] {
        [self.0, self.1, other.0, other.1].map(i128::from)
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let [a, b, c, d] = self.parts(other);
        Self::new(a * d + c * b, b * d)
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        let [a, b, c, d] = self.parts(other);
        Self::new(a * d - c * b, b * d)
    }

    pub fn times(self, other: Self) -> Option<Self> {
        let [a, b, c, d] = self.parts(other);
        Self::new(a * c, b * d)
    }

    pub fn over(self, other: Self) -> Option<Self> {
        let [a, b, c, d] = self.parts(other);
        Self::new(a * d, b * c)
    }
}

impl FromStr for Ratio {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        let [numerator, denominator] =
            [numerator, denominator].map(|it| it.parse::<i64>().map_err(drop));
        Self::new(numerator?.into(), denominator?.into()).ok_or(())
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(whole, 1) => write!(f, "{whole}"),
            Self(numerator, denominator) => write!(f, "{numerator}/{denominator}"),
        }
    }
}
