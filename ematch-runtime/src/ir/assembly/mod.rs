//! The text of ops, blocks and regions, on top of [`text`](super::text)'s types and attributes.
//!
//! Any op can be written in the generic form. An op whose description has a format is read and
//! printed by following that format. Only regions nest by recursion.

mod directives;
mod namers;
mod parse;
mod print;

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

pub(super) use directives::{Directive, directives};
pub(super) use namers::{NAMERS, Namer};

use super::{Dialects, Error, Module, OpId, Source};

/// How [`Module::print`] writes a module.
///
/// ```
/// # use ematch_runtime::ir::{Module, PrintOptions};
/// let mut options = PrintOptions::default();
/// options.generic = true;
/// assert!(Module::parse("")?.print(&options).starts_with("\"builtin.module\"()"));
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Write every op in the generic form.
    pub generic: bool,
    /// Write locations.
    pub debug_info: bool,
    /// Write every attribute and type in place, with no alias.
    pub local_scope: bool,
    /// Leave out the outermost module if the text did not have it, and it holds one op.
    pub no_implicit_module: bool,
    /// Whether ematch made all the ops, so that none needs a trial of its custom syntax.
    pub(crate) is_generated: bool,
}

impl Module {
    /// Reads and verifies MLIR text in the built-in dialects.
    ///
    /// # Errors
    /// At the first fault in the text, or where it passes a limit.
    ///
    /// # Examples
    /// ```
    /// # use ematch_runtime::ir::Module;
    /// let module = Module::parse("%seven = arith.constant 7 : i32")?;
    /// assert_eq!(module.to_string(), "module {\n  %c7_i32 = arith.constant 7 : i32\n}\n");
    /// # Ok::<(), ematch_runtime::ir::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_with(Source::new("<input>", text), &Dialects::default())
    }

    /// Reads and verifies a file, in these dialects.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse).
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
        source: Source,
        range: Range<usize>,
        dialects: &Dialects,
    ) -> Result<Self, Error> {
        parse::file(&source, range, dialects).map_err(|fault| source.syntax_error(fault))
    }

    /// What reading the text warned of: generic ops that do not fit their descriptions, as those of
    /// another version of MLIR may not. Such ops are kept as they are.
    pub fn warnings(&self) -> Vec<Error> {
        self.warnings.iter().map(|warning| self.source().error(warning.clone())).collect()
    }

    /// The one op at the top of the text that was read.
    ///
    /// # Errors
    /// If the text had none, or several.
    #[doc(hidden)]
    pub fn top_level_op(&self) -> Result<OpId, Error> {
        let ops = || self.children(self.root());
        match (ops().next(), ops().count()) {
            _ if !self.is_root_implicit => Ok(self.root()),
            (Some(only), 1) => Ok(only),
            (_, count) => Err(self.error_at(
                self.root(),
                format!("source must contain a single top-level operation, found: {count}"),
            )),
        }
    }

    /// The module as MLIR text, ending in a newline.
    #[must_use]
    pub fn print(&self, options: &PrintOptions) -> String {
        print::module(self, options)
    }
}

impl FromStr for Module {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.print(&PrintOptions::default()))
    }
}
