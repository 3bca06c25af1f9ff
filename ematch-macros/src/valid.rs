//! Checks a rule set, and lowers it to patterns and natives. An item with a mistake is left out.

use ematch_runtime::hash::HashSet;
use ematch_runtime::ir::{self, Diagnostic, Source};
use ematch_runtime::pattern::pdl::Pattern;
use ematch_runtime::pattern::write::pdl_text;
use proc_macro2::Span;
use syn::LitStr;

use crate::ast::{Include, Item, Language, Rule, RuleSet};
use crate::errors::{Errors, bail};
use crate::files::{File, error_in};
use crate::language::{self, DeclaredOp};
use crate::lower::{self, Common, Tokens};
use crate::natives::Natives;
use crate::vocabulary::Vocabulary;
use crate::{desugar, include};

/// A rule set as `pdl`, with all that is needed to generate its code.
pub struct Lowered {
    pub vocabulary: Vocabulary,
    /// One pattern for each rule, in order.
    pub patterns: Vec<Pattern>,
    /// Where each pattern came from.
    pub origins: Vec<RuleOrigin>,
    pub natives: Natives,
    /// The text of the patterns, in order.
    pub sources: Vec<File>,
    pub dialects: Vec<File>,
    tokens: Tokens,
}

/// Where a pattern was written, and so what its spans mean.
pub enum RuleOrigin {
    /// In the macro, with this name and these doc comments.
    Macro(Span, Vec<syn::Attribute>),
    Included(LitStr, Source),
}

impl Lowered {
    /// Points a diagnostic about one pattern at its token, or at its place in its file.
    pub fn error(&self, pattern: usize, fault: Diagnostic) -> syn::Error {
        match &self.origins[pattern] {
            RuleOrigin::Macro(name, _) => {
                syn::Error::new(self.tokens.span(fault.span).unwrap_or(*name), fault.message)
            }
            RuleOrigin::Included(path, source) => error_in(path, &source.error(fault)),
        }
    }
}

pub fn lower(set: &RuleSet, errors: &mut Errors) -> Lowered {
    let (mut vocabulary, mut dialects) = (Vocabulary::default(), Vec::new());
    let mut declarations = Errors::default();
    // `constants` may name an op of a dialect or language that is written after it.
    let (constants, others): (Vec<_>, Vec<_>) =
        set.items.iter().partition(|item| matches!(item, Item::Constants(_)));
    for item in others.into_iter().chain(constants) {
        dialects.extend(declarations.check(declare(item, &mut vocabulary)).flatten());
    }
    let name = set.declaration.ident.to_string();
    let (natives, tokens) = Default::default();
    let mut rules = SetLowering {
        shared: Common { set: name, vocabulary: &vocabulary, natives, tokens },
        names: HashSet::default(),
        patterns: Vec::new(),
        origins: Vec::new(),
        sources: Vec::new(),
        written: 0,
    };
    // Without its ops every rule would be another error.
    for item in set.items.iter().filter(|_| declarations.is_empty()) {
        errors.check(match item {
            Item::Rule(rule) => rules.rule(rule),
            Item::Include(include) => rules.include(include),
            _ => Ok(()),
        });
    }
    errors.extend(declarations);
    rules.write_source();
    let SetLowering { shared: Common { natives, tokens, .. }, patterns, origins, sources, .. } =
        rules;
    Lowered { vocabulary, patterns, origins, natives, sources, dialects, tokens }
}

/// Adds what an item says about ops. Gives the description file that it amounts to.
fn declare(item: &Item, vocabulary: &mut Vocabulary) -> syn::Result<Option<File>> {
    match item {
        Item::Dialect(path) => {
            let file = File::read(path)?;
            vocabulary
                .dialects
                .load(file.source.clone())
                .map_err(|error| error_in(path, &error))?;
            Ok(Some(file))
        }
        Item::Language(language) => declare_language(language, vocabulary).map(Some),
        Item::Constants(op) if vocabulary.constants.is_some() => {
            bail!(op.ends.0, "a set has one op for its constants")
        }
        Item::Constants(op) => {
            vocabulary.constants = Some(vocabulary.op(op)?.name);
            Ok(None)
        }
        _ => Ok(None),
    }
}

