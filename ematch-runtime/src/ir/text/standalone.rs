//! One type or attribute to and from text, outside any module.

use std::fmt;
use std::str::FromStr;

use super::{Parsed, Reader, Writer};
use crate::ir::{Attribute, Error, Source, Type};

fn parse_all<T>(
    text: &str,
    name: &str,
    parse: impl FnOnce(&mut Reader<'_>) -> Parsed<T>,
) -> Result<T, Error> {
    let mut reader = Reader::new(text);
    match parse(&mut reader) {
        Ok(_) if !reader.at_end() => Err(reader.error("found trailing characters")),
        result => result,
    }
    .map_err(|diagnostic| Source::new(name, text).syntax_error(diagnostic))
}

impl FromStr for Type {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_all(text, "<type>", |reader| reader.parse_type())
    }
}

impl FromStr for Attribute {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_all(text, "<attribute>", |reader| reader.parse_attribute(None))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Writer::verbatim(&self.clone().into()))
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Writer::verbatim(self))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
