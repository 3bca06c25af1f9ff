//! Reading the term of a `body` clause.

use super::Loader;
use crate::ir::Diagnostic;
use crate::ir::dialect::body::{BodyTerm, FUNCTIONS};
use crate::ir::text::Parsed;

impl Loader<'_> {
    pub(super) fn body_term(&mut self) -> Parsed<BodyTerm> {
        let span = self.reader.span();
        if self.reader.eat("%") {
            return self.reader.parse_integer().map(BodyTerm::Argument);
        } else if self.reader.at_number() {
            return self.reader.parse_attribute(None).map(BodyTerm::Constant);
        } else if self.reader.eat_keyword("kind") {
            return Ok(BodyTerm::Kind);
        } else if self.reader.eat_keyword("index") {
            return self.parenthesized(|this| this.reader.parse_integer().map(BodyTerm::Index));
        }
        let is_unsigned = self.reader.eat_keyword("cast_unsigned");
        if is_unsigned || self.reader.eat_keyword("cast") {
            return self.parenthesized(|this| {
                let operand = Box::new(this.body_term()?);
                let to = if this.reader.eat(",") { Some(this.reader.parse_type()?) } else { None };
                Ok(BodyTerm::Cast { operand, to, is_unsigned })
            });
        }
        let function = self.choose("function", FUNCTIONS.iter().map(|it| (it.name, it)))?;
        let operands = self.parenthesized(|this| this.commas(Self::body_term))?;
        if operands.len() != function.arity {
            let message = format!("'{}' takes {} operands", function.name, function.arity);
            return Err(Diagnostic::error(span, message));
        }
        Ok(BodyTerm::Call(function, operands))
    }
}
