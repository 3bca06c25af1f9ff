//! Telling the start of the next statement from an optional part of the op before it.
//!
//! Nothing ends an op in MLIR's text, so `vector.print` would take the `%0` of a following
//! `%0 = …` for its operand. MLIR prints such text, and fails to read it.

use super::{Parsed, Reader};

impl Reader<'_> {
    /// Whether a line starts here with an op's results, a generic op, a label or an alias.
    pub fn at_statement(&mut self) -> bool {
        if !matches!(self.peek(), Some(b'%' | b'"' | b'^' | b'#' | b'!')) || !self.starts_line() {
            return false;
        }
        let start = self.mark();
        let is_statement = self.skip_statement_head().unwrap_or(false);
        self.rewind(start);
        is_statement
    }

    fn skip_statement_head(&mut self) -> Parsed<bool> {
        Ok(match self.peek() {
            Some(b'%') => loop {
                self.parse_value_name()?;
                if self.eat(":") {
                    self.parse_integer::<u32>()?;
                }
                if !self.eat(",") {
                    break self.at("=");
                }
            },
            Some(b'"') => {
                self.parse_bytes()?;
                self.parse_list("(", ")", Self::parse_value_use).is_ok()
            }
            Some(b'^') => {
                self.parse_block_name()?;
                self.at(":") || self.at("(")
            }
            sigil => sigil.and_then(|sigil| self.eat_prefixed(sigil)).is_some() && self.at("="),
        })
    }
}
