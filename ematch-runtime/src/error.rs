//! Source text, places in it, and errors that point there.
//!
//! A stage reports a [`Diagnostic`], which knows only an offset. Whoever holds the [`Source`]
//! turns it into an [`Error`], which knows the file, line and column.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

/// A place in a [`Source`]. For patterns written in the macro, the number of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span(u32);

impl Span {
    /// No place.
    pub const UNKNOWN: Self = Self(u32::MAX);

    /// The place that starts at this byte.
    pub fn at(offset: usize) -> Self {
        u32::try_from(offset).map_or(Self::UNKNOWN, Self)
    }

    /// The byte at which the place starts.
    pub fn offset(self) -> Option<usize> {
        (self != Self::UNKNOWN).then_some(self.0 as usize)
    }
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// The work goes on, but may not be what was meant.
    Warning,
    /// Information.
    Remark,
}

/// A message about a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// The place.
    pub span: Span,
    /// What is wrong, in lower case and without a full stop.
    pub message: String,
    /// Further places that explain it.
    pub notes: Vec<(Span, String)>,
}

impl Diagnostic {
    /// An error at a place.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), notes: Vec::new() }
    }

    /// A warning at a place.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, span: Span, note: impl Into<String>) -> Self {
        self.notes.push((span, note.into()));
        self
    }
}

/// The text of a file, and its name. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Source(Arc<File>);

#[derive(Debug)]
struct File {
    name: String,
    text: String,
    /// Worked out when a place is first asked for.
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// A file with this name and text.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Arc::new(File { name: name.into(), text: text.into(), line_starts: OnceLock::new() }))
    }

    /// The name that errors show.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The line and column of a place, both counted from 1.
    #[doc(hidden)]
    pub fn line_and_column(&self, span: Span) -> Option<(usize, usize)> {
        let offset = span.offset().filter(|&offset| offset <= self.text().len())?;
        let starts = self.line_starts();
        let offset = offset.max(starts[0]);
        let line = starts.partition_point(|&start| start <= offset);
        Some((line, offset - starts[line - 1] + 1))
    }

    fn line_starts(&self) -> &[usize] {
        self.0.line_starts.get_or_init(|| {
            let after_breaks = self.text().match_indices('\n').map(|(offset, _)| offset + 1);
            let first = if self.text().starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
            [first].into_iter().chain(after_breaks).collect()
        })
    }

    /// The text of a line, counted from 1.
    fn line(&self, line: usize) -> &str {
        self.text()[self.line_starts()[line - 1]..].lines().next().unwrap_or("")
    }

    /// Ties a diagnostic to this file.
    #[doc(hidden)]
    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        Error::at(diagnostic, Some(self.clone()))
    }

    /// Like [`error`](Self::error), for a fault in how the text is written.
    #[doc(hidden)]
    pub fn syntax_error(&self, diagnostic: Diagnostic) -> Error {
        self.error(diagnostic).with_kind(ErrorKind::Syntax)
    }
}

/// Why something failed, and where. Its `Display` shows the file, line, column and source line.
#[derive(Clone)]
pub struct Error(Box<Failure>);

#[derive(Clone)]
struct Failure {
    diagnostic: Diagnostic,
    file: Option<Source>,
    kind: ErrorKind,
    cause: Option<Cause>,
}

/// The user's own error. It is never changed, so a panic cannot leave it half done.
struct Cause(AssertUnwindSafe<Arc<dyn std::error::Error + Send + Sync>>);

impl Clone for Cause {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(Arc::clone(&self.0)))
    }
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read.
    Io,
    /// A text is ill-formed: MLIR, a dialect description, a cost file or an s-expression.
    Syntax,
    /// A module does not verify, a term does not fit its e-graph, or an edit was refused.
    Invalid,
    /// A rule is ill-formed, is asked for by a name that none has, or failed as it ran.
    Rule,
    /// The rules proved two different constants equal.
    Contradiction,
    /// Your own code failed, with an error that [`Error::custom`] was given.
    Custom,
    /// Anything else.
    Other,
}

impl Error {
    /// An error that belongs to no place in a file.
    pub fn new(message: impl Into<String>) -> Self {
        Self::at(Diagnostic::error(Span::UNKNOWN, message), None)
    }

