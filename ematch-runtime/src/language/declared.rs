//! Languages as rule sets that have no rules.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::engine::{Parts, Rules, Searchable};
use crate::ir::{Dialects, Error, Source};
use crate::pattern::pipeline;
use crate::rules::{OpSignature, Part, RuleInfo, SYMBOL_ATOMS, SymbolLang, Term, Vocabulary};

/// A language with no rules. `language!` defines a static of this type under its enum's name.
#[derive(Clone, Copy, Debug)]
pub struct DeclaredLanguage {
    /// Its ops.
    pub ops: &'static [OpSignature],
    /// The dialect that describes them.
    pub dialects: fn() -> Dialects,
}

impl DeclaredLanguage {
    /// Loads a description that the macro wrote and has checked.
    pub fn load(description: &str) -> Dialects {
        let mut dialects = Dialects::default();
        dialects.load(Source::new("language", description)).expect("the macro loaded this text");
        dialects
    }
}

impl Rules for DeclaredLanguage {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        parts.push(Box::new(NoRules(*self)));
    }
}

/// The part of a rule set that only brings a language.
struct NoRules(DeclaredLanguage);

impl Searchable for NoRules {}

impl Part for NoRules {
    fn rules(&self) -> Vec<RuleInfo> {
        Vec::new()
    }

    fn source(&self) -> Result<Cow<'_, pipeline::Patterns>, Error> {
        Ok(Cow::Owned(pipeline::Patterns::Pdl(Vec::new())))
    }

    fn dialects(&self) -> Option<Dialects> {
        Some((self.0.dialects)())
    }

    fn languages(&self) -> &[&'static [OpSignature]] {
        std::slice::from_ref(&self.0.ops)
    }
}

/// The atoms of [`SymbolLang`].
const ATOM_DESCRIPTION: &str = "
version 1
dialect symbol_atom complete
op integer
  properties value: i64
  results result: any
  traits constant
  effects pure
op float
  properties value: f64
  results result: any
  traits constant
  effects pure
op string
  properties value: string
  results result: any
  traits constant
  effects pure
";

impl Rules for SymbolLang {
    fn collect_parts<'a>(&'a self, parts: &mut Parts<'a>) {
        static DIALECTS: LazyLock<Dialects> = LazyLock::new(|| {
            let mut dialects = DeclaredLanguage::load(ATOM_DESCRIPTION);
            dialects.assume_pure("symbol");
            dialects
        });
        let language = DeclaredLanguage { ops: &SYMBOL_ATOMS, dialects: || DIALECTS.clone() };
        parts.push(Box::new(NoRules(language)));
    }
}

/// The languages of the parts of a rule set.
pub(super) fn vocabulary(parts: &Parts<'_>) -> Vocabulary {
    Vocabulary::new(parts.iter().flat_map(|part| part.languages()).copied())
}

impl Term {
    /// Reads an s-expression in the language of a rule set.
    ///
    /// # Errors
    /// If the text is not one term of that language.
    pub fn parse(rules: &dyn Rules, text: &str) -> Result<Self, Error> {
        Self::parse_in(&vocabulary(&rules.parts()), text)
    }
}
