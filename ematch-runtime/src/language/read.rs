//! S-expressions: `(symbol payload… operand…)`, with `;` for a comment.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::symbols::{Symbol, Symbols, Word};
use crate::ir::{Attribute, Diagnostic, Error, Source, Span};
use crate::rules::Payload;
use crate::suggest::did_you_mean;

/// A payload, or the name of a variable in its place.
pub(super) type PayloadSlot = Result<Attribute, String>;

/// One node of an s-expression.
pub(super) enum Sexp {
    /// An op, its payload, and the places of its operands among the earlier nodes.
    Op(Symbol, Vec<PayloadSlot>, SmallVec<[usize; 2]>),
    Variable(String),
}

/// The nodes of the one term or pattern in a text. The outermost comes last.
pub(super) fn read(symbols: &Symbols, text: &str, is_pattern: bool) -> Result<Vec<Sexp>, Error> {
    let mut reader = SexpReader { symbols, text, offset: 0, is_pattern, nodes: Vec::new() };
    match reader.whole() {
        Ok(()) => Ok(reader.nodes),
        Err(fault) => Err(Source::new("<term>", text).error(fault)),
    }
}

/// What stands in a list. A word has no meaning until the list's length has chosen the op.
enum Token<'t> {
    Word(Cow<'t, str>, bool),
    Node(usize),
}

/// An item, and the offset at which it starts.
type TokenAt<'t> = (usize, Token<'t>);

struct SexpReader<'t> {
    symbols: &'t Symbols,
    text: &'t str,
    offset: usize,
    is_pattern: bool,
    nodes: Vec<Sexp>,
}

fn fault(offset: usize, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Span::at(offset), message)
}

/// Whether a character ends a word.
pub(super) fn is_delimiter(c: char) -> bool {
    c.is_whitespace() || "();\"".contains(c)
}

impl<'t> SexpReader<'t> {
    fn whole(&mut self) -> Result<(), Diagnostic> {
        // For each open list, its offset and where its items start.
        let (mut open, mut items): (Vec<(usize, usize)>, Vec<TokenAt<'t>>) = Default::default();
        while let Some(next) = self.peek() {
            let start = self.offset;
            match next {
                ')' => {
                    let (start, first) = open.pop().ok_or_else(|| fault(start, "unmatched ')'"))?;
                    self.offset += 1;
                    let node = self.list(start, &items[first..])?;
                    items.truncate(first);
                    items.push((start, Token::Node(node)));
                }
                _ if open.is_empty() && !items.is_empty() => {
                    return Err(fault(start, "expected the end of the text after the term"));
                }
                '(' => {
                    self.offset += 1;
                    open.push((start, items.len()));
                }
                '"' => items.push((start, Token::Word(self.quoted()?.into(), true))),
                _ => {
                    let rest = &self.text[start..];
                    self.offset += rest.find(is_delimiter).unwrap_or(rest.len());
                    items.push((start, Token::Word(self.text[start..self.offset].into(), false)));
                }
            }
        }
        match (open.last(), items.first()) {
            (Some(&(start, _)), _) => Err(fault(start, "this '(' is never closed")),
            (None, Some(item)) => self.operand(item).map(drop),
            (None, None) => Err(fault(self.offset, "expected a term")),
        }
    }

    /// Skips spaces and comments.
    fn peek(&mut self) -> Option<char> {
        let mut rest = self.text[self.offset..].trim_start();
        while rest.starts_with(';') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        self.offset = self.text.len() - rest.len();
        rest.chars().next()
    }

    /// A backslash takes the next character as it is.
    fn quoted(&mut self) -> Result<String, Diagnostic> {
        let (mut contents, mut rest) = (String::new(), self.text[self.offset + 1..].chars());
        while let Some(next) = rest.next() {
            match next {
                '"' => {
                    self.offset = self.text.len() - rest.as_str().len();
                    return Ok(contents);
                }
                '\\' => contents.extend(rest.next()),
                _ => contents.push(next),
            }
        }
        Err(fault(self.offset, "this '\"' is never closed"))
    }

    fn list(&mut self, start: usize, items: &[TokenAt<'t>]) -> Result<usize, Diagnostic> {
        let [(at, Token::Word(word, false)), rest @ ..] = items else {
            return Err(fault(start, "expected the symbol of an op after '('"));
        };
        let symbol = self.symbol(word, rest.len()).map_err(|message| fault(*at, message))?;
        let (payload, operands) = rest.split_at(symbol.op.payload.len());
        let payload = payload.iter().zip(symbol.op.payload).map(|(item, it)| self.slot(item, it.1));
        let payload = payload.collect::<Result<_, _>>()?;
        let operands = operands.iter().map(|item| self.operand(item)).collect::<Result<_, _>>()?;
        self.nodes.push(Sexp::Op(symbol, payload, operands));
        Ok(self.nodes.len() - 1)
    }

    fn symbol(&self, word: &str, items: usize) -> Result<Symbol, String> {
        let mut candidates = self.symbols.iter().filter(|it| it.op.symbol == word);
        if let Some(symbol) = candidates.clone().find(|it| it.takes(items)) {
            return Ok(symbol);
        }
        let Some(Symbol { op, .. }) = candidates.next() else {
            let close = did_you_mean(word, self.symbols.iter().map(|it| it.op.symbol));
            let hint = close.map(|close| format!("; did you mean '{close}'?")).unwrap_or_default();
            return Err(format!("the language has no op '{word}'{hint}"));
        };
        let (least, bound) =
            (op.payload.len() + op.operands, if op.variadic { "at least " } else { "" });
        Err(format!("'{word}' takes {bound}{least} argument(s), not {items}"))
    }

    fn variable(&self, at: usize, word: Word<'_>) -> Result<Option<String>, Diagnostic> {
        match word.variable() {
            Some(_) if !self.is_pattern => Err(fault(at, "only a pattern can have a variable")),
            name => Ok(name.map(String::from)),
        }
    }

    fn slot(&self, (at, item): &TokenAt<'t>, kind: Payload) -> Result<PayloadSlot, Diagnostic> {
        let expected = || fault(*at, format!("expected a payload of type {}", kind.rust_name()));
        let Token::Word(text, is_quoted) = item else { return Err(expected()) };
        let word = Word { text, is_quoted: *is_quoted };
        match self.variable(*at, word)? {
            Some(name) => Ok(Err(name)),
            None => word.payload(kind).map(Ok).ok_or_else(expected),
        }
    }

    fn operand(&mut self, (at, item): &TokenAt<'t>) -> Result<usize, Diagnostic> {
        let word = match item {
            Token::Node(place) => return Ok(*place),
            Token::Word(text, is_quoted) => Word { text, is_quoted: *is_quoted },
        };
        let text = word.text;
        let node = match (self.variable(*at, word)?, word.leaf(self.symbols.iter())) {
            (Some(name), _) => Sexp::Variable(name),
            (_, Some((symbol, payload))) => {
                Sexp::Op(symbol, payload.into_iter().map(Ok).collect(), SmallVec::new())
            }
            _ => return Err(fault(*at, format!("no atom of the language can hold '{text}'"))),
        };
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }
}