    fn at(diagnostic: Diagnostic, file: Option<Source>) -> Self {
        Self(Box::new(Failure { diagnostic, file, kind: ErrorKind::Other, cause: None }))
    }

    /// Wraps an error of your own, for a guard or a right side to fail with. The error of the run then
    /// names the rule, and still gives yours from [`downcast_ref`](Self::downcast_ref).
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        let cause: Arc<dyn std::error::Error + Send + Sync> = error.into().into();
        let mut error = Self::new(cause.to_string()).with_kind(ErrorKind::Custom);
        error.0.cause = Some(Cause(AssertUnwindSafe(cause)));
        error
    }

    /// The error that [`custom`](Self::custom) wrapped, if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.cause.as_ref()?.0.downcast_ref()
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Sets the kind, unless it has one.
    #[doc(hidden)]
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        if self.0.kind == ErrorKind::Other {
            self.0.kind = kind;
        }
        self
    }

    /// Takes the message and the place of another error, and keeps its own kind and cause.
    #[doc(hidden)]
    #[must_use]
    pub fn restated(mut self, other: Self) -> Self {
        let Failure { diagnostic, file, kind, .. } = *other.0;
        (self.0.diagnostic, self.0.file) = (diagnostic, file);
        self.with_kind(kind)
    }

    /// The same error, with each remedy that it suggests as one of these.
    #[doc(hidden)]
    #[must_use]
    pub fn with_remedies(mut self, remedies: &crate::advice::Remedies) -> Self {
        let Diagnostic { message, notes, .. } = &mut self.0.diagnostic;
        let texts = notes.iter_mut().map(|note| &mut note.1).chain([message]);
        texts.for_each(|text| *text = remedies.restate(text));
        self
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.diagnostic.message
    }

    /// The line and column, both counted from 1. As in MLIR, the column counts bytes.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.file()?.line_and_column(self.0.diagnostic.span)
    }

    #[doc(hidden)]
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    /// The file that [`line_and_column`](Self::line_and_column) is a place in.
    pub fn file(&self) -> Option<&Source> {
        self.0.file.as_ref()
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
        })
    }
}

impl Error {
    /// Writes `file:line:column: message`, and then the source line if `excerpt` is set.
    fn write_message(
        &self,
        f: &mut fmt::Formatter<'_>,
        span: Span,
        message: fmt::Arguments<'_>,
        excerpt: bool,
    ) -> fmt::Result {
        let place = self.file().and_then(|file| Some((file, file.line_and_column(span)?)));
        let Some((file, (line, column))) = place else { return f.write_fmt(message) };
        write!(f, "{}:{line}:{column}: {message}", file.name())?;
        if excerpt { write_excerpt(f, file.line(line), column - 1) } else { Ok(()) }
    }
}

/// Writes a line, or the part of it around a byte, with a caret under that byte.
fn write_excerpt(f: &mut fmt::Formatter<'_>, line: &str, offset: usize) -> fmt::Result {
    /// How many characters are shown on either side of the caret.
    const REACH: usize = 120;
    let boundary = (0..=offset.min(line.len())).rev().find(|&at| line.is_char_boundary(at));
    let (before, after) = line.split_at(boundary.unwrap_or(0));
    let before = match before.char_indices().nth_back(REACH) {
        Some((cut, _)) => format!("...{}", &before[cut..]),
        None => before.to_owned(),
    };
    let after = match after.char_indices().nth(REACH) {
        Some((cut, _)) => format!("{}...", &after[..cut]),
        None => after.to_owned(),
    };
    // Control characters in the input must not reach the terminal.
    let shown = (before.clone() + &after).replace(|c: char| c.is_control() && c != '\t', "?");
    let indent = before.replace(|c| c != '\t', " ");
    write!(f, "\n{shown}\n{indent}^")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnostic { severity, span, message, notes } = self.diagnostic();
        self.write_message(f, *span, format_args!("{severity}: {message}"), true)?;
        for (place, note) in notes {
            writeln!(f)?;
            self.write_message(f, *place, format_args!("note: {note}"), place != span)?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `main` can return an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
