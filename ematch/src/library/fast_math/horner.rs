//! Writes a sum of monomials with few ops, by taking out the most common factor again and again.

use std::cmp::Reverse;

use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::Operand;

use super::FloatBuilder;
use super::expansion::{Monomial, Sum};

/// A value, and whether it stands for its negation. Sums absorb such signs for nothing.
type Signed = (Operand, bool);

pub(super) struct Horner<'a, 'b> {
    pub(super) builder: &'a mut FloatBuilder<'b>,
    pub(super) atoms: &'a [ValueId],
}

impl Horner<'_, '_> {
    pub(super) fn write(&mut self, sum: Sum) -> Option<Operand> {
        if sum.is_empty() {
            return self.builder.number(0.0);
        }
        let (value, is_negated) = self.sum(sum)?;
        Some(if is_negated { self.builder.op("arith.negf", &[value]) } else { value })
    }

    fn sum(&mut self, mut sum: Sum) -> Option<Signed> {
        if sum.len() == 1 {
            return self.monomial(&sum[0]);
        }
        let first = if let Some((atom, sign)) = most_common_factor(&sum) {
            let mut multiples: Sum =
                sum.extract_if(.., |it| it.exponent(atom) * sign > 0).collect();
            let least = multiples.iter().map(|it| it.exponent(atom) * sign).min()?;
            multiples.iter_mut().for_each(|it| _ = it.raise(atom, -least * sign));
            let ((quotient, is_negated), factor) = (self.sum(multiples)?, self.power(atom, least));
            (
                self.builder
                    .op(if sign > 0 { "arith.mulf" } else { "arith.divf" }, &[quotient, factor]),
                is_negated,
            )
        } else {
            // No atom is shared, but a coefficient may be.
            let magnitude = sum[0].coefficient.abs();
            let is_alike =
                |it: &Monomial| it.coefficient.abs() == magnitude && !it.powers.is_empty();
            if magnitude.is(1.0) || sum.iter().filter(|it| is_alike(it)).count() < 2 {
                self.monomial(&sum.remove(0))?
            } else {
                let alike = sum.extract_if(.., |it| is_alike(it));
                let units = alike
                    .map(|it| Monomial { coefficient: it.coefficient / magnitude, ..it })
                    .collect();
                let (units, is_negated) = self.sum(units)?;
                let factor =
                    self.builder.constant(if is_negated { -magnitude } else { magnitude })?;
                (self.builder.op("arith.mulf", &[units, factor]), false)
            }
        };
        if sum.is_empty() {
            return Some(first);
        }
        Some(match (first, self.sum(sum)?) {
            ((a, false), (b, true)) | ((b, true), (a, false)) => {
                (self.builder.op("arith.subf", &[a, b]), false)
            }
            ((a, is_negated), (b, _)) => (self.builder.op("arith.addf", &[a, b]), is_negated),
        })
    }

    fn monomial(&mut self, monomial: &Monomial) -> Option<Signed> {
        let [above, below] = [1, -1].map(|sign| {
            let powers = monomial.powers.iter().filter(|it| it.1 * sign > 0);
            let factors: Vec<_> =
                powers.map(|&(atom, exponent)| self.power(atom, exponent * sign)).collect();
            factors.into_iter().reduce(|a, b| self.builder.op("arith.mulf", &[a, b]))
        });
        let (numerator, is_negated) = match above {
            Some(product) if monomial.coefficient.abs().is(1.0) => {
                (product, monomial.coefficient.is_negative())
            }
            _ => {
                let coefficient = self.builder.constant(monomial.coefficient)?;
                (
                    above.map_or(coefficient, |it| {
                        self.builder.op("arith.mulf", &[it, coefficient])
                    }),
                    false,
                )
            }
        };
        Some((
            below.map_or(numerator, |it| self.builder.op("arith.divf", &[numerator, it])),
            is_negated,
        ))
    }

    fn power(&mut self, atom: usize, exponent: i32) -> Operand {
        self.builder.power(Operand::Old(self.atoms[atom]), exponent.unsigned_abs())
    }
}

/// The atom, and the sign of its exponent, that most terms have, if two or more do. A divisor wins
/// a tie, since it costs more.
fn most_common_factor(sum: &Sum) -> Option<(usize, i32)> {
    let count =
        |(atom, sign): (usize, i32)| sum.iter().filter(|it| it.exponent(atom) * sign > 0).count();
    let factors = sum.iter().flat_map(|it| &it.powers).map(|it| (it.0, it.1.signum()));
    factors.min_by_key(|&it| (Reverse(count(it)), it.1)).filter(|&it| count(it) > 1)
}
