//! `--verify-diagnostics`: messages checked against comments such as
//! `// expected-error @below {{text}}`.

use std::ops::Range;
use std::sync::LazyLock;

use ematch_runtime::ir::{Diagnostic, Error, Severity, Source, Span};
use regex_lite::Regex;

/// Whether a message that no comment expects is a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    All,
    OnlyExpected,
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(error|warning|remark|note)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Expectation<'a> {
    /// `error`, `warning`, `remark` or `note`.
    kind: &'a str,
    /// The bytes of the line that the message points at, unless it points nowhere in the file.
    line: Option<Range<usize>>,
    text: &'a str,
    pattern: Regex,
    comment: Span,
    is_met: bool,
}

/// The messages that one part of a file expects.
pub(super) struct Expectations<'a> {
    source: &'a Source,
    expected: Vec<Expectation<'a>>,
}

impl<'a> Expectations<'a> {
    pub(super) fn read(source: &'a Source, part: Range<usize>) -> Result<Self, Error> {
        let mut lines = Vec::new();
        let mut start = part.start;
        for line in source.text()[part].split('\n') {
            lines.push((start..start + line.len() + 1, COMMENT.captures(line)));
            start += line.len() + 1;
        }
        let is_code = |&index: &usize| lines[index].1.is_none();
        let mut expected = Vec::new();
        for (index, (line, comment)) in lines.iter().enumerate() {
            let Some(found) = comment else { continue };
            let group = |number| found.get(number).map_or("", |it| it.as_str());
            let comment = Span::at(line.start + found.get(0).map_or(0, |it| it.start()));
            let target = match group(3) {
                "" => Some(index),
                "above" => (0..index).rfind(is_code),
                "below" => (index..lines.len()).find(is_code),
                offset => offset.parse().ok().and_then(|offset| index.checked_add_signed(offset)),
            };
            let pattern = pattern(group(4), !group(2).is_empty())
                .map_err(|fault| source.error(Diagnostic::error(comment, fault)))?;
            // No message points at a line that is not there.
            let line = target.and_then(|index| lines.get(index)).map_or(0..0, |it| it.0.clone());
            let line = (group(3) != "unknown").then_some(line);
            let (kind, text) = (group(1), group(4));
            expected.push(Expectation { kind, line, text, pattern, comment, is_met: false });
        }
        Ok(Self { source, expected })
    }

    /// The errors to show for these messages: none if they are as expected.
    ///
    /// A note, and a warning or remark about no place, may be expected but need not be.
    pub(super) fn check(mut self, messages: &[Error], strictness: Strictness) -> Vec<Error> {
        let mut faults = Vec::new();
        for message in messages {
            let Diagnostic { severity, span, message: text, notes } = message.diagnostic();
            let is_here = message.file().is_some_and(|file| file.name() == self.source.name());
            let offset = |span: &Span| span.offset().filter(|_| is_here);
            let kind = kind(*severity);
            let must_be_expected = *severity == Severity::Error || offset(span).is_some();
            if !self.meet(kind, offset(span), text)
                && must_be_expected
                && strictness == Strictness::All
            {
                let file = message.file().unwrap_or(self.source);
                faults.push(
                    file.error(Diagnostic::error(*span, format!("unexpected {kind}: {text}"))),
                );
            }
            for (span, note) in notes {
                self.meet("note", offset(span), note);
            }
        }
        for Expectation { kind, text, comment, .. } in self.expected.iter().filter(|it| !it.is_met)
        {
            let message = format!("expected {kind} \"{text}\" was not produced");
            faults.push(self.source.error(Diagnostic::error(*comment, message)));
        }
        faults
    }

    /// Marks the comments that expect a message, and says whether there is one.
    fn meet(&mut self, kind: &str, offset: Option<usize>, text: &str) -> bool {
        let mut is_expected = false;
        for expectation in &mut self.expected {
            let is_in_place = match (&expectation.line, offset) {
                (Some(line), Some(offset)) => line.contains(&offset),
                (line, offset) => line.is_none() && offset.is_none(),
            };
            if is_in_place && expectation.kind == kind && expectation.pattern.is_match(text) {
                (expectation.is_met, is_expected) = (true, true);
            }
        }
        is_expected
    }
}

fn kind(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        _ => "remark",
    }
}

/// Text stands for itself, but for the `{{regex}}` in an `expected-…-re` comment.
fn pattern(mut text: &str, has_regexes: bool) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{").filter(|_| has_regexes) {
        let (regex, rest) =
            rest.split_once("}}").ok_or("found '{{' with no '}}' to end the regex")?;
        pattern += &format!("{}(?:{regex})", regex_lite::escape(literal));
        text = rest;
    }
    Regex::new(&(pattern + &regex_lite::escape(text))).map_err(|it| format!("invalid regex: {it}"))
}
