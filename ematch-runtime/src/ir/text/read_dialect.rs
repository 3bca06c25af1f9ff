//! Reads what starts with `!` or `#`: an alias, or a dialect's type or attribute.
//!
//! What a dialect's text means is unknown here. It is kept as written, except that aliases in it
//! are expanded, since their definitions are not printed again.

use super::reader::{Parsed, Reader, run_length, suffix_length};
use crate::ir::{Attribute, AttributeKind, Diagnostic, Span, Type, TypeKind};

/// Turns `dialect<name<…>>` into `dialect.name<…>`, wherever MLIR would print the latter.
fn prettify(dialect: &str, body: &str) -> Option<String> {
    let inner = body.strip_prefix('<')?.strip_suffix('>').filter(|_| !dialect.contains('.'))?;
    let name =
        run_length(inner.as_bytes(), |byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
    let parameters = &inner[name..];
    let simple = inner.starts_with(|first: char| first.is_ascii_alphabetic())
        && (parameters.is_empty() || (parameters.starts_with('<') && parameters.ends_with('>')));
    simple.then(|| format!("{dialect}.{inner}"))
}

impl<'a> Reader<'a> {
    pub(super) fn parse_dialect_type(&mut self) -> Parsed<Type> {
        if let Some(name) = self.alias_at(self.offset()) {
            let alias = self.parse_alias(name)?;
            let AttributeKind::Type(ty) = alias.kind() else { unreachable!("`!name` is a type") };
            return Ok(ty.clone());
        }
        let text = self.parse_dialect_text()?;
        Ok(self.ty(TypeKind::Dialect(text)))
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
        let (body, end) = self.body_at(start)?;
        self.advance(end - self.offset());
        Ok(prettify(name, &body).unwrap_or_else(|| [name, &body].concat()).into())
    }

    /// Reads `<…>` with balanced brackets, and gives its text with the aliases expanded.
    pub fn parse_dialect_body(&mut self) -> Parsed<String> {
        if !self.at("<") {
            return Err(self.expected("'<'"));
        }
        let (body, end) = self.body_at(self.offset())?;
        self.advance(end - self.offset());
        Ok(body)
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
                        body.push_str(&text[copied..at]);
                        body.push_str(&super::Writer::verbatim(&value));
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
