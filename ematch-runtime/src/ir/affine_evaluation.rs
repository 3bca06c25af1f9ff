//! What affine maps and sets give for known operands.

use super::affine::Expr;
use super::{AffineMap, IntegerSet};

impl Expr {
    /// `operands` are the dimensions and then the symbols. It is `None` on overflow or division by 0.
    fn evaluate(&self, dimensions: usize, operands: &[i64]) -> Option<i64> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Dimension(number) => operands.get(*number).copied(),
            Self::Symbol(number) => operands.get(dimensions + number).copied(),
            Self::Binary(binary) => {
                let [left, right] =
                    [&binary.left, &binary.right].map(|it| it.evaluate(dimensions, operands));
                Self::Constant(left?).apply(binary.operator, &Self::Constant(right?)).constant()
            }
        }
    }
}

impl AffineMap {
    /// Whether it has one operand, and gives just that.
    pub(super) fn is_its_operand(&self) -> bool {
        self.dimensions + self.symbols == 1
            && matches!(self.results[..], [Expr::Dimension(_) | Expr::Symbol(_)])
    }

    /// What it gives for these dimensions and symbols.
    #[doc(hidden)]
    pub fn evaluate(&self, operands: &[i64]) -> Option<Vec<i64>> {
        self.results.iter().map(|it| it.evaluate(self.dimensions, operands)).collect()
    }
}

impl IntegerSet {
    /// Whether the set holds the point with these dimensions and symbols.
    #[doc(hidden)]
    pub fn contains(&self, operands: &[i64]) -> Option<bool> {
        self.constraints.iter().try_fold(true, |all, (expression, is_equality)| {
            let value = expression.evaluate(self.dimensions, operands)?;
            Some(all && if *is_equality { value == 0 } else { value >= 0 })
        })
    }
}
