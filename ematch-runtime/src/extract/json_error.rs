//! Errors in JSON files, in the form of all others.

use crate::error::{Diagnostic, Error, Source, Span};

pub(crate) fn json_error(source: &Source, error: &serde_json::Error) -> Error {
    let text = source.text();
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let offset = (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(what, _place)| what);
    let kind = if error.is_data() { "" } else { "invalid JSON: " };
    source.syntax_error(Diagnostic::error(Span::at(offset), format!("{kind}{message}")))
}

/// An error at the first place where an object has this key. Parsed JSON keeps no places.
pub(crate) fn error_at_key(source: &Source, key: &str, message: String) -> Error {
    let (text, quoted) = (source.text(), serde_json::Value::from(key).to_string());
    let mut places = text.match_indices(&quoted).map(|(offset, _)| offset);
    let place = places.find(|offset| text[offset + quoted.len()..].trim_start().starts_with(':'));
    source.syntax_error(Diagnostic::error(Span::at(place.unwrap_or(0)), message))
}
