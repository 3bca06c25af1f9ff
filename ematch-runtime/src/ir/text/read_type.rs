//! Reads types.

use super::reader::{Parsed, Reader};
use crate::ir::Type;

impl Reader<'_> {
    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        todo!()
    }

    /// Reads a type.
    pub fn parse_type(&mut self) -> Parsed<Type> {
        todo!()
    }

    /// Reads what follows an arrow: one type that is no function, or a list in parentheses.
    pub fn parse_result_types(&mut self) -> Parsed<Vec<Type>> {
        todo!()
    }
}
