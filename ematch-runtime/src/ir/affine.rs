//! Affine maps and integer sets.
//!
//! MLIR simplifies an affine expression as it builds it. The constructors here take the same steps
//! in the same order, so that two maps are equal, and print alike, exactly when they do in MLIR.

use std::sync::Arc;

/// `affine_map<(d0)[s0] -> (d0 + s0)>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub(super) dimensions: usize,
    pub(super) symbols: usize,
    pub(super) results: Vec<Expr>,
}

/// `affine_set<(d0)[s0] : (d0 - s0 >= 0)>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    pub(super) dimensions: usize,
    pub(super) symbols: usize,
    /// Each expression, and whether it must equal zero or merely not be negative.
    pub(super) constraints: Vec<(Expr, bool)>,
}

impl AffineMap {
    /// The map from `dimensions` dimensions to the last `results` of them.
    pub fn minor_identity(dimensions: usize, results: usize) -> Self {
        let kept = dimensions.saturating_sub(results)..dimensions;
        Self { dimensions, symbols: 0, results: kept.map(Expr::Dimension).collect() }
    }

    /// The number of dimensions that the map takes.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The number of results that the map gives.
    pub fn result_count(&self) -> usize {
        self.results.len()
    }

    pub(super) fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dimensions).map(Expr::Dimension))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Expr {
    Constant(i64),
    Dimension(usize),
    Symbol(usize),
    Binary(Arc<Binary>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Binary {
    pub(super) operator: Operator,
    pub(super) left: Expr,
    pub(super) right: Expr,
    depth: usize,
    symbolic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

use Expr::Constant;
use Operator::{Add, CeilDiv, FloorDiv, Mod, Mul};

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// A folded constant, unless it overflowed. So does the least `i64`, which cannot be written.
fn literal(value: Option<i64>) -> Option<Expr> {
    value.filter(|&value| value != i64::MIN).map(Constant)
}

impl Expr {
    /// `self operator right`, simplified.
    pub(super) fn apply(&self, operator: Operator, right: &Self) -> Self {
        let simplified = match operator {
            Add => self.simplify_sum(right),
            Mul => self.simplify_product(right),
            Mod => right.constant().and_then(|modulus| self.simplify_remainder(modulus)),
            _ => right.constant().and_then(|divisor| self.simplify_quotient(operator, divisor)),
        };
        simplified.unwrap_or_else(|| {
            let swap = match (self, right) {
                (Self::Dimension(a), Self::Dimension(b)) | (Self::Symbol(a), Self::Symbol(b)) => {
                    a > b && matches!(operator, Add | Mul)
                }
                _ => false,
            };
            let (left, right) =
                if swap { (right.clone(), self.clone()) } else { (self.clone(), right.clone()) };
            let depth = 1 + left.depth().max(right.depth());
            let symbolic = left.is_symbolic() && right.is_symbolic();
            Self::Binary(Arc::new(Binary { operator, left, right, depth, symbolic }))
        })
    }

    pub(super) fn negated(&self) -> Self {
        self.apply(Mul, &Constant(-1))
    }

    pub(super) fn depth(&self) -> usize {
        if let Self::Binary(binary) = self { binary.depth } else { 0 }
    }

    /// Whether no dimension occurs in it.
    pub(super) fn is_symbolic(&self) -> bool {
        match self {
            Self::Binary(binary) => binary.symbolic,
            leaf => !matches!(leaf, Self::Dimension(_)),
        }
    }

    pub(super) fn constant(&self) -> Option<i64> {
        if let Constant(value) = self { Some(*value) } else { None }
    }

    /// The operands, if this is that operation.
    pub(super) fn split(&self, operator: Operator) -> Option<(&Self, &Self)> {
        match self {
            Self::Binary(binary) if binary.operator == operator => {
                Some((&binary.left, &binary.right))
            }
            _ => None,
        }
    }

    /// The operands, if this is that operation and the right one is a constant.
    pub(super) fn split_constant(&self, operator: Operator) -> Option<(&Self, i64)> {
        let (left, right) = self.split(operator)?;
        Some((left, right.constant()?))
    }

    /// The greatest number that is known to divide every value of the expression.
    fn divisor(&self) -> u64 {
        let Self::Binary(binary) = self else {
            return self.constant().map_or(1, i64::unsigned_abs);
        };
        let (left, right) = (binary.left.divisor(), binary.right.divisor());
        match binary.operator {
            Add | Mod => gcd(left, right),
            Mul => left.checked_mul(right).unwrap_or(1),
            _ if binary.right.constant().is_some() && left.checked_rem(right) == Some(0) => {
                left / right
            }
            _ => 1,
        }
    }

    fn is_multiple_of(&self, factor: i64) -> bool {
        self.divisor().is_multiple_of(factor.unsigned_abs())
    }

    fn simplify_sum(&self, right: &Self) -> Option<Self> {
        match (self, right) {
            (Constant(a), Constant(b)) => return literal(a.checked_add(*b)),
            (Constant(_), _) => return Some(right.apply(Add, self)),
            (_, Constant(0)) => return Some(self.clone()),
            _ if self.is_symbolic() && !right.is_symbolic() => return Some(right.apply(Add, self)),
            _ => {}
        }
        let offset = self.split_constant(Add);
        if let (Some((rest, a)), Constant(b)) = (offset, right) {
            return Some(rest.apply(Add, &literal(a.checked_add(*b))?));
        }
        let (first, a) = self.split_constant(Mul).unwrap_or((self, 1));
        let (second, b) = right.split_constant(Mul).unwrap_or((right, 1));
        if first == second {
            return Some(first.apply(Mul, &literal(a.checked_add(b))?));
        }
        if let Some((rest, constant)) = offset {
            // Only a sum of constants that overflowed has a constant on the left.
            return rest
                .constant()
                .is_none()
                .then(|| rest.apply(Add, right).apply(Add, &Constant(constant)));
        }
        self.recognize_remainder(right)
    }

    /// Turns `e - (e floordiv q) * q` into `e mod q`.
    fn recognize_remainder(&self, right: &Self) -> Option<Self> {
        let (term, factor) = right.split(Mul)?;
        if let (Some((quotient, multiplier)), Constant(-1)) = (term.split(Mul), factor) {
            let matches = quotient.split(FloorDiv)? == (self, multiplier);
            return matches.then(|| self.apply(Mod, multiplier));
        }
        let (dividend, divisor) = term.split(FloorDiv)?;
        if divisor.constant() > Some(0) && dividend == self && *divisor == factor.negated() {
            return Some(self.apply(Mod, divisor));
        }
        let (rest, last) = self.split(Add)?;
        Some(rest.apply(Add, &last.simplify_sum(right)?))
    }

    fn simplify_product(&self, right: &Self) -> Option<Self> {
        match (self, right) {
            (Constant(a), Constant(b)) => literal(a.checked_mul(*b)),
            _ if !self.is_symbolic() && !right.is_symbolic() => None,
            _ if self.constant().is_some() || !right.is_symbolic() => Some(right.apply(Mul, self)),
            (_, Constant(1)) => Some(self.clone()),
            (_, Constant(0)) => Some(Constant(0)),
            _ => match (self.split_constant(Mul)?, right) {
                ((rest, a), Constant(b)) => Some(rest.apply(Mul, &literal(a.checked_mul(*b))?)),
                ((Constant(_), _), _) => None,
                ((rest, a), _) => Some(rest.apply(Mul, right).apply(Mul, &Constant(a))),
            },
        }
    }

    fn simplify_quotient(&self, operator: Operator, divisor: i64) -> Option<Self> {
        if let Constant(dividend) = *self {
            let (quotient, remainder) = (dividend.checked_div(divisor)?, dividend % divisor);
            let fraction = remainder.signum() * divisor.signum();
            let step = if operator == CeilDiv { fraction.max(0) } else { fraction.min(0) };
            return Some(Constant(quotient + step));
        }
        match divisor {
            0 => return None,
            1 => return Some(self.clone()),
            _ => {}
        }
        if let Some((rest, factor)) = self.split_constant(Mul) {
            let exact = factor.checked_rem(divisor)? == 0;
            return exact.then(|| rest.apply(Mul, &Constant(factor / divisor)));
        }
        let (left, right) = self.split(Add).filter(|_| operator == FloorDiv)?;
        let divide = |term: &Self| term.apply(FloorDiv, &Constant(divisor));
        (left.is_multiple_of(divisor) || right.is_multiple_of(divisor))
            .then(|| divide(left).apply(Add, &divide(right)))
    }

    fn simplify_remainder(&self, modulus: i64) -> Option<Self> {
        let kept = match (self, self.split(Add), self.split_constant(Mod)) {
            _ if modulus < 1 => return None,
            (Constant(value), ..) => return Some(Constant(value.rem_euclid(modulus))),
            _ if self.is_multiple_of(modulus) => return Some(Constant(0)),
            (_, Some((left, right)), _) if left.is_multiple_of(modulus) => right,
            (_, Some((left, right)), _) if right.is_multiple_of(modulus) => left,
            (_, _, Some((inner, first))) if first >= 1 && first % modulus == 0 => inner,
            _ => return None,
        };
        Some(kept.apply(Mod, &Constant(modulus)))
    }
}
