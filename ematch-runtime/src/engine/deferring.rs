//! A rule set whose matches are all found before any is applied.

use std::borrow::Cow;

use super::{Parts, Rules, Searchable};
use crate::ir::{Diagnostic, Dialects, Error, Name};
use crate::pattern::pipeline::Patterns;
use crate::rules::{AnyAnalysis, Native, NativeKind, OpSignature, Part, RuleInfo};

/// Wraps a set, or one of its parts. Generated code applies each match as it finds it, so a wrapped
/// part hides any that it has, and is compiled again from its source.
pub(crate) struct Deferring<T>(pub(crate) T);

impl<R: Rules> Rules for Deferring<R> {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        parts.extend(self.0.parts().into_iter().map(|part| Box::new(Deferring(part)) as _));
    }
}

impl Searchable for Deferring<Box<dyn Searchable + '_>> {
    fn defers(&self) -> bool {
        true
    }
}

impl Part for Deferring<Box<dyn Searchable + '_>> {
    fn rules(&self) -> Vec<RuleInfo> {
        self.0.rules()
    }

    fn source(&self) -> Result<Cow<'_, Patterns>, Error> {
        self.0.source()
    }

    fn locate(&self, diagnostic: Diagnostic) -> Error {
        self.0.locate(diagnostic)
    }

    fn dialects(&self) -> Option<Dialects> {
        self.0.dialects()
    }

    fn languages(&self) -> &[&'static [OpSignature]] {
        self.0.languages()
    }

    fn native(&self, kind: NativeKind, name: &str) -> Option<Native<'_>> {
        self.0.native(kind, name)
    }

    fn native_names(&self, kind: NativeKind) -> Vec<Name> {
        self.0.native_names(kind)
    }

    fn analyses(&self) -> Vec<AnyAnalysis> {
        self.0.analyses()
    }
}
