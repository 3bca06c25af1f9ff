//! The declared ops, and which of them a word of an s-expression stands for.

use crate::engine::{Head, OpHead, Rules};
use crate::hash::IndexMap;
use crate::ir::{Attribute, Dictionary};
use crate::rules::{OpSignature, Payload};

/// A declared op, and the others of its rule set, which decide how it is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Symbol {
    pub(super) op: &'static OpSignature,
    pub(super) language: &'static [OpSignature],
}

impl Symbol {
    pub(super) fn head(
        self,
        payload: impl IntoIterator<Item = Attribute>,
        operands: usize,
    ) -> Head {
        let names = self.op.payload.iter().map(|&(name, _)| name);
        Head::Op(OpHead {
            name: self.op.name.into(),
            operands,
            properties: names.zip(payload).collect(),
            attributes: Dictionary::default(),
            results: [self.op.term_type()].into(),
        })
    }

    /// Whether the op takes this many arguments, counting payloads and operands.
    pub(super) fn takes(self, items: usize) -> bool {
        let least = self.op.payload.len() + self.op.operands;
        items == least || (items > least && self.op.variadic)
    }
}

/// The ops of some rule sets, by name.
#[derive(Clone, Debug)]
pub(super) struct Symbols(IndexMap<&'static str, Symbol>);

impl Symbols {
    pub(super) fn of(rules: &dyn Rules) -> Self {
        let mut symbols = IndexMap::default();
        for language in rules.parts().iter().map(|part| part.language()) {
            for op in language {
                symbols.entry(op.name).or_insert(Symbol { op, language });
            }
        }
        Self(symbols)
    }

    pub(super) fn named(&self, name: &str) -> Option<Symbol> {
        self.0.get(name).copied()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Symbol> + Clone {
        self.0.values().copied()
    }
}

/// A run of characters between spaces and parentheses, or the contents of quotes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) is_quoted: bool,
}

impl Word<'_> {
    /// Whether it starts as a number does. `inf` and `nan` are names.
    pub(super) fn is_numeric(self) -> bool {
        let unsigned = self.text.strip_prefix(['+', '-']).unwrap_or(self.text);
        let digits = unsigned.strip_prefix('.').unwrap_or(unsigned);
        !self.is_quoted && digits.starts_with(|c: char| c.is_ascii_digit())
    }

    /// The name in `?name`.
    pub(super) fn variable(&self) -> Option<&str> {
        self.text.strip_prefix('?').filter(|name| !self.is_quoted && !name.is_empty())
    }

    /// The word as a payload of this kind.
    pub(super) fn payload(self, kind: Payload) -> Option<Attribute> {
        let text = self.text;
        match kind {
            Payload::Integer => text.parse::<i64>().ok().map(Attribute::from),
            Payload::Float => text.parse::<f64>().ok().map(Attribute::from),
            Payload::Bool => text.parse::<bool>().ok().map(Attribute::from),
            Payload::String => Some(text.into()),
            Payload::Type => text.parse::<crate::ir::Type>().ok().map(Attribute::from),
            Payload::Attribute => text.parse().ok(),
        }
    }

    /// The op that the word stands for alone, and its payload.
    pub(super) fn leaf(
        self,
        symbols: impl Iterator<Item = Symbol> + Clone,
    ) -> Option<(Symbol, Option<Attribute>)> {
        let is_named = |it: &Symbol| !self.is_quoted && it.op.symbol == self.text && it.takes(0);
        if let Some(symbol) = symbols.clone().find(is_named) {
            return Some((symbol, None));
        }
        let kinds: &[Payload] = match self.text {
            _ if self.is_numeric() && self.text.contains(['.', 'e', 'E']) => &[Payload::Float],
            _ if self.is_numeric() => &[Payload::Integer, Payload::Float],
            "true" | "false" if !self.is_quoted => &[Payload::Bool, Payload::String],
            _ => &[Payload::String],
        };
        let atom = |kind| symbols.clone().find(|it| it.op.atom().is_some_and(|it| it.1 == kind));
        let (symbol, kind) = kinds.iter().find_map(|&kind| Some((atom(kind)?, kind)))?;
        Some((symbol, Some(self.payload(kind)?)))
    }
}
