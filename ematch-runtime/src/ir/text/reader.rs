//! A cursor over MLIR text, which reads it token by token without copying.
//!
//! The cursor always rests on the first byte of a token, or at the end: whatever consumes a token
//! also consumes the blanks and comments after it. `peek…` and `at…` consume nothing, `eat…`
//! consumes a token if it is there, and `expect…` and `parse…` fail if it is not.

use super::aliases::Aliases;
use super::pool::TextPool;
use crate::ir::limits::MAX_NESTING;
use crate::ir::{Diagnostic, Name, Span};

/// The result of parsing.
pub type Parsed<T> = Result<T, Diagnostic>;

/// A position in MLIR text, and the aliases that the text has defined.
pub struct Reader<'a> {
    text: &'a str,
    place: Mark,
    depth: usize,
    /// The greatest depth reached, which tells how deep an alias is.
    deepest: usize,
    pub(super) aliases: Aliases<'a>,
    pub(super) pool: TextPool<'a>,
}

/// A position that a [`Reader`] can return to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    token: usize,
    previous_end: usize,
}

/// Whether a byte can begin a bare identifier.
pub(super) fn starts_identifier(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// Whether a byte matches a pattern. A table answers in fewer steps than comparisons do.
macro_rules! is_byte {
    ($byte:expr, $pattern:pat) => {{
        static TABLE: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0);
            while byte < table.len() {
                table[byte] = matches!(byte as u8, $pattern);
                byte += 1;
            }
            table
        };
        TABLE[usize::from($byte)]
    }};
}
pub(super) use is_byte;

/// Whether a byte can continue a bare identifier.
#[inline]
pub(super) fn continues_identifier(byte: u8) -> bool {
    is_byte!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.')
}

/// How many bytes at the start of `bytes` pass the test.
pub(super) fn run_length(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    // A plain loop is several times faster than an iterator in the macro, which is not optimised.
    let mut length = 0;
    while length < bytes.len() && test(bytes[length]) {
        length += 1;
    }
    length
}

/// The length of the name that follows a `%`, `^`, `#` or `!`.
pub(super) fn suffix_length(bytes: &[u8]) -> usize {
    match bytes.first() {
        Some(b'0'..=b'9') => run_length(bytes, |byte| byte.is_ascii_digit()),
        _ => run_length(bytes, |byte| continues_identifier(byte) || byte == b'-'),
    }
}

/// Position and errors.
impl<'a> Reader<'a> {
    /// A reader at the first token of `text`.
    pub fn new(text: &'a str) -> Self {
        let mut reader = Self {
            text,
            place: Mark::default(),
            depth: 0,
            deepest: 0,
            aliases: Aliases::default(),
            pool: TextPool::default(),
        };
        reader.advance(text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len());
        reader
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The text from the next token on.
    pub fn rest(&self) -> &'a str {
        &self.text[self.place.token..]
    }

    pub(super) fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.place.token..]
    }

    /// The byte at which the next token starts.
    pub fn offset(&self) -> usize {
        self.place.token
    }

    /// The place of the next token.
    pub fn span(&self) -> Span {
        Span::at(self.place.token)
    }

    /// The position, for [`Self::rewind`] and [`Self::since`].
    pub fn mark(&self) -> Mark {
        self.place
    }

    /// Returns to a position.
    pub fn rewind(&mut self, mark: Mark) {
        self.place = mark;
    }

    /// The text of the tokens consumed since a position.
    pub fn since(&self, mark: Mark) -> &'a str {
        &self.text[mark.token..self.place.previous_end.max(mark.token)]
    }

    /// Whether the next token is the first of its line.
    pub(super) fn starts_line(&self) -> bool {
        self.text[self.place.previous_end..self.place.token].contains(['\n', '\r'])
    }

    /// Consumes a token of this many bytes, and returns it.
    pub fn advance(&mut self, length: usize) -> &'a str {
        let (bytes, start) = (self.text.as_bytes(), self.place.token);
        let mut next = start + length;
        loop {
            match bytes.get(next) {
                Some(&byte) if is_byte!(byte, b' ' | b'\n' | b'\t' | b'\r' | 0) => next += 1,
                Some(b'/') if bytes.get(next + 1) == Some(&b'/') => {
                    next += run_length(&bytes[next..], |byte| byte != b'\n' && byte != b'\r');
                }
                _ => break,
            }
        }
        self.place = Mark { token: next, previous_end: start + length };
        &self.text[start..start + length]
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.naming_odd_character(Diagnostic::error(self.span(), message))
    }

    /// The error `expected {what}`. As in MLIR, it points just past the previous token.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let Mark { token, previous_end } = self.place;
        let offset = if previous_end == 0 { token } else { previous_end };
        self.naming_odd_character(Diagnostic::error(Span::at(offset), format!("expected {what}")))
    }

    /// Adds a note that names the next character if it is not printable ASCII, since it may be invisible.
    fn naming_odd_character(&self, error: Diagnostic) -> Diagnostic {
        let note = match self.rest().chars().next() {
            Some('\u{1b}') => {
                "found a terminal's escape code; write the file without colours".into()
            }
            Some(odd) if !odd.is_ascii_graphic() => {
                format!("found the character U+{:04X}", u32::from(odd))
            }
            _ => return error,
        };
        error.with_note(self.span(), note)
    }

    /// Goes one level deeper into regions, types or attributes. Pair it with [`Self::leave`].
    pub fn enter(&mut self) -> Parsed<()> {
        self.reach(1)?;
        self.depth += 1;
        Ok(())
    }

    /// Undoes [`Self::enter`].
    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Reads something one level deeper.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.enter()?;
        let result = read(self);
        self.leave();
        result
    }

    /// Checks that there is room for this many more levels.
    pub(super) fn reach(&mut self, levels: usize) -> Parsed<()> {
        if self.depth + levels > MAX_NESTING {
            return Err(self.error(format!("nesting is deeper than the limit of {MAX_NESTING}")));
        }
        self.deepest = self.deepest.max(self.depth + levels);
        Ok(())
    }

    /// Reads something as if it stood at the top of the file.
    pub(super) fn at_top_level<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.depth);
        let result = read(self);
        self.depth = outer;
        result
    }

    /// Reads something, and tells how many levels it has.
    pub(super) fn measured<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, usize) {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = read(self);
        let levels = self.deepest - self.depth;
        self.deepest = self.deepest.max(outer);
        (result, levels)
    }
}

