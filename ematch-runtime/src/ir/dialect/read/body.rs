//! Reading the term of a `body` clause.

use super::Loader;
use crate::ir::dialect::body::{BodyTerm, FUNCTIONS};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, AttributeKind, Diagnostic, Dictionary, Name};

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
        if let Some(name) = self.reader.peek_identifier().filter(|name| name.contains('.')) {
            self.reader.eat_identifier();
            return self.body_op(name.into());
        }
        let function = self.choose("function", FUNCTIONS.iter().map(|it| (it.name, it)))?;
        let operands = self.parenthesized(|this| this.commas(Self::body_term))?;
        if operands.len() != function.arity {
            let message = format!("'{}' takes {} operands", function.name, function.arity);
            return Err(Diagnostic::error(span, message));
        }
        Ok(BodyTerm::Call(function, operands))
    }

    /// Reads `(operands) {attributes} -> type`, of which the last two are optional.
    fn body_op(&mut self, name: Name) -> Parsed<BodyTerm> {
        let operands = self.parenthesized(|this| this.commas(Self::body_term))?;
        let written = self.reader.at("{").then(|| self.reader.parse_attribute(None)).transpose()?;
        let attributes = match written.as_ref().map(Attribute::kind) {
            Some(AttributeKind::Dictionary(entries)) => entries.clone(),
            _ => Dictionary::default(),
        };
        let ty = self.reader.eat("->").then(|| self.reader.parse_type()).transpose()?;
        Ok(BodyTerm::Op { name, operands, attributes, ty })
    }
}
