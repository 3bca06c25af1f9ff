//! Prints the types and attributes of dialects.

use super::Writer;
use super::alias_table::{Hole, Mode};
use super::reader::run_length;
use crate::ir::dialect_text::PLACEHOLDER;
use crate::ir::limits::MAX_INLINE_SIZE;
use crate::ir::{Attribute, DialectText, llvm_types};

impl Writer {
    /// Appends the `<…>` of a dialect's type or attribute. One that has an alias, or has no
    /// parameters, is appended whole.
    pub fn parameters(&mut self, attribute: &Attribute) {
        let opening = DialectText::of(attribute).and_then(|text| Some((text, text.find('<')?)));
        match opening {
            None => self.attribute(attribute),
            Some(_) if self.alias(attribute, Hole::Attribute) => {}
            Some((text, start)) => self.dialect_text(text, start),
        }
    }

    /// Appends a dialect's text from a byte on, with its sigil if that is the first byte.
    pub(super) fn dialect_text(&mut self, text: &DialectText, start: usize) {
        self.push(if start == 0 { text.sigil() } else { "" });
        if text.is_flat() {
            return self.renumbered(&text[start..]);
        }
        let is_cut_short = self.mode == Mode::Verbatim && text.size() > MAX_INLINE_SIZE;
        // The nodes being written, each with its remaining text and nested nodes.
        let mut pending = vec![(text, &text[start..], text.nested())];
        while let Some((node, rest, nested)) = pending.pop() {
            let Some(((before, after), (inner, others))) =
                rest.split_once(PLACEHOLDER).zip(nested.split_first())
            else {
                self.renumbered(rest);
                continue;
            };
            self.renumbered(before);
            pending.push((node, after, others));
            if is_cut_short {
                self.push("...");
            } else if self.alias(&inner.to_attribute(), Hole::Attribute) {
            } else if let Some(short) = llvm_types::nested_spelling(node, inner) {
                pending.push((inner, short, inner.nested()));
            } else {
                self.push(inner.sigil());
                pending.push((inner, inner, inner.nested()));
            }
        }
    }

    /// Appends text in which `distinct` attributes are renumbered like all others.
    fn renumbered(&mut self, text: &str) {
        const OPENING: &str = "distinct[";
        let mut copied = 0;
        for (bracket, _) in
            text.match_indices('[').filter(|(at, _)| text[..=*at].ends_with(OPENING))
        {
            let start = bracket + 1;
            let end = start + run_length(&text.as_bytes()[start..], |byte| byte.is_ascii_digit());
            if let (Ok(id), true) = (text[start..end].parse(), text[end..].starts_with("]<")) {
                self.push(&text[copied..start]);
                self.distinct_number(id);
                copied = end;
            }
        }
        self.push(&text[copied..]);
    }
}
