//! The tokens that hold a value: strings and numbers.

use std::borrow::Cow;

use super::reader::{Parsed, Reader, is_byte, run_length};
use crate::ir::{Diagnostic, Span};

/// A number as written, before a type gives it a meaning.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number<'a> {
    pub(super) span: Span,
    pub(super) negative: bool,
    pub(super) form: Form,
    /// The text, without the sign and without `0x`.
    pub(super) digits: &'a str,
}

/// The ways to write a [`Number`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Decimal,
    Hexadecimal,
    Float,
}

impl Number<'_> {
    pub(super) fn radix(&self) -> u32 {
        if self.form == Form::Hexadecimal { 16 } else { 10 }
    }

    /// The value of an integer, if it fits.
    fn to_i128(self) -> Option<i128> {
        let magnitude = i128::from_str_radix(self.digits, self.radix()).ok()?;
        Some(if self.negative { -magnitude } else { magnitude })
    }
}

/// The byte that two hexadecimal digits spell.
fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let digit = |byte| char::from(byte).to_digit(16);
    Some((digit(high)? * 16 + digit(low)?) as u8)
}

/// The bytes that `0x…` spells.
pub(super) fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    let pairs = text.strip_prefix(b"0x")?.chunks(2);
    pairs.map(|pair| hex_byte(pair[0], *pair.get(1)?)).collect()
}

fn digit_count(bytes: &[u8]) -> usize {
    run_length(bytes, |byte| byte.is_ascii_digit())
}

/// The form and length of the number at the start of `bytes`.
fn measure_number(bytes: &[u8]) -> (Form, usize) {
    if let [b'0', b'x', first, ..] = bytes
        && first.is_ascii_hexdigit()
    {
        return (Form::Hexadecimal, 2 + run_length(&bytes[2..], |byte| byte.is_ascii_hexdigit()));
    }
    let whole = digit_count(bytes);
    if bytes.get(whole) != Some(&b'.') {
        return (Form::Decimal, whole);
    }
    let fraction = whole + 1 + digit_count(&bytes[whole + 1..]);
    let exponent = match &bytes[fraction..] {
        [b'e' | b'E', b'0'..=b'9', rest @ ..] => 2 + digit_count(rest),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', rest @ ..] => 3 + digit_count(rest),
        _ => 0,
    };
    (Form::Float, fraction + exponent)
}

impl<'a> Reader<'a> {
    /// Whether a number, or the minus sign of one, comes next.
    pub fn at_number(&self) -> bool {
        matches!(self.peek(), Some(b'0'..=b'9' | b'-')) && !self.at("->")
    }

    /// Reads a number and its sign. The error is `expected {what}`.
    pub(super) fn parse_number(&mut self, what: &str) -> Parsed<Number<'a>> {
        let negative = self.eat("-");
        if !matches!(self.peek(), Some(b'0'..=b'9')) {
            return Err(self.expected(what));
        }
        let span = self.span();
        let (form, length) = measure_number(self.bytes());
        let digits = &self.advance(length)[if form == Form::Hexadecimal { 2 } else { 0 }..];
        Ok(Number { span, negative, form, digits })
    }

    /// Reads a decimal or hexadecimal integer, with its sign, that fits in `T`.
    pub fn parse_integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let number = self.parse_number("integer value")?;
        if number.form == Form::Float {
            return Err(Diagnostic::error(number.span, "expected integer value"));
        }
        let value = number.to_i128().and_then(|value| value.try_into().ok());
        value.ok_or_else(|| Diagnostic::error(number.span, "integer value too large"))
    }

    /// Reads a string of any bytes.
    pub fn parse_bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if !self.at("\"") {
            return Err(self.error("expected string"));
        }
        let (value, length) = self.string_at(self.offset())?;
        self.advance(length);
        Ok(value)
    }

    /// Reads a string that is valid UTF-8.
    pub fn parse_string(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.offset();
        match self.parse_bytes()? {
            Cow::Borrowed(bytes) => Ok(self.text()[start + 1..][..bytes.len()].into()),
            Cow::Owned(bytes) => String::from_utf8(bytes)
                .map(Cow::Owned)
                .map_err(|_| Diagnostic::error(Span::at(start), "a name must be valid UTF-8")),
        }
    }

    /// The value and the length of the string whose opening quote is at `start`.
    pub(super) fn string_at(&self, start: usize) -> Parsed<(Cow<'a, [u8]>, usize)> {
        let bytes = &self.text().as_bytes()[start..];
        let plain = |from: usize| {
            let special = |byte: u8| is_byte!(byte, b'"' | b'\\' | b'\n' | 0x0b | 0x0c);
            &bytes[from..][..run_length(&bytes[from..], |byte| !special(byte))]
        };
        let mut value = Cow::Borrowed(plain(1));
        let mut at = 1 + value.len();
        loop {
            let error = |message: &str| Diagnostic::error(Span::at(start + at), message);
            let unknown = || error("unknown escape in string literal");
            let (byte, length) = match bytes[at..] {
                [b'"', ..] => return Ok((value, at + 1)),
                [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', high, low, ..] => (hex_byte(high, low).ok_or_else(unknown)?, 3),
                [b'\\', ..] => return Err(unknown()),
                _ => return Err(error("expected '\"' in string literal")),
            };
            let following = plain(at + length);
            value.to_mut().push(byte);
            value.to_mut().extend(following);
            at += length + following.len();
        }
    }
}
