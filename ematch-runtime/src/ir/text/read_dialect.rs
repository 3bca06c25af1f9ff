//! Reads what starts with `!` or `#`: an alias, or a dialect's type or attribute.
//!
//! What a dialect's text means is unknown here. It is kept as written, except that aliases in it
//! are resolved and long nested types and attributes are shared: see [`DialectText`].

use smallvec::{SmallVec, smallvec};

use super::Writer;
use super::reader::{Parsed, Reader, is_byte, run_length, starts_identifier, suffix_length};
use crate::ir::dialect_text::PLACEHOLDER;
use crate::ir::{
    Attribute, AttributeKind, Diagnostic, DialectText, Span, Type, TypeKind, llvm_types,
};

/// The brackets that are open, outermost first.
type Brackets = SmallVec<[u8; 16]>;

/// A dialect's type or attribute whose closing `>` has not been reached.
struct OpenText {
    is_type: bool,
    text: String,
    nested: Vec<DialectText>,
    /// How many brackets were open before its own `<`.
    depth: usize,
    /// Whether it was written without `!llvm.`, as `llvm` allows inside its own types.
    is_unprefixed: bool,
}

impl OpenText {
    fn new(is_type: bool, name: &str, depth: usize) -> Self {
        Self { is_type, text: name.into(), nested: Vec::new(), depth, is_unprefixed: false }
    }

    fn finish(self) -> DialectText {
        let respelled = if self.is_type { llvm_types::respelled(&self.text) } else { None };
        DialectText::new(self.is_type, respelled.unwrap_or(self.text).into(), self.nested)
    }

    /// Appends a finished type or attribute: as a placeholder if it is shared, and else as text.
    fn append(&mut self, inner: Self) {
        let (is_unprefixed, inner) = (inner.is_unprefixed, inner.finish());
        if inner.is_shared() {
            self.text.push(PLACEHOLDER);
            self.nested.push(inner);
        } else if is_unprefixed {
            self.text.push_str(&inner[llvm_types::PREFIX.len()..]);
        } else {
            self.text.extend([inner.sigil(), &inner]);
        }
    }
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

    /// Reads `<…>` as the parameters of the type or attribute `name`, which custom syntax leaves out.
    pub fn parse_parameters(&mut self, is_type: bool, name: &str) -> Parsed<DialectText> {
        if !self.at("<") {
            return Err(self.expected("'<'"));
        }
        let (start, end) = (self.offset(), self.body_end(self.offset())?);
        let text = self.dialect_text(OpenText::new(is_type, name, 0), start, end)?;
        self.advance(end - start);
        Ok(text)
    }

