//! Prints affine maps and integer sets.

use super::Writer;
use crate::ir::affine::{Binary, Expr, Operator};
use crate::ir::{AffineMap, IntegerSet};

/// Writes a dimension, or with `true` a symbol, given its number.
type WriteVariable<'f> = &'f dyn Fn(&mut Writer, bool, usize);

fn numbered(writer: &mut Writer, is_symbol: bool, number: usize) {
    write!(writer, "{}{number}", if is_symbol { 's' } else { 'd' });
}

impl Writer {
    pub(super) fn affine_map(&mut self, map: &AffineMap) {
        self.push("affine_map<");
        self.bare_affine_map(map);
        self.push(">");
    }

    /// Appends `(d0) -> (d0)`.
    pub fn bare_affine_map(&mut self, map: &AffineMap) {
        self.variables(map.dimensions, map.symbols);
        self.push(" -> (");
        self.list(&map.results, |writer, result| writer.expression(result, &numbered));
        self.push(")");
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.push("affine_set<");
        self.variables(set.dimensions, set.symbols);
        self.push(" : (");
        self.list(&set.constraints, |writer, (expression, equality)| {
            writer.expression(expression, &numbered);
            writer.push(if *equality { " == 0" } else { " >= 0" });
        });
        self.push(")>");
    }

    fn variables(&mut self, dimensions: usize, symbols: usize) {
        self.push("(");
        self.list(0..dimensions, |writer, index| write!(writer, "d{index}"));
        self.push(")");
        if symbols > 0 {
            self.push("[");
            self.list(0..symbols, |writer, index| write!(writer, "s{index}"));
            self.push("]");
        }
    }

    pub(in crate::ir) fn expression(&mut self, expression: &Expr, variable: WriteVariable<'_>) {
        match expression {
            Expr::Constant(value) => write!(self, "{value}"),
            Expr::Dimension(index) => variable(self, false, *index),
            Expr::Symbol(index) => variable(self, true, *index),
            Expr::Binary(binary) => self.binary(binary, variable),
        }
    }

    fn binary(
        &mut self,
        Binary { operator, left, right, .. }: &Binary,
        variable: WriteVariable<'_>,
    ) {
        let spelling = match operator {
            Operator::Add => {
                self.expression(left, variable);
                return self.addend(right, variable);
            }
            Operator::Mul if right.constant() == Some(-1) => {
                self.push("-");
                return self.factor(left, variable);
            }
            Operator::Mul => " * ",
            Operator::Mod => " mod ",
            Operator::FloorDiv => " floordiv ",
            Operator::CeilDiv => " ceildiv ",
        };
        self.factor(left, variable);
        self.push(spelling);
        self.factor(right, variable);
    }

    /// Appends ` + term`, or the subtraction that it amounts to.
    fn addend(&mut self, term: &Expr, variable: WriteVariable<'_>) {
        match (term, term.split_constant(Operator::Mul)) {
            (Expr::Constant(value @ ..0), _) => write!(self, " - {}", value.unsigned_abs()),
            (_, Some((subtrahend, -1))) if subtrahend.split(Operator::Add).is_none() => {
                self.push(" - ");
                self.expression(subtrahend, variable);
            }
            (_, Some((subtrahend, scale @ ..0))) => {
                self.push(" - ");
                self.factor(subtrahend, variable);
                if scale != -1 {
                    write!(self, " * {}", scale.unsigned_abs());
                }
            }
            _ => {
                self.push(" + ");
                self.expression(term, variable);
            }
        }
    }

    fn factor(&mut self, factor: &Expr, variable: WriteVariable<'_>) {
        let Expr::Binary(binary) = factor else { return self.expression(factor, variable) };
        self.push("(");
        self.binary(binary, variable);
        self.push(")");
    }
}
