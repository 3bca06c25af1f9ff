//! The types of the `llvm` dialect, which are kept as text like those of any dialect.
//!
//! Ops look inside function, array and struct types, so that text is kept in MLIR's own spelling,
//! in which a nested `llvm` type has no prefix.

use super::dialect_text::PLACEHOLDER;
use super::text::Writer;
use super::{Attribute, AttributeKind, DialectText, Type, TypeKind};

pub(super) const PREFIX: &str = "llvm.";
const CONTAINERS: [&str; 3] = ["array", "func", "struct"];
const OTHERS: [&str; 9] =
    ["label", "metadata", "ppc_fp128", "ptr", "target", "token", "vec", "void", "x86_amx"];

/// Whether a text is one of the dialect's types without its prefix. Any other keeps the prefix,
/// or `!llvm.i8` would become `i8`.
fn is_unprefixed(text: &str) -> bool {
    let name = &text[..token_length(text)];
    CONTAINERS.contains(&name) || OTHERS.contains(&name)
}

fn without_prefix(text: &str) -> &str {
    text.strip_prefix("!llvm.").filter(|rest| is_unprefixed(rest)).unwrap_or(text)
}

/// Whether the text of a dialect's type is that of an `llvm` type that holds others.
fn is_container(text: &str) -> bool {
    let rest = text.strip_prefix(PREFIX).unwrap_or_default();
    CONTAINERS.iter().any(|name| rest.strip_prefix(name).is_some_and(|it| it.starts_with('<')))
}

/// If the unfinished text of an `llvm` container ends in the bare name of another, removes that
/// name and gives it with the prefix.
pub(super) fn take_nested_name(text: &mut String) -> Option<String> {
    let name = CONTAINERS.iter().find(|name| text.ends_with(**name) && is_container(text))?;
    let start = text.len() - name.len();
    // No space is needed after the `x` in `array<2xstruct<…>>`.
    let before = text[..start].strip_suffix('x').unwrap_or(&text[..start]);
    (!before.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(is_word)).then_some(())?;
    text.truncate(start);
    Some([PREFIX, name].concat())
}

/// The text of `inner` without its prefix, if MLIR prints it so inside `outer`.
pub(super) fn nested_spelling<'t>(outer: &DialectText, inner: &'t DialectText) -> Option<&'t str> {
    let is_llvm = |text: &DialectText| text.is_type() && is_container(text);
    (is_llvm(outer) && is_llvm(inner)).then(|| &inner[PREFIX.len()..])
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '!')
}

/// The length of the string, word or other character that a text begins with.
fn token_length(text: &str) -> usize {
    let mut escaped = false;
    let mut closes = |c: char| {
        let is_quote = !escaped && c == '"';
        escaped = !escaped && c == '\\';
        is_quote
    };
    match text.chars().next() {
        Some('"') => text[1..].find(&mut closes).map_or(text.len(), |end| end + 2),
        Some('0'..='9') => text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()),
        Some(first) if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
        _ if text.starts_with("->") => 2,
        first => first.map_or(0, char::len_utf8),
    }
}

/// The length of the token that a text begins with, or of all up to its closing bracket.
fn group_length(text: &str) -> usize {
    let (mut length, mut depth) = (0, 0_isize);
    loop {
        let token = &text[length..][..token_length(&text[length..])];
        length += token.len();
        depth += isize::from(matches!(token, "<" | "(" | "[" | "{"));
        depth -= isize::from(matches!(token, ">" | ")" | "]" | "}"));
        if depth <= 0 || token.is_empty() {
            return length;
        }
    }
}

/// The text of a dialect's type in MLIR's spelling, if it is an `llvm` type that holds others.
///
/// A type with unexpected punctuation is left as written, since dropping a space between two
/// punctuation characters could form another token.
pub(super) fn respelled(text: &str) -> Option<String> {
    let mut rest = text.strip_prefix(PREFIX).filter(|_| is_container(text))?;
    let (mut out, mut previous) = (String::from(PREFIX), "");
    while !rest.is_empty() {
        let is_count = previous.starts_with(|c: char| c.is_ascii_digit());
        let length = match rest.as_bytes()[0] {
            b'x' if is_count => 1,
            b'<' if !CONTAINERS.contains(&previous) => group_length(rest),
            _ => token_length(rest),
        };
        let token = without_prefix(&rest[..length]);
        token
            .starts_with(|c| is_word(c) || c == PLACEHOLDER || "<>(),\"".contains(c))
            .then_some(())?;
        let is_spaced = matches!(previous, "," | "x")
            || token == "x"
            || (token == "(" && !matches!(previous, "<" | "("))
            || (previous.ends_with(is_word) && token.starts_with(is_word));
        out.push_str(if is_spaced { " " } else { "" });
        // `vector` is the one built-in type with parameters that these may hold.
        if previous == "vector" && is_plain_vector(token) {
            out.extend(token.split_whitespace());
        } else {
            out.push_str(token);
        }
        (previous, rest) = (token, rest[length..].trim_start());
    }
    Some(out)
}

fn is_plain_vector(parameters: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "<>[] ".contains(c);
    parameters.split("!llvm.ptr").all(|piece| piece.chars().all(is_plain))
}