    /// The `#name` or `!name` whose sigil is at this byte, if it has neither a dot nor a body.
    pub(super) fn alias_at(&self, offset: usize) -> Option<&'a str> {
        let rest = &self.text()[offset..];
        let (name, after) = rest.split_at(1 + suffix_length(&rest.as_bytes()[1..]));
        let has_dot = || name.bytes().any(|byte| byte == b'.');
        (name.len() > 1 && !after.starts_with('<') && !has_dot()).then_some(name)
    }

    /// Reads `!dialect.name<…>` or its like.
    fn parse_dialect_text(&mut self) -> Parsed<DialectText> {
        let name = &self.rest()[1..][..suffix_length(&self.bytes()[1..])];
        if !name.bytes().next().is_some_and(starts_identifier) {
            return Err(self.error("expected an alias or the name of a dialect"));
        }
        let (is_type, start) = (self.at("!"), self.offset() + 1 + name.len());
        let end = if self.text()[start..].starts_with('<') { self.body_end(start)? } else { start };
        if end == start && name.ends_with('-') {
            // Inside another dialect's text, a `>` after it would be read as part of an arrow.
            return Err(self.error("the name of a dialect's type or attribute cannot end in '-'"));
        }
        let written = self.advance(end - self.offset());
        if let Some(known) = self.pool.dialect_texts.get(written) {
            return Ok(known.clone());
        }
        let pretty = if name.contains('.') { None } else { self.pretty_name(start, end) };
        let text = match pretty {
            Some(inner) => {
                let open = OpenText::new(is_type, &[name, inner].join("."), 0);
                self.dialect_text(open, start + 1 + inner.len(), end - 1)?
            }
            None => self.dialect_text(OpenText::new(is_type, name, 0), start, end)?,
        };
        self.pool.dialect_texts.insert(written, text.clone());
        Ok(text)
    }

    /// The `name` of a body that is `<name>` or `<name<…>>`, which MLIR prints after a dot.
    fn pretty_name(&self, start: usize, end: usize) -> Option<&'a str> {
        let inside = self.text()[start..end].strip_prefix('<')?.strip_suffix('>')?;
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"._".contains(&byte);
        let (name, rest) = inside.split_at(run_length(inside.as_bytes(), in_name));
        let is_whole = rest.is_empty()
            || (rest.starts_with('<') && self.body_end(start + 1 + name.len()).ok()? == end - 1);
        (is_whole && name.starts_with(|first: char| first.is_ascii_alphabetic())).then_some(name)
    }

    /// The end of the body whose `<` is at `start`.
    pub(super) fn body_end(&self, start: usize) -> Parsed<usize> {
        let (mut open, mut at): (Brackets, _) = (smallvec![b'<'], start + 1);
        while !open.is_empty() {
            at += run_length(&self.text().as_bytes()[at..], |byte| !is_significant(byte));
            at += self.body_token(start, at, &mut open)?;
        }
        Ok(at)
    }

    /// The length of the string, operator or byte at `at`, in a body that begins at `start`. It
    /// updates the open brackets.
    fn body_token(&self, start: usize, at: usize, open: &mut Brackets) -> Parsed<usize> {
        let innermost = open.last().copied().unwrap_or(b'<');
        let unbalanced = || {
            let message =
                format!("unbalanced '{}' character in pretty dialect name", char::from(innermost));
            Err(Diagnostic::error(Span::at(start), message))
        };
        match self.text().as_bytes()[at..] {
            [] => return unbalanced(),
            [0, ..] => return Err(Diagnostic::error(Span::at(at), "unexpected nul character")),
            [b'-', b'>', ..] => return Ok(2),
            // These are the comparisons of an `affine_set`. Without a space before it, `<=` may open
            // the body of `!a.b<= 1>`.
            [b'>', b'=', ..] if innermost == b'(' => return Ok(2),
            [b'<', b'=', ..] if innermost == b'(' && self.text()[..at].ends_with(' ') => {
                return Ok(2);
            }
            [b'"', ..] => return Ok(self.string_at(at)?.1),
            [bracket @ (b'<' | b'(' | b'[' | b'{'), ..] => open.push(bracket),
            [close @ (b'>' | b')' | b']' | b'}'), ..] => match (open.pop(), close) {
                (Some(b'<'), b'>')
                | (Some(b'('), b')')
                | (Some(b'['), b']')
                | (Some(b'{'), b'}') => {}
                _ => return unbalanced(),
            },
            _ => {}
        }
        Ok(1)
    }

    /// Completes `current` with a body that [`Self::body_end`] has accepted, or with an empty one.
    fn dialect_text(
        &mut self,
        mut current: OpenText,
        start: usize,
        end: usize,
    ) -> Parsed<DialectText> {
        let (text, mut at) = (self.text(), start);
        let (mut enclosing, mut open) = (Vec::<OpenText>::new(), Brackets::new());
        current.text.reserve(end - start);
        while at < end {
            let plain = run_length(&text.as_bytes()[at..end], |byte| !is_significant(byte));
            current.text.push_str(&text[at..at + plain]);
            at += plain;
            if matches!(text.as_bytes()[at], b'#' | b'!') {
                let name = &text[at + 1..][..suffix_length(&text.as_bytes()[at + 1..])];
                let after = at + 1 + name.len();
                if self.append_alias(at, &mut current)? {
                    at = after;
                    continue;
                } else if !name.is_empty() && text[after..].starts_with('<') {
                    let inner = OpenText::new(text[at..].starts_with('!'), name, open.len());
                    enclosing.push(std::mem::replace(&mut current, inner));
                    at = after;
                } else if is_dialect_name(name) {
                    // A name without a body may be long enough to be shared, too.
                    current.append(OpenText::new(text[at..].starts_with('!'), name, 0));
                    at = after;
                    continue;
                }
            } else if text[at..].starts_with('<')
                && at > start
                && current.is_type
                && let Some(name) = llvm_types::take_nested_name(&mut current.text)
            {
                let inner =
                    OpenText { is_unprefixed: true, ..OpenText::new(true, &name, open.len()) };
                enclosing.push(std::mem::replace(&mut current, inner));
            }
            let token = &text[at..][..self.body_token(start, at, &mut open)?];
            at += token.len();
            match token.len() > 1 && token.contains(PLACEHOLDER) {
                true => current.text.push_str(&token.replace(PLACEHOLDER, "\\00")),
                false => current.text.push_str(token),
            }
            if open.len() == current.depth
                && let Some(parent) = enclosing.pop()
            {
                let inner = std::mem::replace(&mut current, parent);
                current.append(inner);
            }
        }
        Ok(current.finish())
    }

    /// Appends the value of the alias at this byte, if one is there and is defined.
    fn append_alias(&mut self, at: usize, current: &mut OpenText) -> Parsed<bool> {
        let Some(name) = self.alias_at(at) else { return Ok(false) };
        let Some(value) = self.resolve_alias(Span::at(at), name)? else { return Ok(false) };
        if let Some(shared) = DialectText::of(&value).filter(|it| it.is_shared()) {
            self.allocate(Span::at(at), PLACEHOLDER.len_utf8() + size_of_val(shared))?;
            current.text.push(PLACEHOLDER);
            current.nested.push(shared.clone());
            return Ok(true);
        }
        let (text, nested) = Writer::with_placeholders(|writer| writer.attribute(&value));
        self.allocate(Span::at(at), text.len() + size_of_val(&nested[..]))?;
        current.text.push_str(&text);
        current.nested.extend(nested);
        Ok(true)
    }
}

/// Whether a name can stand for a dialect's type or attribute that has no body.
fn is_dialect_name(name: &str) -> bool {
    name.contains('.') && !name.ends_with('-') && name.bytes().next().is_some_and(starts_identifier)
}

/// Whether a byte of a body can begin a bracket, a string, an arrow, or a nested type or attribute.
#[inline]
fn is_significant(byte: u8) -> bool {
    is_byte!(
        byte,
        b'<' | b'>' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'-' | b'#' | b'!' | 0
    )
}
