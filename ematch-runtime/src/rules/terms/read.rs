//! S-expressions: `(symbol payload… operand…)`, with `;` for a comment.

use std::borrow::Cow;
use std::mem::replace;
use std::sync::Arc;

use smallvec::SmallVec;

use super::vocabulary::Word;
use super::{Arities, Id, OpSignature, Operator, Term, Vocabulary, symbol_lang};
use crate::egraph::ClassId;
use crate::ir::{Attribute, Diagnostic, Error, Name, Source, Span};
use crate::pattern::Payload;
use crate::suggest::did_you_mean;

/// A payload, or the name of a variable in its place.
pub(crate) type PayloadSlot = Result<Attribute, Name>;

/// One node of an s-expression.
#[derive(Clone, Debug)]
pub(crate) enum Sexp {
    Op {
        name: Name,
        /// `None` for a word of the open language.
        signature: Option<&'static OpSignature>,
        payload: SmallVec<[PayloadSlot; 1]>,
        /// The places of its operands among the earlier nodes.
        operands: SmallVec<[usize; 2]>,
    },
    Variable(Name),
}

/// A pattern that was read from an s-expression.
#[derive(Clone, Copy, Debug)]
pub struct SexpPattern<'a> {
    /// Each comes after its operands.
    pub(crate) nodes: &'a [Sexp],
    /// In the order in which a search binds them.
    pub(crate) variables: &'a Arc<[Name]>,
}

impl Sexp {
    fn declared(
        op: &'static OpSignature,
        payload: SmallVec<[PayloadSlot; 1]>,
        operands: SmallVec<[usize; 2]>,
    ) -> Self {
        Self::Op { name: op.shared_name().clone(), signature: Some(op), payload, operands }
    }

    fn symbol(word: &str, operands: SmallVec<[usize; 2]>) -> Self {
        let name = symbol_lang::name_of(word);
        Self::Op { name, signature: None, payload: SmallVec::new(), operands }
    }

    /// The node's own variables, each with the kind of its payload unless it is an operand.
    pub(crate) fn typed_variables(&self) -> impl Iterator<Item = (&Name, Option<Payload>)> + Clone {
        let (operand, slots, declared) = match self {
            Self::Variable(name) => (Some((name, None)), &[][..], &[][..]),
            Self::Op { signature, payload, .. } => {
                (None, &payload[..], signature.map_or(&[][..], |op| op.payload))
            }
        };
        let payloads = slots.iter().zip(declared);
        payloads
            .filter_map(|(slot, &(_, kind))| Some((slot.as_ref().err()?, Some(kind))))
            .chain(operand)
    }

    /// The term of some nodes, unless one of the functions has no value for a variable.
    pub(crate) fn instantiate(
        nodes: &[Self],
        term_of: impl Fn(&str) -> Option<Term>,
        payload_of: impl Fn(&str) -> Option<Attribute>,
    ) -> Option<Term> {
        let mut done = SmallVec::<[Term; 8]>::with_capacity(nodes.len());
        for node in nodes {
            let term = match node {
                Self::Variable(name) => term_of(name)?,
                Self::Op { name, signature, payload, operands } => {
                    let value =
                        |slot: &PayloadSlot| slot.clone().or_else(|it| payload_of(&it).ok_or(()));
                    let operator = match signature {
                        Some(op) => {
                            let payload = payload.iter().map(value);
                            Operator::declared(
                                op,
                                payload.collect::<Result<SmallVec<[_; 1]>, ()>>().ok()?,
                            )
                        }
                        None => symbol_lang::named(name.clone()),
                    };
                    // Each node is the operand of one other, so its term can be moved.
                    let moved =
                        |&place: &usize| replace(&mut done[place], Id(ClassId::NONE).into());
                    Term::new(operator, operands.iter().map(moved))
                }
            };
            done.push(term);
        }
        done.pop()
    }
}

/// The nodes of the one term or pattern in a text, each after its operands.
pub(crate) fn read(
    vocabulary: &Vocabulary,
    text: &str,
    is_pattern: bool,
) -> Result<Vec<Sexp>, Error> {
    read_checked(vocabulary, text, is_pattern, None)
}

