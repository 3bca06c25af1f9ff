//! A rule set that is read at run time.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::{Native, NativeKind, Natives, Part, RuleInfo, spelt};
use crate::ir::{Diagnostic, Dialects, Error, ErrorKind, Module, Name, OpId, Source, Span};
use crate::pattern::{pipeline, read, rewriter_names};

/// Rules read from MLIR text: `pdl` patterns, or a matcher in `match` or `pdl_interp`.
///
/// They may call the built-in natives, and those given to [`Patterns::with_natives`]. A name that
/// is neither is an error when the rules are run. The set is cheap to clone.
///
/// ```
/// # use ematch_runtime::{engine::Rules, rules::Patterns};
/// let rules = Patterns::parse(
///     r#"pdl.pattern @no_markers : benefit(1) {
///       %op = operation "debug.marker"
///       rewrite %op { erase %op }
///     }"#,
/// )?;
/// assert_eq!(rules.rule_names(), ["no_markers"]);
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Patterns {
    tree: Arc<pipeline::Patterns>,
    source: Source,
    dialects: Dialects,
    natives: Natives,
}

impl Patterns {
    /// Reads the patterns at the top level of a text.
    ///
    /// # Errors
    /// If the text is no valid MLIR, and as for [`from_module`](Self::from_module).
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_module(&Module::parse(text)?)
    }

    /// Reads the patterns at the top level of a file.
    ///
    /// # Errors
    /// If the file cannot be read, and as for [`parse`](Self::parse).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path.as_ref(), &Dialects::default())
    }

    /// Reads the patterns at the top level of a module, which may have dialects of its own.
    ///
    /// # Errors
    /// If the module mixes the three forms, has ops but no rules, or has a rule that is ill-formed.
    pub fn from_module(module: &Module) -> Result<Self, Error> {
        Self::from_submodule(module, module.root())
    }

    /// Lets the patterns call these functions too. Each hides an earlier one of its name.
    #[must_use]
    pub fn with_natives(self, natives: Natives) -> Self {
        Self { natives: self.natives.and(natives), ..self }
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.tree.benefits().is_empty()
    }

    pub(crate) fn load_with(path: &Path, dialects: &Dialects) -> Result<Self, Error> {
        let name = path.display();
        let text = std::fs::read_to_string(path).map_err(|cause| {
            Error::new(format!("failed to parse patterns file: {name}: {cause}"))
                .with_kind(ErrorKind::Io)
        })?;
        Self::from_module(&Module::parse_with(Source::new(name.to_string(), text), dialects)?)
    }

    /// Reads the patterns that stand directly in the `builtin.module` op `holder`.
    pub(crate) fn from_submodule(module: &Module, holder: OpId) -> Result<Self, Error> {
        let source = module.source().clone();
        let tree = read::patterns(module, holder)
            .map_err(|fault| source.error(fault).with_kind(ErrorKind::Rule))?;
        let (dialects, natives) = (module.dialects().clone(), Natives::built_in().clone());
        Ok(Self { tree: Arc::new(tree), source, dialects, natives })
    }
}

/// Keeps the methods of [`Part`] off the public type.
pub(crate) struct Loaded<'a>(pub(crate) &'a Patterns);

impl Part for Loaded<'_> {
    fn rules(&self) -> Vec<RuleInfo> {
        let file = Name::from(self.0.source.name());
        let describe = |(name, benefit, span): (Name, u16, Span)| {
            let (line, column) = self.0.source.line_and_column(span).unwrap_or((1, 1));
            let (line, column) = (line as u32, column as u32);
            let source = Some((self.0.source.clone(), span));
            RuleInfo { name, benefit, file: file.clone(), line, column, source }
        };
        headings(&self.0.tree).into_iter().map(describe).collect()
    }

    fn source(&self) -> Result<Cow<'_, pipeline::Patterns>, Error> {
        Ok(Cow::Borrowed(&self.0.tree))
    }

    fn locate(&self, diagnostic: Diagnostic) -> Error {
        self.0.source.error(diagnostic).with_kind(ErrorKind::Rule)
    }

    fn dialects(&self) -> Option<Dialects> {
        Some(self.0.dialects.clone())
    }

    fn native(&self, kind: NativeKind, name: &str) -> Option<Native<'_>> {
        self.0.natives.get(kind, name).cloned().or_else(|| spelt::native(kind, name))
    }

    fn native_names(&self, kind: NativeKind) -> Vec<Name> {
        self.0.natives.names(kind).cloned().collect()
    }
}

/// The name, benefit and place of each rule.
fn headings(tree: &pipeline::Patterns) -> Vec<(Name, u16, Span)> {
    let places: Vec<(Name, Span)> = match tree {
        pipeline::Patterns::Pdl(patterns) => {
            rewriter_names(patterns).zip(patterns.iter().map(|it| it.span)).collect()
        }
        pipeline::Patterns::Match(program) => {
            program.rewriters.iter().map(|it| (it.name.clone(), it.span)).collect()
        }
        pipeline::Patterns::PdlInterp(program) => {
            program.rewriters.iter().map(|it| (it.name.clone(), it.span)).collect()
        }
    };
    let rules = places.into_iter().zip(tree.benefits());
    rules.map(|((name, span), benefit)| (name, benefit.unwrap_or(0), span)).collect()
}
