//! The text of `--pass-pipeline`: `builtin.module(first,second{name=value})`.

use std::path::PathBuf;

use ematch_runtime::ir::{Error, ErrorKind};
use ematch_runtime::suggest::did_you_mean;

use super::{OptionValue, Options, Pass};

/// A pass and the options to run it with.
pub(super) struct Step {
    pub pass: Pass,
    pub options: Options,
}

impl Step {
    pub(super) fn new(pass: &Pass, options: &str) -> Result<Self, Error> {
        Ok(Self { pass: pass.clone(), options: pass.parse_options(options)? })
    }
}

/// The files that the passes' options of one type name.
pub(super) fn option_paths<T: OptionValue>(steps: &[Step]) -> Vec<PathBuf> {
    steps.iter().flat_map(|step| step.options.paths::<T>(step.pass.declared_options())).collect()
}

pub(super) fn parse(text: &str, passes: &[Pass]) -> Result<Vec<Step>, Error> {
    let steps = inside_anchor(text.trim()).and_then(|list| parse_list(list, passes));
    steps.map_err(|error| match error.kind() {
        ErrorKind::Syntax => fault(format!("--pass-pipeline: {}", error.message())),
        _ => error,
    })
}

/// Reads a pipeline that is no flag's value, and need not stand in `builtin.module(…)`.
pub(super) fn parse_with_any_anchor(text: &str, passes: &[Pass]) -> Result<Vec<Step>, Error> {
    parse_list(inside_anchor(text.trim()).unwrap_or(text), passes)
}

fn parse_list(text: &str, passes: &[Pass]) -> Result<Vec<Step>, Error> {
    let mut steps = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find([',', '{', '(', ')']).unwrap_or(rest.len()));
        let name = name.trim();
        if after.starts_with('(') {
            return Err(fault(format!(
                "'{name}(...)' is nested, but every pass runs on the outermost module and \
                 reaches what it holds"
            )));
        }
        let (options, after) = split_options(after)?;
        steps.push(Step::new(find(name, passes)?, options)?);
        rest = match after.trim_start().strip_prefix(',') {
            Some(rest) => rest.trim_start(),
            None if after.trim().is_empty() => "",
            None => return Err(fault(format!("expected ',' before '{}'", after.trim()))),
        };
    }
    Ok(steps)
}

fn inside_anchor(text: &str) -> Result<&str, Error> {
    if text.is_empty() {
        return Ok("");
    }
    let after_anchor = text.strip_prefix("builtin.module").or(text.strip_prefix("any"));
    after_anchor
        .and_then(|rest| rest.trim_start().strip_prefix('(')?.strip_suffix(')'))
        .ok_or_else(|| fault("expected the passes inside 'builtin.module(...)'"))
}

/// Splits off `{…}`, if the text starts with it. Braces nest, but not in quotes.
fn split_options(text: &str) -> Result<(&str, &str), Error> {
    if !text.starts_with('{') {
        return Ok(("", text));
    }
    let (mut depth, mut quote) = (0, None);
    for (index, c) in text.char_indices() {
        match c {
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(c),
            '{' => depth += 1,
            '}' if depth == 1 => return Ok((&text[1..index], &text[index + 1..])),
            '}' => depth -= 1,
            _ => {}
        }
    }
    Err(fault(format!("missing the closing '}}' in '{text}'")))
}

fn find<'a>(name: &str, passes: &'a [Pass]) -> Result<&'a Pass, Error> {
    passes.iter().find(|pass| pass.name() == name).ok_or_else(|| {
        let hint = match did_you_mean(name, passes.iter().map(|pass| pass.name())) {
            Some(close) => format!("did you mean '{close}'?"),
            None => "the manual lists them under 'Passes'".into(),
        };
        fault(format!("'{name}' does not refer to a registered pass; {hint}"))
    })
}

fn fault(message: impl Into<String>) -> Error {
    Error::new(message).with_kind(ErrorKind::Syntax)
}
