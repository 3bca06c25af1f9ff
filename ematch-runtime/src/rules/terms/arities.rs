//! Languages that are declared at run time.

use super::read::{is_delimiter, read_checked};
use super::vocabulary::Word;
use super::{SYMBOL_ATOMS, Term, Vocabulary};
use crate::hash::IndexMap;
use crate::ir::{Error, ErrorKind};
use crate::suggest::did_you_mean;

/// The part of [`SymbolLang`](super::SymbolLang) in which only the listed words take operands.
///
/// Any other word may stand alone, as the name of a variable does. The default lists no word, and
/// so admits every term.
#[derive(Clone, Debug, Default)]
pub struct Arities(IndexMap<String, Option<usize>>);

impl Arities {
    /// Lists an op with its number of operands, or with `None` one that takes any number.
    ///
    /// # Errors
    /// If an s-expression would not read the symbol as that of an op.
    pub fn declare(&mut self, symbol: &str, operands: Option<usize>) -> Result<(), Error> {
        check_spelling(symbol).map_err(invalid)?;
        self.0.insert(symbol.to_owned(), operands);
        Ok(())
    }

    /// Checks one op of a term that was not read from text.
    ///
    /// # Errors
    /// If the language has no such op, or an s-expression could not write it.
    pub fn check_op(&self, symbol: &str, operands: usize) -> Result<(), Error> {
        check_spelling(symbol).and_then(|()| self.fault(symbol, operands)).map_err(invalid)
    }

    /// Checks each op of a term.
    ///
    /// # Errors
    /// If the language lacks one.
    pub fn check_term(&self, term: &Term) -> Result<(), Error> {
        term.try_fold(|term, operands| self.fault(term.symbol(), operands.len())).map_err(invalid)
    }

    /// Checks an s-expression, which may have variables if it is a pattern.
    ///
    /// # Errors
    /// At the first op that the language lacks, and at any fault of syntax.
    pub fn check_text(&self, text: &str, is_pattern: bool) -> Result<(), Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        let open = Vocabulary::new([&SYMBOL_ATOMS[..]].into_iter());
        read_checked(&open, text, is_pattern, Some(self)).map(drop)
    }

    pub(super) fn fault(&self, symbol: &str, operands: usize) -> Result<(), String> {
        match self.0.get(symbol) {
            Some(&Some(wanted)) if wanted != operands => {
                Err(format!("'{symbol}' takes {wanted} argument(s), not {operands}"))
            }
            None if operands > 0 && !self.0.is_empty() => {
                let close = did_you_mean(symbol, self.0.keys().map(String::as_str));
                let hint = close.map(|it| format!("; did you mean '{it}'?")).unwrap_or_default();
                Err(format!("the language has no op '{symbol}'{hint}"))
            }
            _ => Ok(()),
        }
    }
}

fn check_spelling(symbol: &str) -> Result<(), String> {
    let word = Word { text: symbol, is_quoted: false };
    let is_taken = word.variable().is_some()
        || word.leaf(SYMBOL_ATOMS.iter()).is_some()
        || SYMBOL_ATOMS.iter().any(|atom| atom.symbol == symbol);
    if symbol.is_empty() || symbol.contains(is_delimiter) || is_taken {
        return Err(format!("an op is one word that is no number or variable, unlike {symbol:?}"));
    }
    Ok(())
}

fn invalid(message: String) -> Error {
    Error::new(message).with_kind(ErrorKind::Invalid)
}
