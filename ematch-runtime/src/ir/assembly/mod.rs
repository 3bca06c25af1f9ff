//! The text of ops, blocks and regions.

use std::fmt;
use std::ops::Range;

use super::{Dialects, Error, Module, Source};

/// How [`Module::print`] writes a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Write every op in the generic form.
    pub generic: bool,
    /// Write locations.
    pub debug_info: bool,
    /// Write every attribute and type in place, with no alias.
    pub local_scope: bool,
}

impl Module {
    /// Reads and verifies MLIR text in the built-in dialects.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_with(Source::new("<input>", text), &Dialects::default())
    }

    /// Reads and verifies a file.
    pub fn parse_with(source: Source, dialects: &Dialects) -> Result<Self, Error> {
        let range = 0..source.text().len();
        Self::parse_range(source, range, dialects)
    }

    /// Reads and verifies some bytes of a file.
    #[doc(hidden)]
    pub fn parse_range(
        source: Source,
        range: Range<usize>,
        dialects: &Dialects,
    ) -> Result<Self, Error> {
        let module = Self::parse_unverified(source, range, dialects)?;
        module.verify()?;
        Ok(module)
    }

    /// Reads some bytes of a file.
    #[doc(hidden)]
    pub fn parse_unverified(
        _source: Source,
        _range: Range<usize>,
        _dialects: &Dialects,
    ) -> Result<Self, Error> {
        todo!()
    }

    /// The module as MLIR text, ending in a newline.
    pub fn print(&self, _options: &PrintOptions) -> String {
        todo!()
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.print(&PrintOptions::default()))
    }
}
