//! Terms as s-expressions that read back the same, but for their types.

use std::fmt::{self, Write};

use super::read::is_delimiter;
use super::vocabulary::Word;
use super::{Id, Label, OpSignature, Operator, Term, symbol_of};
use crate::ir::Attribute;

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `None` closes a list.
        let (mut pending, mut separator) = (vec![Some(self)], "");
        while let Some(next) = pending.pop() {
            let Some(term) = next else {
                f.write_char(')')?;
                continue;
            };
            f.write_str(std::mem::replace(&mut separator, " "))?;
            if open(term.label(), term.operands().len(), f)? {
                pending.push(None);
                pending.extend(term.operands().iter().rev().map(Some));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Operator {
    /// The s-expression of the op with this many operands, with the operands left out.
    pub(crate) fn text(&self, operands: usize) -> String {
        struct Bare<'a>(&'a Operator, usize);

        impl fmt::Display for Bare<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                if open(Label::Op(self.0), self.1, f)? { f.write_char(')') } else { Ok(()) }
            }
        }

        Bare(self, operands).to_string()
    }
}

/// Writes all that comes before the operands, and tells whether that opened a list.
fn open(label: Label<'_>, operands: usize, f: &mut fmt::Formatter<'_>) -> Result<bool, fmt::Error> {
    match label {
        Label::Class(id) => return write!(f, "{id:?}").map(|()| false),
        Label::Value(value) => {
            return match Id::of_value(value) {
                Some(id) => open(Label::Class(id), 0, f),
                None => write!(f, "{value:?}").map(|()| false),
            };
        }
        Label::Op(Operator::Declared { op, payload, .. }) => return declared(op, payload, f),
        Label::Op(Operator::Named { name, attributes, .. }) => {
            match symbol_of(name).filter(|_| attributes.is_empty()) {
                Some(symbol) if operands == 0 => return f.write_str(symbol).map(|()| false),
                symbol => write!(f, "({}", symbol.unwrap_or(name))?,
            }
            attributes.iter().try_for_each(|(name, value)| write!(f, " {{{name} = {value}}}"))?;
        }
        Label::Op(Operator::Result(index, _)) => write!(f, "(result {index}")?,
    }
    Ok(true)
}

fn declared(
    op: &OpSignature,
    payload: &[Attribute],
    f: &mut fmt::Formatter<'_>,
) -> Result<bool, fmt::Error> {
    if op.takes(0) && !op.variadic {
        return f.write_str(op.symbol).map(|()| false);
    }
    let kinds = op.payload.iter().map(|&(_, kind)| kind);
    let texts: Vec<_> =
        kinds.zip(payload).map(|it| OpSignature::payload_text(it.0, it.1)).collect();
    if let (Some(_), [text]) = (op.atom(), &texts[..]) {
        let reads_back = |word: &Word<'_>| {
            (word.is_quoted || !needs_quotes(text))
                && word.leaf(op.language.iter()).is_some_and(|(read, _)| read == op)
        };
        let words = [false, true].map(|is_quoted| Word { text, is_quoted });
        if let Some(word) = words.into_iter().find(reads_back) {
            return write_word(word, f).map(|()| false);
        }
    }
    write!(f, "({}", op.symbol)?;
    for text in &texts {
        f.write_char(' ')?;
        write_word(Word { text, is_quoted: needs_quotes(text) }, f)?;
    }
    Ok(true)
}

fn needs_quotes(text: &str) -> bool {
    text.is_empty() || text.starts_with('?') || text.contains(is_delimiter)
}

fn write_word(word: Word<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if word.is_quoted {
        write!(f, "\"{}\"", word.text.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        f.write_str(word.text)
    }
}
