//! Reads what starts with `!` or `#`: an alias, or a dialect's type or attribute.
//!
//! What a dialect's text means is unknown here. It is kept as written, except that aliases in it
//! are expanded, since their definitions are not printed again.

use super::Writer;
use super::reader::{Parsed, Reader, run_length, suffix_length};
use crate::ir::{Attribute, AttributeKind, Diagnostic, Span, Type, TypeKind, llvm_types};

impl<'a> Reader<'a> {
    pub(super) fn parse_dialect_type(&mut self) -> Parsed<Type> {
        if let Some(name) = self.alias_at(self.offset()) {
            let alias = self.parse_alias(name)?;
            let AttributeKind::Type(ty) = alias.kind() else { unreachable!("`!name` is a type") };
            return Ok(ty.clone());
        }
        let text = self.parse_dialect_text()?;
        Ok(self.ty(TypeKind::Dialect(llvm_types::respelled(&text).map_or(text, Into::into))))
    }

    pub(super) fn parse_dialect_attribute(&mut self, given: Option<&Type>) -> Parsed<Attribute> {
        if let Some(name) = self.alias_at(self.offset()) {
            return self.parse_alias(name);
        }
        let text = self.parse_dialect_text()?;
        let ty = if given.is_none() { self.parse_trailing_type(None)? } else { None };
        Ok(self
            .attribute(AttributeKind::Dialect(text, ty.filter(|ty| *ty.kind() != TypeKind::None))))
    }

    /// The `#name` or `!name` whose sigil is at this byte, if it has neither a dot nor a body.
    pub(super) fn alias_at(&self, offset: usize) -> Option<&'a str> {
        let rest = &self.text()[offset..];
        let (name, after) = rest.split_at(1 + suffix_length(&rest.as_bytes()[1..]));
        (name.len() > 1 && !name.contains('.') && !after.starts_with('<')).then_some(name)
    }

    /// Reads `!dialect.name<…>` or its like, and gives what follows the sigil.
    fn parse_dialect_text(&mut self) -> Parsed<Box<str>> {
        let name = &self.rest()[1..][..suffix_length(&self.bytes()[1..])];
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return Err(self.error("expected an alias or the name of a dialect"));
        }
        let start = self.offset() + 1 + name.len();
        if !self.text()[start..].starts_with('<') {
            self.advance(1 + name.len());
            return Ok(name.into());
        }
        let pretty = if name.contains('.') { None } else { self.pretty_body_at(start)? };
        let (body, end) = pretty.map_or_else(|| self.body_at(start), Ok)?;
        self.advance(end - self.offset());
        Ok([name, &body].concat().into())
    }

    /// Gives `.name<…>` and the end for a body that is `<name<…>>`, since MLIR prints that form.
    fn pretty_body_at(&mut self, start: usize) -> Parsed<Option<(String, usize)>> {
        let text = self.text();
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"._".contains(&byte);
        let after = start + 1 + run_length(&text.as_bytes()[start + 1..], in_name);
        let name = &text[start + 1..after];
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return Ok(None);
        }
        let (parameters, end) = if text[after..].starts_with('<') {
            self.body_at(after)?
        } else {
            (String::new(), after)
        };
        Ok(text[end..].starts_with('>').then(|| (format!(".{name}{parameters}"), end + 1)))
    }

    /// The expanded text and the end of the body whose `<` is at `start`.
    fn body_at(&mut self, start: usize) -> Parsed<(String, usize)> {
        let text = self.text();
        let unbalanced = |bracket: u8| {
            let message =
                format!("unbalanced '{}' character in pretty dialect name", char::from(bracket));
            Diagnostic::error(Span::at(start), message)
        };
        let (mut body, mut copied) = (String::new(), start);
        let (mut open, mut at) = (vec![b'<'], start + 1);
        while let Some(&innermost) = open.last() {
            let mut length = 1;
            match text.as_bytes()[at..] {
                [] => return Err(unbalanced(innermost)),
                [b'-', b'>', ..] => length = 2,
                [b'>' | b'<', b'=', ..] if innermost == b'(' => length = 2,
                [b'"', ..] => length = self.string_at(at)?.1,
                [bracket @ (b'<' | b'(' | b'[' | b'{'), ..] => open.push(bracket),
                [close @ (b'>' | b')' | b']' | b'}'), ..] => match (open.pop(), close) {
                    (Some(b'<'), b'>')
                    | (Some(b'('), b')')
                    | (Some(b'['), b']')
                    | (Some(b'{'), b'}') => {}
                    _ => return Err(unbalanced(innermost)),
                },
                [b'#' | b'!', ..] => {
                    if let Some(name) = self.alias_at(at)
                        && let Some(value) = self.resolve_alias(Span::at(at), name)?
                    {
                        let value = Writer::verbatim(&value);
                        self.allocate(Span::at(at), value.len())?;
                        body.extend([&text[copied..at], &value]);
                        length = name.len();
                        copied = at + length;
                    }
                }
                _ => {}
            }
            at += length;
        }
        body.push_str(&text[copied..at]);
        Ok((body, at))
    }
}