/// Punctuation and words.
impl<'a> Reader<'a> {
    /// The first byte of the next token.
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.place.token).copied()
    }

    /// Whether no token is left.
    pub fn at_end(&self) -> bool {
        self.place.token == self.text.len()
    }

    /// Whether this punctuation, such as `(` or `->`, comes next.
    #[inline]
    pub fn at(&self, punctuation: &str) -> bool {
        self.bytes().starts_with(punctuation.as_bytes())
            && !(punctuation == "{" && self.bytes().starts_with(b"{-#"))
    }

    /// Consumes this punctuation if it comes next.
    #[inline]
    pub fn eat(&mut self, punctuation: &str) -> bool {
        let found = self.at(punctuation);
        if found {
            self.advance(punctuation.len());
        }
        found
    }

    /// Consumes this punctuation.
    #[inline]
    pub fn expect(&mut self, punctuation: &str) -> Parsed<()> {
        self.expect_in(punctuation, "")
    }

    /// Consumes this punctuation. The error ends with `context`: `to start operand list`.
    #[inline]
    pub fn expect_in(&mut self, punctuation: &str, context: &str) -> Parsed<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.missing(punctuation, context)) }
    }

    #[cold]
    fn missing(&self, token: &str, context: &str) -> Diagnostic {
        self.expected(format!("'{token}' {context}").trim_end())
    }

    /// The bare identifier that comes next: `arith.addi`, `i32`, `to`.
    pub fn peek_identifier(&self) -> Option<&'a str> {
        let length = run_length(self.bytes(), continues_identifier);
        self.peek().is_some_and(starts_identifier).then(|| &self.rest()[..length])
    }

    /// Consumes a bare identifier if one comes next.
    pub fn eat_identifier(&mut self) -> Option<&'a str> {
        self.peek_identifier().map(|word| self.advance(word.len()))
    }

    /// Consumes a bare identifier. The error is `expected {what}`.
    pub fn expect_identifier(&mut self, what: &str) -> Parsed<&'a str> {
        self.eat_identifier().ok_or_else(|| self.expected(what))
    }

    /// Whether this whole word comes next.
    #[inline]
    pub fn at_keyword(&self, word: &str) -> bool {
        let rest = self.bytes().strip_prefix(word.as_bytes());
        rest.is_some_and(|rest| !rest.first().copied().is_some_and(continues_identifier))
    }

    /// Consumes this word if it comes next.
    #[inline]
    pub fn eat_keyword(&mut self, word: &str) -> bool {
        let found = self.at_keyword(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    /// Consumes this word.
    pub fn expect_keyword(&mut self, word: &str) -> Parsed<()> {
        if self.eat_keyword(word) { Ok(()) } else { Err(self.error(format!("expected '{word}'"))) }
    }

    /// Reads `open item, … close`, which may be empty.
    pub fn parse_list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// Names.
impl<'a> Reader<'a> {
    /// Consumes a sigil and the name after it, and returns the name.
    pub(super) fn eat_prefixed(&mut self, sigil: u8) -> Option<&'a str> {
        let length = suffix_length(self.bytes().strip_prefix(&[sigil])?);
        (length > 0).then(|| &self.advance(1 + length)[1..])
    }

    /// Reads `%name`, and returns the name without the `%`.
    pub fn parse_value_name(&mut self) -> Parsed<&'a str> {
        self.eat_prefixed(b'%').ok_or_else(|| self.expected("SSA operand"))
    }

    /// Reads `%name` or `%name#2`, and returns the name without the `%`, and the result number.
    pub fn parse_value_use(&mut self) -> Parsed<(&'a str, u32)> {
        let name = self.parse_value_name()?;
        if !matches!(self.bytes(), [b'#', b'0'..=b'9', ..]) {
            return Ok((name, 0));
        }
        let span = self.span();
        let number = self.eat_prefixed(b'#').and_then(|digits| digits.parse().ok());
        let invalid = || Diagnostic::error(span, "invalid SSA value result number");
        Ok((name, number.ok_or_else(invalid)?))
    }

    /// Reads `^name`, and returns the name without the `^`.
    pub fn parse_block_name(&mut self) -> Parsed<&'a str> {
        self.eat_prefixed(b'^').ok_or_else(|| self.expected("block name"))
    }

    /// Reads `@name` or `@"any text"`.
    pub fn parse_symbol_name(&mut self) -> Parsed<Name> {
        match self.bytes() {
            [b'@', next, ..] if *next == b'"' || starts_identifier(*next) => {
                self.advance(1);
                self.parse_name("symbol name")
            }
            [b'@', ..] => Err(self.error("@ identifier expected to start with letter or '_'")),
            _ => Err(self.error("expected valid '@'-identifier for symbol name")),
        }
    }

    /// Reads a bare identifier or a string. The error is `expected {what}`.
    pub fn parse_name(&mut self, what: &str) -> Parsed<Name> {
        if self.at("\"") {
            let text = self.parse_string()?;
            return Ok(self.name(&text));
        }
        let word = self.expect_identifier(what)?;
        Ok(self.name(word))
    }
}
