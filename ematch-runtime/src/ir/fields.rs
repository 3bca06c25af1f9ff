//! The fields of a dialect's attribute that is written as `#dialect.name<key = value, …>`.

use super::{Attribute, AttributeKind, shapes};

/// Nested attributes can make a text exponentially long. One that is longer than this has no fields.
const MAX_SIZE: u64 = 1 << 16;

/// A field of a dialect's attribute, or an entry of a dictionary. A bare word is given as a string.
pub fn field(attribute: &Attribute, name: &str) -> Option<Attribute> {
    if let AttributeKind::Dictionary(entries) = attribute.kind() {
        return entries.get(name).cloned();
    }
    let (_, fields) = split(attribute)?;
    let (_, text) = fields.into_iter().find(|(key, _)| key == name)?;
    text.parse().ok().or_else(|| is_word(&text).then(|| Attribute::string(&text)))
}

/// The same attribute with one field replaced, or added at the end. Values are written as by
/// [`make_attribute`], and a string that replaces a bare word is one too.
pub fn with_field(attribute: &Attribute, name: &str, value: &Attribute) -> Option<Attribute> {
    if let AttributeKind::Dictionary(entries) = attribute.kind() {
        let mut entries = entries.clone();
        entries.insert(name, value.clone());
        return Some(Attribute::new(AttributeKind::Dictionary(entries)));
    }
    let (head, mut fields) = split(attribute)?;
    match fields.iter_mut().find(|(key, _)| key == name) {
        Some((_, old)) => {
            let word = value.as_str().filter(|new| is_word(old) && is_word(new));
            *old = word.map_or_else(|| spelling(value), String::from);
        }
        None => fields.push((name.into(), spelling(value))),
    }
    join(&head, &fields)
}

/// `#name<key = value, …>`. A list of integers is written as `[1, 2]`, and left out if it is empty. An
/// `i64` is written without its type.
pub fn make_attribute(name: &str, fields: &[(&str, Attribute)]) -> Option<Attribute> {
    let fields: Vec<_> =
        fields.iter().map(|(key, value)| ((*key).into(), spelling(value))).collect();
    join(name, &fields)
}

fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '.'))
}

fn spelling(value: &Attribute) -> String {
    let is_list = matches!(value.kind(), AttributeKind::DenseArray(..) | AttributeKind::Array(_));
    match (shapes::list(value).filter(|_| is_list), value.as_i64()) {
        (Some(items), _) => format!("{items:?}"),
        (_, Some(number)) if *value == Attribute::from(number) => number.to_string(),
        _ => value.to_string(),
    }
}

fn join(head: &str, fields: &[(String, String)]) -> Option<Attribute> {
    (is_word(head) && fields.iter().all(|(key, _)| is_word(key))).then_some(())?;
    let written = fields.iter().filter(|(_, value)| value != "[]");
    let written: Vec<_> = written.map(|(key, value)| format!("{key} = {value}")).collect();
    format!("#{head}<{}>", written.join(", ")).parse().ok()
}

/// The name of an attribute, and the key and the text of each field.
pub(super) fn split(attribute: &Attribute) -> Option<(String, Vec<(String, String)>)> {
    let AttributeKind::Dialect(text, None) = attribute.kind() else { return None };
    let text = (text.size() <= MAX_SIZE).then(|| attribute.to_string())?;
    let (head, inner) = text.strip_prefix('#')?.strip_suffix('>')?.split_once('<')?;
    let entries = top_level_items(inner).into_iter().filter(|item| !item.trim().is_empty());
    let fields = entries.map(|item| {
        let (key, value) = item.split_once('=').filter(|(key, _)| is_word(key.trim()))?;
        Some((key.trim().into(), value.trim().into()))
    });
    Some((head.into(), fields.collect::<Option<_>>()?))
}

/// Cuts a text at the commas that stand in no brackets and no string.
fn top_level_items(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth, mut in_string) = (Vec::new(), 0, 0_usize, false);
    let mut bytes = text.bytes().enumerate().peekable();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => _ = bytes.next(),
            _ if in_string => {}
            b'-' => _ = bytes.next_if(|&(_, next)| next == b'>'),
            b'<' | b'[' | b'(' | b'{' => depth += 1,
            b'>' | b']' | b')' | b'}' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => {
                items.push(&text[std::mem::replace(&mut start, index + 1)..index])
            }
            _ => {}
        }
    }
    items.push(&text[start..]);
    items
}
