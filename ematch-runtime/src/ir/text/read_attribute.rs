//! Reads attributes.

use super::reader::{Parsed, Reader};
use crate::ir::{Attribute, Dictionary, Type};

impl Reader<'_> {
    /// Whether an attribute comes next.
    pub fn at_attribute(&self) -> bool {
        todo!()
    }

    /// Reads an attribute. If its type is given, no `: type` is read after it.
    pub fn parse_attribute(&mut self, _ty: Option<&Type>) -> Parsed<Attribute> {
        todo!()
    }

    /// Reads `{name = value, flag}`.
    pub fn parse_dictionary(&mut self) -> Parsed<Dictionary> {
        todo!()
    }

    /// Reads a dictionary if one comes next, and else gives the empty one.
    pub fn parse_optional_dictionary(&mut self) -> Parsed<Dictionary> {
        todo!()
    }

    /// Reads `loc(…)` if it comes next. It may name an alias that is defined further down.
    pub fn parse_optional_location(&mut self) -> Parsed<Option<Attribute>> {
        todo!()
    }
}
