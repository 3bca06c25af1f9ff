//! Translating an `assemblyFormat`.
//!
//! Descriptions have the same grammar. What differs is how some properties are written, and that a
//! `custom<…>` directive is C++, of which only some of upstream's have a counterpart.

use super::properties::Spelling;
use crate::hash::HashMap;

/// The directives of upstream's dialects that ematch has under the same name, by dialect.
const DIRECTIVES: &[(&str, &str)] = &[
    ("gpu", "AsyncDependencies LaunchDimType LaunchFuncOperands AllReduceOperation"),
    ("ml_program", "SymbolVisibility TypedInitialValue"),
    ("transform", "ForeachMatchSymbols PackedOrDynamicIndexList SequenceOpOperands"),
];

/// The format in a description's terms, or why it has none.
pub(super) fn translate(
    format: &str,
    dialect: &str,
    spellings: &HashMap<&str, Spelling>,
) -> Result<String, String> {
    let (mut out, mut rest) = (String::new(), format.trim());
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let length = match first {
            '`' => rest[1..].find('`').ok_or("a literal is not closed")? + 2,
            _ if rest.starts_with("custom<") => {
                directive_length(rest).ok_or("a directive is not closed")?
            }
            _ if first == '$' || is_word(first) => {
                rest[1..].find(|c| !is_word(c)).map_or(rest.len(), |it| it + 1)
            }
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        if let Some(call) = token.strip_prefix("custom<") {
            out += &directive(call, dialect)?;
        } else if let Some(spelling) = token.strip_prefix('$').and_then(|name| spellings.get(name))
        {
            let anchor = if rest.trim_start().starts_with('^') { "^" } else { "" };
            rest = if anchor.is_empty() { rest } else { &rest.trim_start()[1..] };
            out += &property(token, anchor, spelling, out.trim_end())?;
        } else if !first.is_whitespace() {
            out += token;
        } else if !out.ends_with(' ') {
            out.push(' ');
        }
    }
    Ok(out)
}

/// `$name` for a property, which follows the text `before`.
fn property(
    token: &str,
    anchor: &str,
    spelling: &Spelling,
    before: &str,
) -> Result<String, String> {
    let is_inside = |word| before.strip_suffix('(').is_some_and(|it| it.trim_end().ends_with(word));
    Ok(match spelling {
        _ if is_inside("qualified") || is_inside("type") => token.into(),
        Spelling::Plain => format!("{token}{anchor}"),
        Spelling::Styled(style) => format!("{style}({token}){anchor}"),
        Spelling::Spaced
            if ["``", "`(`", "`<`", "`[`", "`{`"].iter().any(|it| before.ends_with(it)) =>
        {
            format!("` ` `` {token}{anchor}")
        }
        Spelling::Spaced => format!("` ` {token}{anchor}"),
        Spelling::Named(mnemonic) => format!("`{mnemonic}` `<` keyword({token}){anchor} `>`"),
        Spelling::Unknown => return Err(format!("the syntax of {token} is written in C++")),
    })
}

/// The length of `custom<Name>(…)`.
fn directive_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, c) in text.char_indices() {
        match c {
            '(' => depth += 1,
            ')' if depth <= 1 => return Some(index + 1),
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Translates what follows `custom<`.
fn directive(call: &str, dialect: &str) -> Result<String, String> {
    let call: String = call.split_whitespace().collect();
    let (name, arguments) = call.split_once(">(").ok_or("a directive has no arguments")?;
    let mut arguments: Vec<&str> =
        arguments.strip_suffix(')').unwrap_or(arguments).split(',').collect();
    let is_shared =
        |&(owner, names): &(&str, &str)| owner == dialect && names.split(' ').any(|it| it == name);
    let name = match (name, &arguments[..]) {
        ("DynamicIndexList", [_, _]) => name,
        ("DynamicIndexList", [_, _, scalable]) if scalable.starts_with('$') => "ScalableIndexList",
        ("DynamicIndexList", [_, _, "\"{}\"", delimiter]) if delimiter.ends_with("::Paren\"") => {
            arguments.truncate(2);
            "ParenthesizedIndexList"
        }
        ("SemiFunctionType", [input, result, "\"false\""]) => {
            let group = |ty: &str| ty.trim_start_matches("type(").trim_end_matches(')').to_owned();
            return Ok(format!("functional-type({}, {})", group(input), group(result)));
        }
        _ if DIRECTIVES.iter().any(is_shared) => name,
        _ => return Err(format!("custom<{name}> is written in C++")),
    };
    Ok(format!("custom<{name}>({})", arguments.join(", ")))
}
