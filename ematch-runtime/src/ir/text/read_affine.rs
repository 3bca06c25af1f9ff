//! Reads affine maps and integer sets.

use super::reader::{Parsed, Reader};
use crate::hash::{HashMap, IndexMap};
use crate::ir::affine::{Expr, Operator};
use crate::ir::{AffineMap, Attribute, AttributeKind, Diagnostic, IntegerSet, Span};

/// A value that is used in an expression: its name and its result number.
type ValueKey<'a> = (&'a str, u32);

/// What the names in an affine expression stand for.
enum Variables<'v, 'a> {
    /// The dimensions and symbols that a map or a set declares.
    Declared(HashMap<&'a str, Expr>),
    Values(&'v mut AffineValues<'a>),
}

/// The values that expressions such as `%i + symbol(%n)` have used, each with its first place.
#[derive(Default)]
pub struct AffineValues<'a> {
    pub dimensions: IndexMap<ValueKey<'a>, Span>,
    pub symbols: IndexMap<ValueKey<'a>, Span>,
    /// Within one list of expressions, a value stays what its first use made it.
    in_list: HashMap<ValueKey<'a>, Expr>,
}

impl<'a> AffineValues<'a> {
    /// Begins another list of expressions.
    pub fn begin_list(&mut self) {
        self.in_list.clear();
    }

    fn variable(&mut self, key: ValueKey<'a>, span: Span, is_symbol: bool) -> Expr {
        let (values, variable): (_, fn(usize) -> Expr) = match is_symbol {
            true => (&mut self.symbols, Expr::Symbol),
            false => (&mut self.dimensions, Expr::Dimension),
        };
        let first_use = || {
            let entry = values.entry(key);
            let number = entry.index();
            entry.or_insert(span);
            variable(number)
        };
        self.in_list.entry(key).or_insert_with(first_use).clone()
    }
}

impl<'a> Reader<'a> {
    /// Reads what follows `affine_map`.
    pub(super) fn parse_affine_map(&mut self) -> Parsed<AttributeKind> {
        self.expect_in("<", "in affine map")?;
        let map = self.parse_map_body()?;
        self.expect_in(">", "in affine map").map(|()| map)
    }

    /// Reads `(d0) -> (d0)`.
    pub fn parse_bare_affine_map(&mut self) -> Parsed<Attribute> {
        self.parse_map_body().map(|map| self.attribute(map))
    }

    fn parse_map_body(&mut self) -> Parsed<AttributeKind> {
        let (mut variables, dimensions, symbols) = self.parse_variables()?;
        self.expect("->")?;
        let results = self.parse_list("(", ")", |reader| reader.parse_sum(&mut variables))?;
        Ok(AttributeKind::AffineMap(AffineMap { dimensions, symbols, results }))
    }

    /// Reads what follows `affine_set`.
    pub(super) fn parse_integer_set(&mut self) -> Parsed<AttributeKind> {
        self.expect_in("<", "in integer set")?;
        let (mut variables, dimensions, symbols) = self.parse_variables()?;
        self.expect(":")?;
        let mut constraints =
            self.parse_list("(", ")", |reader| reader.parse_constraint(&mut variables))?;
        if constraints.is_empty() {
            constraints.push((Expr::Constant(0), true));
        }
        self.expect_in(">", "in integer set")?;
        Ok(AttributeKind::IntegerSet(IntegerSet { dimensions, symbols, constraints }))
    }

    /// Reads an expression whose dimensions and symbols are values.
    pub(in crate::ir) fn parse_affine_of_values(
        &mut self,
        values: &mut AffineValues<'a>,
    ) -> Parsed<Expr> {
        self.parse_sum(&mut Variables::Values(values))
    }

