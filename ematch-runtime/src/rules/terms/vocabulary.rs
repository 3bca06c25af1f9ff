//! The ops of some rule sets, and which of them a word of an s-expression stands for.

use smallvec::SmallVec;

use super::OpSignature;
use super::symbol_lang::{ATOMS, symbol_of};
use crate::ir::Attribute;
use crate::pattern::Payload;

/// The languages that terms may be written in.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary(SmallVec<[&'static [OpSignature]; 1]>);

impl Vocabulary {
    /// These languages, each once.
    pub(crate) fn new(languages: impl Iterator<Item = &'static [OpSignature]>) -> Self {
        let mut vocabulary = Self::default();
        for language in languages {
            if !language.is_empty() && !vocabulary.0.iter().any(|&it| std::ptr::eq(it, language)) {
                vocabulary.0.push(language);
            }
        }
        vocabulary
    }

    pub(crate) fn languages(&self) -> &[&'static [OpSignature]] {
        &self.0
    }

    /// The declared ops.
    pub(crate) fn ops(&self) -> impl Iterator<Item = &'static OpSignature> + Clone {
        self.0.iter().copied().flatten()
    }

    pub(crate) fn named(&self, name: &str) -> Option<&'static OpSignature> {
        self.ops().find(|op| op.shared_name() == name)
    }

    /// Whether any word is an op.
    pub(super) fn is_open(&self) -> bool {
        self.0.iter().any(|language| std::ptr::eq(language.as_ptr(), ATOMS.as_ptr()))
    }

    /// Whether an op is a word of the open language, and that is among these.
    pub(crate) fn has_symbol(&self, name: &str) -> bool {
        self.is_open() && symbol_of(name).is_some()
    }

    /// The place of an op among [`ops`](Self::ops), found by address.
    #[inline]
    pub(crate) fn position(&self, op: &'static OpSignature) -> Option<usize> {
        let mut first = 0;
        for &language in &self.0 {
            if std::ptr::eq(language.as_ptr(), op.language.as_ptr()) {
                return Some(first + op.index);
            }
            first += language.len();
        }
        None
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
    fn is_numeric(self) -> bool {
        let unsigned = self.text.strip_prefix(['+', '-']).unwrap_or(self.text);
        let digits = unsigned.strip_prefix('.').unwrap_or(unsigned);
        !self.is_quoted && digits.starts_with(|c: char| c.is_ascii_digit())
    }

    /// The name in `?name`.
    pub(super) fn variable(&self) -> Option<&str> {
        self.text.strip_prefix('?').filter(|name| !self.is_quoted && !name.is_empty())
    }

    /// The declared op that the word stands for alone, and its payload.
    ///
    /// An op of that name comes first, then a number or a truth value, then each atom of a custom
    /// type that can read the word, and last a string. In quotes, a string comes first.
    pub(super) fn leaf(
        self,
        ops: impl Iterator<Item = &'static OpSignature> + Clone,
    ) -> Option<(&'static OpSignature, Option<Attribute>)> {
        let is_named = |op: &&OpSignature| !self.is_quoted && op.takes(0) && op.symbol == self.text;
        if let Some(op) = ops.clone().find(is_named) {
            return Some((op, None));
        }
        let read =
            |op: &'static OpSignature| Some((op, Some(op.parse_payload(op.atom()?, self.text)?)));
        // In the open language only quotes make a string: any other word is an op.
        let fits = |op: &OpSignature| self.is_quoted || !std::ptr::eq(op, &ATOMS[2]);
        let first_of = |kinds: &[Payload]| {
            let atom = |&kind| ops.clone().find(|op| op.atom() == Some(kind) && fits(op));
            kinds.iter().find_map(atom).and_then(read)
        };
        let (before, after): (&[_], &[_]) = match self.text {
            _ if self.is_quoted => (&[Payload::String], &[]),
            _ if self.is_numeric() && self.text.contains(['.', 'e', 'E']) => {
                (&[Payload::Float], &[])
            }
            _ if self.is_numeric() => (&[Payload::Integer, Payload::Float], &[]),
            "true" | "false" => (&[Payload::Bool], &[Payload::String]),
            _ => (&[], &[Payload::String]),
        };
        let mut custom = ops.clone().filter(|op| matches!(op.atom(), Some(Payload::Custom { .. })));
        first_of(before).or_else(|| custom.find_map(read)).or_else(|| first_of(after))
    }
}
