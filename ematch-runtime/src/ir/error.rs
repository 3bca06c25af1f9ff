//! Source text, places in it, and errors that point there.
//!
//! A stage reports a [`Diagnostic`], which knows only an offset. Whoever holds the [`Source`]
//! turns it into an [`Error`], which knows the file, line and column.

use std::fmt;
use std::sync::Arc;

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
pub struct Source(Arc<(String, String)>);

impl Source {
    /// A file with this name and text.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Arc::new((name.into(), text.into())))
    }

    /// The name that errors show.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.0.1
    }

    /// The line and column of a place, both counted from 1.
    pub fn line_and_column(&self, span: Span) -> Option<(usize, usize)> {
        let before = self.text().as_bytes().get(..span.offset()?)?;
        let line = before.iter().filter(|&&byte| byte == b'\n').count();
        let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count();
        Some((line + 1, column + 1))
    }

    /// Ties a diagnostic to this file.
    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        Error(Box::new((diagnostic, Some(self.clone()))))
    }
}

/// Why something failed, and where. Its `Display` shows the file, line, column and source line.
#[derive(Clone)]
pub struct Error(Box<(Diagnostic, Option<Source>)>);

impl Error {
    /// An error that belongs to no place in a file.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new((Diagnostic::error(Span::UNKNOWN, message), None)))
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.0.message
    }

    /// The line and column, both counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.1.as_ref()?.line_and_column(self.0.0.span)
    }

    #[doc(hidden)]
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.0
    }

    #[doc(hidden)]
    pub fn file(&self) -> Option<&Source> {
        self.0.1.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some((line, column))) = (self.file(), self.line_and_column()) {
            write!(f, "{}:{line}:{column}: ", file.name())?;
        }
        write!(f, "error: {}", self.message())
    }
}

/// The same as `Display`, so that `main` can return an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
