//! The rules of one source: one use of the macro, or one loaded file.

use std::borrow::Cow;

use super::{AnyAnalysis, Matcher, Native, NativeKind, OpSignature};
use crate::ir::{Diagnostic, Dialects, Error, ErrorKind, Name, Source, Span};
use crate::pattern::pipeline::{self, Target};

/// Rules that share one source and one name space of natives.
///
/// Rule `i` is pattern `i` of a `pdl` source, or rewriter `i` of a lowered one.
pub trait Part: Send + Sync {
    /// What reports say about each rule.
    fn rules(&self) -> Vec<RuleInfo>;

    /// The rules as a typed tree.
    fn source(&self) -> Result<Cow<'_, pipeline::Patterns>, Error>;

    /// Ties a diagnostic about the source to its file.
    fn locate(&self, diagnostic: Diagnostic) -> Error {
        Error::new(diagnostic.message).with_kind(ErrorKind::Rule)
    }

    /// The dialects that the rules were written against, if they bring their own.
    fn dialects(&self) -> Option<Dialects> {
        None
    }

    /// The ops of each language that the rules are written in.
    fn languages(&self) -> &[&'static [OpSignature]] {
        &[]
    }

    /// The native that the source calls by this name.
    fn native(&self, _kind: NativeKind, _name: &str) -> Option<Native<'_>> {
        None
    }

    /// The names that [`Part::native`] knows. Those of built-in natives may be left out.
    fn native_names(&self, _kind: NativeKind) -> Vec<Name> {
        Vec::new()
    }

    /// The analyses that run with the rules.
    fn analyses(&self) -> Vec<AnyAnalysis> {
        Vec::new()
    }

    /// The general matcher and the rewriters that its plan leaves, as generated Rust. Without it, the source is
    /// compiled to bytecode.
    fn compiled(&self, _target: Target) -> Option<Box<dyn Matcher + '_>> {
        None
    }
}

/// A rule's name, benefit and place.
#[derive(Clone, Debug)]
pub struct RuleInfo {
    /// Its name.
    pub name: Name,
    /// How much it is preferred.
    pub benefit: u16,
    /// The file that it was written in.
    pub file: Name,
    /// Its line, counted from 1.
    pub line: u32,
    /// Its column, counted from 1.
    pub column: u32,
    /// Its text, if it was loaded from one.
    pub source: Option<(Source, Span)>,
}

impl RuleInfo {
    /// The warning for a match that is dropped since it would create an ill-formed op.
    pub fn refusal(&self, op: &str, fault: &str) -> String {
        let Self { name, file, line, column, .. } = self;
        let fault = fault.strip_prefix(&format!("'{op}' op ")).unwrap_or(fault);
        format!(
            "rule '{name}' at {file}:{line}:{column} is not applied where it would create an \
             invalid '{op}': {fault}"
        )
    }

    /// Names the rule and its place in an error that has no place yet.
    pub fn blame(&self, error: Error) -> Error {
        let error = error.with_kind(ErrorKind::Rule);
        if error.line_and_column().is_some() {
            return error;
        }
        let Self { name, file, line, column, .. } = self;
        let message = format!("{} (in rule '{name}'", error.message());
        error.restated(match &self.source {
            Some((source, span)) => source.error(Diagnostic::error(*span, message + ")")),
            None => Error::new(format!("{message} at {file}:{line}:{column})")),
        })
    }
}
