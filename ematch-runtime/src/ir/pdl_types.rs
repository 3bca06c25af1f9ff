//! The handle types of `pdl` and `match`, as far as their text and their verifier need them.

use super::{Type, TypeKind};

const HANDLES: [&str; 4] = ["attribute", "operation", "type", "value"];

fn text(ty: &Type) -> Option<&str> {
    match ty.kind() {
        TypeKind::Dialect(text) => Some(text),
        _ => None,
    }
}

/// What a handle points at, and whether it is a range: `("value", true)` for `!pdl.range<value>`.
fn parse(text: &str) -> Option<(&str, bool)> {
    let name = text.strip_prefix("pdl.")?;
    let element = name.strip_prefix("range<").and_then(|rest| rest.strip_suffix('>'));
    let handle = element.unwrap_or(name);
    HANDLES.contains(&handle).then_some((handle, element.is_some()))
}

/// What a handle, or each handle of a range, points at: `value` for `!pdl.range<value>`.
pub(super) fn handle(ty: &Type) -> Option<&str> {
    Some(parse(text(ty)?)?.0)
}

pub(super) fn single(handle: &str) -> Type {
    Type::dialect(&format!("pdl.{handle}"))
}

pub(super) fn range(handle: &str) -> Type {
    Type::dialect(&format!("pdl.range<{handle}>"))
}

pub(super) fn range_of(element: &Type) -> Option<Type> {
    let (handle, is_range) = parse(text(element)?)?;
    (!is_range).then(|| range(handle))
}

pub(super) fn element_of(range: &Type) -> Option<Type> {
    let (handle, is_range) = parse(text(range)?)?;
    is_range.then(|| single(handle))
}

/// A value for a type, and a range of values for a range of types.
pub(super) fn values_typed_by(ty: &Type) -> Option<Type> {
    let (_, is_range) = parse(text(ty)?)?;
    Some(if is_range { range("value") } else { single("value") })
}

pub(super) fn optional_of(ty: &Type) -> Option<Type> {
    Some(Type::dialect(&format!("match.optional<!{}>", text(ty)?)))
}

/// What is wrong with a type, if it is a malformed one of `pdl` or `match`.
pub(super) fn fault(ty: &Type) -> Option<String> {
    if let TypeKind::Function(inputs, results) = ty.kind() {
        return inputs.iter().chain(results).find_map(fault);
    }
    let text = text(ty)?;
    if let Some(inner) = text.strip_prefix("match.optional<") {
        let handle = inner.strip_prefix('!').and_then(|inner| parse(inner.strip_suffix('>')?));
        let message = "expected inner type of match.optional to be a PDL type";
        return handle.is_none().then(|| message.into());
    }
    (text.starts_with("pdl.") && parse(text).is_none()).then(|| {
        format!(
            "invalid 'pdl' type '{ty}': expected one of {}, or a range of one",
            HANDLES.join(", ")
        )
    })
}