    fn parse_variables(&mut self) -> Parsed<(Variables<'a, 'a>, usize, usize)> {
        let mut variables = HashMap::default();
        let mut declare = |reader: &mut Self, open, close, variable: fn(usize) -> Expr| {
            let first = variables.len();
            let names = reader.parse_list(open, close, |reader| {
                let (span, name) = (reader.span(), reader.expect_identifier("bare identifier")?);
                match variables.insert(name, variable(variables.len() - first)) {
                    Some(_) => {
                        Err(Diagnostic::error(span, format!("redefinition of identifier '{name}'")))
                    }
                    None => Ok(()),
                }
            });
            names.map(|names| names.len())
        };
        let dimensions = declare(self, "(", ")", Expr::Dimension)?;
        let symbols = if self.at("[") { declare(self, "[", "]", Expr::Symbol)? } else { 0 };
        Ok((Variables::Declared(variables), dimensions, symbols))
    }

    fn parse_constraint(&mut self, variables: &mut Variables<'_, 'a>) -> Parsed<(Expr, bool)> {
        let left = self.parse_sum(variables)?;
        let relation = [">", "<", "="].into_iter().find(|relation| self.eat(relation));
        if relation.is_none() || !self.eat("=") {
            return Err(self.error(
                "expected '== affine-expr' or '>= affine-expr' at end of affine constraint",
            ));
        }
        let right = self.parse_sum(variables)?;
        let (greater, lesser) = if relation == Some("<") { (right, left) } else { (left, right) };
        Ok((greater.apply(Operator::Add, &lesser.negated()), relation == Some("=")))
    }

    fn parse_sum(&mut self, variables: &mut Variables<'_, 'a>) -> Parsed<Expr> {
        let mut sum = self.parse_product(variables)?;
        loop {
            let term = if self.eat("+") {
                self.parse_product(variables)?
            } else if self.eat("-") {
                self.parse_product(variables)?.negated()
            } else {
                return Ok(sum);
            };
            sum = sum.apply(Operator::Add, &term);
            self.reach(sum.depth())?;
        }
    }

    fn parse_product(&mut self, variables: &mut Variables<'_, 'a>) -> Parsed<Expr> {
        let mut product = self.parse_factor(variables)?;
        loop {
            let span = self.span();
            let (operator, spelling) = match self.peek_identifier() {
                Some(word @ "mod") => (Operator::Mod, word),
                Some(word @ "floordiv") => (Operator::FloorDiv, word),
                Some(word @ "ceildiv") => (Operator::CeilDiv, word),
                _ if self.at("*") => (Operator::Mul, "*"),
                _ => return Ok(product),
            };
            self.advance(spelling.len());
            let factor = self.parse_factor(variables)?;
            if !(factor.is_symbolic() || (operator == Operator::Mul && product.is_symbolic())) {
                return Err(Diagnostic::error(span, not_affine(spelling)));
            }
            product = product.apply(operator, &factor);
            self.reach(product.depth())?;
        }
    }

    fn parse_factor(&mut self, variables: &mut Variables<'_, 'a>) -> Parsed<Expr> {
        if self.eat("-") {
            return Ok(self.nested(|reader| reader.parse_factor(variables))?.negated());
        }
        if self.eat("(") {
            let inner = self.nested(|reader| reader.parse_sum(variables))?;
            return self.expect(")").map(|()| inner);
        }
        if self.at_number() {
            return self.parse_integer().map(Expr::Constant);
        }
        let span = self.span();
        match variables {
            Variables::Declared(names) => {
                let variable = names.get(self.expect_identifier("affine expression")?).cloned();
                variable.ok_or_else(|| Diagnostic::error(span, "use of undeclared identifier"))
            }
            Variables::Values(values) if self.eat_keyword("symbol") => {
                self.expect("(")?;
                let symbol = values.variable(self.parse_value_use()?, span, true);
                self.expect(")").map(|()| symbol)
            }
            Variables::Values(values) => Ok(values.variable(self.parse_value_use()?, span, false)),
        }
    }
}

fn not_affine(operator: &str) -> String {
    let culprit = match operator {
        "*" => "at least one of the multiply operands".to_owned(),
        _ => format!("right operand of {operator}"),
    };
    format!("non-affine expression: {culprit} has to be either a constant or symbolic")
}