/// The same, where the words of the open language must also have these arities.
pub(super) fn read_checked(
    vocabulary: &Vocabulary,
    text: &str,
    is_pattern: bool,
    arities: Option<&Arities>,
) -> Result<Vec<Sexp>, Error> {
    let nodes = Vec::with_capacity(text.len() / 3);
    let mut reader = SexpReader { vocabulary, arities, text, offset: 0, is_pattern, nodes };
    match reader.whole() {
        Ok(()) => Ok(reader.nodes),
        Err(fault) => Err(Source::new("<term>", text).syntax_error(fault)),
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
    vocabulary: &'t Vocabulary,
    arities: Option<&'t Arities>,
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
        let op = self.op(word, rest.len()).map_err(|message| fault(*at, message))?;
        let (payload, operands) = rest.split_at(op.map_or(0, |op| op.payload.len()));
        let slots = op.iter().flat_map(|op| payload.iter().zip(op.payload).map(move |it| (op, it)));
        let payload = slots.map(|(op, (item, &(_, kind)))| self.slot(item, op, kind));
        let payload = payload.collect::<Result<_, _>>()?;
        let operands = operands.iter().map(|item| self.operand(item)).collect::<Result<_, _>>()?;
        self.nodes.push(match op {
            Some(op) => Sexp::declared(op, payload, operands),
            None => Sexp::symbol(word, operands),
        });
        Ok(self.nodes.len() - 1)
    }

    /// The declared op that a word starts a list of, or `None` for a word of the open language.
    fn op(&self, word: &str, arguments: usize) -> Result<Option<&'static OpSignature>, String> {
        let mut candidates = self.vocabulary.ops().filter(|op| op.symbol == word);
        if let Some(op) = candidates.clone().find(|op| op.takes(arguments)) {
            return Ok(Some(op));
        }
        let Some(op) = candidates.next() else {
            if (Word { text: word, is_quoted: false }).variable().is_some() {
                return Err(format!("the variable '{word}' cannot stand for an op"));
            } else if self.vocabulary.is_open() {
                return self.check_arity(word, arguments).map(|()| None);
            }
            let close = did_you_mean(word, self.vocabulary.ops().map(|op| op.symbol));
            let hint = close.map(|close| format!("; did you mean '{close}'?")).unwrap_or_default();
            return Err(format!("the language has no op '{word}'{hint}"));
        };
        let (least, bound) =
            (op.payload.len() + op.operands, if op.variadic { "at least " } else { "" });
        Err(format!("'{word}' takes {bound}{least} argument(s), not {arguments}"))
    }

    fn check_arity(&self, word: &str, operands: usize) -> Result<(), String> {
        self.arities.map_or(Ok(()), |arities| arities.fault(word, operands))
    }

    fn variable(&self, at: usize, word: Word<'_>) -> Result<Option<Name>, Diagnostic> {
        match word.variable() {
            Some(_) if !self.is_pattern => Err(fault(at, "only a pattern can have a variable")),
            name => Ok(name.map(Name::from)),
        }
    }

    fn slot(
        &self,
        (at, item): &TokenAt<'t>,
        op: &OpSignature,
        kind: Payload,
    ) -> Result<PayloadSlot, Diagnostic> {
        let expected = || fault(*at, format!("expected a payload of type {}", kind.rust_name()));
        let Token::Word(text, is_quoted) = item else { return Err(expected()) };
        let word = Word { text, is_quoted: *is_quoted };
        match self.variable(*at, word)? {
            Some(name) => Ok(Err(name)),
            None => op.parse_payload(kind, text).map(Ok).ok_or_else(expected),
        }
    }

    fn operand(&mut self, (at, item): &TokenAt<'t>) -> Result<usize, Diagnostic> {
        let word = match item {
            Token::Node(place) => return Ok(*place),
            Token::Word(text, is_quoted) => Word { text, is_quoted: *is_quoted },
        };
        let text = word.text;
        let node = if let Some(name) = self.variable(*at, word)? {
            Sexp::Variable(name)
        } else if let Some((op, payload)) = word.leaf(self.vocabulary.ops()) {
            Sexp::declared(op, payload.into_iter().map(Ok).collect(), SmallVec::new())
        } else if self.vocabulary.is_open() {
            self.check_arity(text, 0).map_err(|message| fault(*at, message))?;
            Sexp::symbol(text, SmallVec::new())
        } else {
            return Err(fault(*at, format!("no atom of the language can hold '{text}'")));
        };
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }
}