/// Adds the ops of a language. Gives the description file that they amount to.
pub fn declare_language(language: &Language, vocabulary: &mut Vocabulary) -> syn::Result<File> {
    let name = &language.name;
    if vocabulary.dialects.is_taken(&name.to_string()) {
        bail!(name.span(), "there is a dialect `{name}` already; give the language another name");
    }
    let first = vocabulary.declared.len();
    for written in &language.ops {
        let op = DeclaredOp::new(language, written, &mut vocabulary.custom_types)?;
        if vocabulary.declared.iter().any(|earlier| earlier.short_name == op.short_name) {
            bail!(written.name.span(), "the op `{}` is declared twice", op.short_name);
        }
        if let Some(earlier) = vocabulary.declared.iter().find(|it| it.is_written_like(&op)) {
            let span = written.symbol.as_ref().map_or(written.name.span(), LitStr::span);
            bail!(span, "an s-expression could not tell this op from `{}`", earlier.short_name);
        }
        vocabulary.declared.push(op);
    }
    let text = language::description(language, &vocabulary.declared[first..]);
    let file = File::generated(&format!("{name}.dialect"), text);
    match vocabulary.dialects.load(file.source.clone()) {
        Ok(()) => Ok(file),
        Err(error) => bail!(name.span(), "this language cannot be described: {}", error.message()),
    }
}

/// Checks that each op of a `language!` has a variant of its own.
pub fn check_variants(language: &Language) -> syn::Result<()> {
    let mut variants = HashSet::default();
    for op in &language.ops {
        let variant = language::variant_name(op);
        if variant == op.name || variant == "Self" || !variants.insert(variant.to_string()) {
            bail!(
                op.name.span(),
                "this op cannot have the variant `{variant}`; give it another name, in snake case"
            );
        }
    }
    Ok(())
}

/// The rules so far.
struct SetLowering<'a> {
    shared: Common<'a>,
    names: HashSet<ir::Name>,
    patterns: Vec<Pattern>,
    origins: Vec<RuleOrigin>,
    sources: Vec<File>,
    /// How many of the patterns the sources cover.
    written: usize,
}

impl SetLowering<'_> {
    fn rule(&mut self, rule: &Rule) -> syn::Result<()> {
        let span = rule.name.span();
        if i16::try_from(rule.benefit).is_err() {
            bail!(span, "a benefit is at most {}", i16::MAX);
        }
        if !self.names.insert(desugar::name(rule).into()) {
            bail!(span, "there is a rule named `{}` already", rule.name);
        }
        for plain in desugar::rule(rule)? {
            let pattern = lower::rule(&plain, span, &mut self.shared)?;
            self.patterns.push(Pattern { benefit: rule.benefit, ..pattern });
            self.origins.push(RuleOrigin::Macro(span, rule.docs.clone()));
        }
        Ok(())
    }

    fn include(&mut self, include: &Include) -> syn::Result<()> {
        let file = File::read(&include.path)?;
        let patterns = include::patterns(include, &file, &self.shared.vocabulary.dialects)?;
        include::bind_natives(include, &file, &patterns, &mut self.shared.natives)?;
        self.write_source();
        for pattern in patterns {
            self.origins.push(RuleOrigin::Included(include.path.clone(), file.source.clone()));
            self.patterns.push(pattern);
        }
        self.written = self.patterns.len();
        self.sources.push(file);
        Ok(())
    }

    /// Prints the macro's own patterns since the last included file.
    fn write_source(&mut self) {
        if self.written < self.patterns.len() {
            let text = pdl_text(&self.patterns[self.written..]);
            self.sources.push(File::generated(&format!("{}.mlir", self.shared.set), text));
            self.written = self.patterns.len();
        }
    }
}
