//! Rule sets. Compiled and loaded sets implement one trait, so they mix.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use super::aliases::{aliases, rename_calls};
use super::{AnyAnalysis, Matcher, Native, NativeKind, OpSignature};
use crate::ir::{Diagnostic, Dialects, Error, Name, Source, Span};
use crate::pattern::pipeline::{self, Target};
use crate::pattern::{rewriter_names, write};

/// A set of rewrite rules: one that `patterns!` compiled, or loaded [`Patterns`](super::Patterns).
///
/// Tuples of up to eight sets are sets too, as are arrays, slices, vectors and options of sets, and
/// a reference, `Box` or `Arc` of one. Only ematch and its macro implement this trait.
///
/// ```
/// # use ematch_runtime::rules::{Patterns, Rules};
/// let erase = |name: &str| {
///     Patterns::parse(&format!(
///         r#"pdl.pattern @{name} : benefit(1) {{
///           %op = operation "debug.{name}"
///           rewrite %op {{ erase %op }}
///         }}"#
///     ))
/// };
/// let rules = (erase("marker")?, vec![erase("probe")?, erase("trace")?]);
/// assert_eq!(rules.rule_names(), ["marker", "probe", "trace"]);
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
pub trait Rules: Sync {
    /// Appends the parts of the set.
    #[doc(hidden)]
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>);

    #[doc(hidden)]
    fn parts(&self) -> Parts<'_> {
        let mut parts = Vec::new();
        self.collect_parts(&mut parts);
        parts
    }

    /// The name of each rule, in order.
    fn rule_names(&self) -> Vec<String> {
        let parts = self.parts();
        parts.iter().flat_map(|part| part.rules()).map(|rule| rule.name.to_string()).collect()
    }

    /// The built-in dialects and those that the set brings, to read a program with.
    fn dialects(&self) -> Dialects {
        let mut all = Dialects::default();
        self.parts().iter().filter_map(|part| part.dialects()).for_each(|own| all.extend(&own));
        all
    }

    /// The rules as `pdl` text. Their Rust appears as calls of natives, which
    /// [`Natives::of`](super::Natives::of) supplies.
    ///
    /// # Errors
    /// If a part of the set was loaded from `match` or `pdl_interp`.
    fn to_pdl(&self) -> Result<String, Error> {
        let (parts, mut patterns) = (self.parts(), Vec::new());
        let aliases = aliases(&parts);
        for (index, part) in parts.iter().enumerate() {
            let pipeline::Patterns::Pdl(mut own) = part.source()?.into_owned() else {
                return Err(Error::new("a lowered matcher cannot be printed as pdl"));
            };
            own.iter_mut().for_each(|pattern| rename_calls(pattern, index, &aliases));
            patterns.extend(own);
        }
        let names: Vec<Name> = rewriter_names(&patterns).collect();
        patterns.iter_mut().zip(names).for_each(|(pattern, name)| pattern.name = Some(name));
        Ok(write::pdl_text(&patterns))
    }
}

/// The parts of a rule set, in order.
pub type Parts<'a> = Vec<Box<dyn Part + 'a>>;

/// Rules that share one source and one name space of natives.
///
/// Rule `i` is pattern `i` of a `pdl` source, or rewriter `i` of a lowered one.
pub trait Part: Sync {
    /// What reports say about each rule.
    fn rules(&self) -> Vec<RuleInfo>;

    /// The rules as a typed tree.
    fn source(&self) -> Result<Cow<'_, pipeline::Patterns>, Error>;

    /// Ties a diagnostic about the source to its file.
    fn locate(&self, diagnostic: Diagnostic) -> Error {
        Error::new(diagnostic.message)
    }

    /// The dialects that the rules were written against, if they bring their own.
    fn dialects(&self) -> Option<Dialects> {
        None
    }

    /// The ops of the languages that the rules declare.
    fn language(&self) -> &'static [OpSignature] {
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

    /// The plan as generated Rust: a `search::CompiledPlan`, which this layer cannot name.
    fn compiled_plan(&self) -> Option<&'static dyn Any> {
        None
    }

    /// The rules that the compiled plan leaves, as generated Rust. Without it, the source is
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
    /// Names the rule and its place in an error that has no place yet.
    pub fn blame(&self, error: Error) -> Error {
        if error.line_and_column().is_some() {
            return error;
        }
        let Self { name, file, line, column, .. } = self;
        let message = format!("{} (in rule '{name}'", error.message());
        match &self.source {
            Some((source, span)) => source.error(Diagnostic::error(*span, message + ")")),
            None => Error::new(format!("{message} at {file}:{line}:{column})")),
        }
    }
}

macro_rules! pointer_to_rules {
    ($($pointer:ty),*) => {$(
        impl<R: Rules + ?Sized> Rules for $pointer
        where
            Self: Sync,
        {
            fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
                R::collect_parts(self, parts);
            }
        }
    )*};
}

pointer_to_rules!(&R, Box<R>, Arc<R>);

impl<R: Rules> Rules for [R] {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self.iter().for_each(|rules| rules.collect_parts(parts));
    }
}

impl<R: Rules, const N: usize> Rules for [R; N] {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self[..].collect_parts(parts);
    }
}

impl<R: Rules> Rules for Vec<R> {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self[..].collect_parts(parts);
    }
}

impl<R: Rules> Rules for Option<R> {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        self.as_slice().collect_parts(parts);
    }
}

macro_rules! tuple_of_rules {
    () => {
        impl Rules for () {
            fn collect_parts<'a>(&'a self, _: &mut Parts<'a>) {}
        }
    };
    ($first:ident: $First:ident $(, $name:ident: $ty:ident)*) => {
        impl<$First: Rules, $($ty: Rules),*> Rules for ($First, $($ty,)*) {
            fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
                let ($first, $($name,)*) = self;
                $first.collect_parts(parts);
                $($name.collect_parts(parts);)*
            }
        }
        tuple_of_rules!($($name: $ty),*);
    };
}

tuple_of_rules!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);