/// The pieces of a text between separators that no bracket encloses.
fn split(mut text: &str, separator: char) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut end = 0;
        while end < text.len() && !text[end..].starts_with(separator) {
            end += group_length(&text[end..]);
        }
        let piece = (!text.is_empty()).then(|| text[..end].trim());
        text = text.get(end + 1..).unwrap_or_default();
        piece
    })
}

/// What stands between the brackets of `!llvm.name<…>`.
fn body<'t>(ty: &'t Type, name: &str) -> Option<&'t str> {
    let TypeKind::Dialect(text) = ty.kind() else { return None };
    text.strip_prefix("llvm.")?.strip_prefix(name)?.strip_prefix('<')?.strip_suffix('>')
}

/// The items of `(a, b)`.
fn list(text: &str) -> Option<Vec<&str>> {
    Some(split(text.strip_prefix('(')?.strip_suffix(')')?, ',').collect())
}

/// The type that `piece`, a slice of the text of `outer`, spells.
fn read_nested(outer: &Type, piece: &str) -> Option<Type> {
    let TypeKind::Dialect(text) = outer.kind() else { return None };
    if piece.strip_prefix(PLACEHOLDER) == Some("") {
        let before = &text[..piece.as_ptr().addr() - text.as_ptr().addr()];
        let inner = text.nested().get(before.matches(PLACEHOLDER).count())?;
        return inner.is_type().then(|| Type::new(TypeKind::Dialect(inner.clone())));
    } else if piece == "ptr" {
        return Some(Type::dialect("llvm.ptr"));
    }
    let prefix = if is_unprefixed(piece) { "!llvm." } else { "" };
    format!("{prefix}{piece}").parse().ok()
}

/// The `llvm` type whose text, after the prefix, `write` gives.
fn compose(write: impl FnOnce(&mut Writer)) -> Type {
    let (text, nested) = Writer::with_placeholders(|out| {
        out.push(PREFIX);
        write(out);
    });
    let text = respelled(&text).unwrap_or(text);
    Type::new(TypeKind::Dialect(DialectText::new(true, text.into(), nested)))
}

/// `!llvm.struct<(value, i1)>`, which `llvm.cmpxchg` gives.
pub(super) fn with_flag(value: &Type) -> Option<Type> {
    Some(compose(|out| {
        out.push("struct<(");
        out.ty(value);
        out.push(", i1)>");
    }))
}

pub(super) fn is_array(ty: &Type) -> bool {
    body(ty, "array").is_some()
}

/// `!llvm.array<length x i8>`.
pub(super) fn byte_array(length: usize) -> Type {
    Type::dialect(&format!("llvm.array<{length} x i8>"))
}

/// The type that a path of positions leads to in nested arrays and structs.
pub(super) fn field(aggregate: &Type, path: &Attribute) -> Option<Type> {
    let AttributeKind::DenseArray(_, path) = path.kind() else { return None };
    member(aggregate, path.iter().copied())
}

fn member(aggregate: &Type, mut path: impl ExactSizeIterator<Item = i128>) -> Option<Type> {
    (path.len() <= super::limits::MAX_NESTING).then_some(())?;
    path.try_fold(aggregate.clone(), |ty, position| {
        if let Some((length, element)) = body(&ty, "array").and_then(|it| it.split_once(" x ")) {
            return read_nested(&ty, element)
                .filter(|_| length.parse().is_ok_and(|n| (0..n).contains(&position)));
        }
        let fields = list(split(body(&ty, "struct")?, ' ').last()?)?;
        read_nested(&ty, fields.get(usize::try_from(position).ok()?)?)
    })
}

#[doc(hidden)]
impl Type {
    /// The type that a path of positions leads to in nested arrays and structs, if each is in range.
    pub fn member(&self, path: &[i64]) -> Option<Self> {
        member(self, path.iter().map(|&it| it.into()))
    }
}

/// What the function type in an attribute returns. It does not read the inputs.
pub(super) fn results(attribute: &Attribute) -> Option<Vec<Type>> {
    let AttributeKind::Type(ty) = attribute.kind() else { return None };
    match split(body(ty, "func")?, ' ').next()? {
        "void" => Some(Vec::new()),
        result => Some(vec![read_nested(ty, result)?]),
    }
}

/// The parts of `!llvm.func<…>`.
pub(super) struct LlvmFunctionType {
    pub inputs: Vec<Type>,
    /// One type, or none for `void`.
    pub results: Vec<Type>,
    pub is_variadic: bool,
}

impl LlvmFunctionType {
    /// The signature that a type attribute holds, if custom syntax can give that very type.
    pub fn of(attribute: &Attribute) -> Option<Self> {
        let AttributeKind::Type(ty) = attribute.kind() else { return None };
        let [_, inputs] = split(body(ty, "func")?, ' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut inputs = list(inputs)?;
        let is_variadic = inputs.pop_if(|last| *last == "...").is_some();
        let inputs =
            inputs.into_iter().map(|input| read_nested(ty, input)).collect::<Option<_>>()?;
        Some(Self { inputs, results: results(attribute)?, is_variadic })
            .filter(|it| it.to_type() == *ty)
    }

    pub fn to_type(&self) -> Type {
        compose(|out| {
            out.push(if self.results.is_empty() { "func<void" } else { "func<" });
            out.types(&self.results);
            out.push(" (");
            out.types(&self.inputs);
            if self.is_variadic {
                out.push(if self.inputs.is_empty() { "..." } else { ", ..." });
            }
            out.push(")>");
        })
    }
}
