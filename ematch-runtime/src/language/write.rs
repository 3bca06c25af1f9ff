//! Terms as s-expressions that read back the same, but for their types.

use std::fmt::{self, Write};

use super::read::is_delimiter;
use super::symbols::{Symbol, Word};
use super::term::{Label, Term};
use crate::engine::{Head, OpHead};
use crate::ir::Attribute;
use crate::rules::{FromItem, Payload};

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
            if open(&term.0.label, f)? {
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

/// Writes all that comes before the operands, and tells whether that opened a list.
fn open(label: &Label, f: &mut fmt::Formatter<'_>) -> Result<bool, fmt::Error> {
    match label {
        Label::Class(id) => return write!(f, "{id:?}").map(|()| false),
        Label::Op(Head::Op(op), Some(symbol)) => return declared(op, *symbol, f),
        Label::Op(Head::Op(op), None) => {
            write!(f, "({}", op.name)?;
            let mut attributes = op.properties.iter().chain(op.attributes.iter());
            attributes.try_for_each(|(name, value)| write!(f, " {{{name} = {value}}}"))?;
        }
        Label::Op(Head::Projection(index, _), _) => write!(f, "(result {index}")?,
        Label::Op(Head::Pair | Head::Leaf(_), _) => unreachable!("no term has such a head"),
    }
    Ok(true)
}

fn declared(op: &OpHead, symbol: Symbol, f: &mut fmt::Formatter<'_>) -> Result<bool, fmt::Error> {
    let payload = symbol.op.payload.iter();
    let texts: Vec<_> =
        payload.filter_map(|&(name, kind)| Some(text(op.attribute(name)?, kind))).collect();
    if op.operands == 0 && texts.is_empty() && !symbol.op.variadic {
        return f.write_str(symbol.op.symbol).map(|()| false);
    }
    if let (Some(_), [text]) = (symbol.op.atom(), &texts[..]) {
        let language = symbol.language.iter().map(|op| Symbol { op, ..symbol });
        let reads_back = |word: &Word<'_>| {
            (word.is_quoted || !needs_quotes(text))
                && word.leaf(language.clone()).is_some_and(|(it, _)| it.op.name == symbol.op.name)
        };
        let words = [false, true].map(|is_quoted| Word { text, is_quoted });
        if let Some(word) = words.into_iter().find(reads_back) {
            return write_word(word, f).map(|()| false);
        }
    }
    write!(f, "({}", symbol.op.symbol)?;
    for text in &texts {
        f.write_char(' ')?;
        write_word(Word { text, is_quoted: needs_quotes(text) }, f)?;
    }
    Ok(true)
}

fn text(attribute: &Attribute, kind: Payload) -> String {
    let plain = match kind {
        Payload::Integer => attribute.as_i64().map(|value| value.to_string()),
        Payload::Float => f64::from_attribute(attribute).map(|value| format!("{value:?}")),
        Payload::String => String::from_attribute(attribute),
        Payload::Bool | Payload::Type | Payload::Attribute => None,
    };
    plain.unwrap_or_else(|| attribute.to_string())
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
