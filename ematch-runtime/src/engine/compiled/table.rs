//! The facts about a compiled rule set, and the [`Part`] that serves them.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::search::{HostSearch, MatcherConstants};
use crate::engine::Searchable;
use crate::engine::search::{Roots, Search};
use crate::ir::{Attribute, Dialects, Error, Module, Name, Source, Type};
use crate::pattern::pipeline::{Patterns, Target};
use crate::pattern::plan::{Sort, Tables};
use crate::pattern::{RewriterId, read};
use crate::rules::{
    AnyAnalysis, Context, Dependence, Host, Item, Items, Matcher, Native, NativeKind, Op,
    OpSignature, Part, RuleInfo,
};

/// A struct that `patterns!` declared.
#[doc(hidden)]
pub trait Compiled: Sync {
    /// The facts about its rules.
    fn table(&self) -> &'static Table;

    /// Finds and applies the matches of the planned rules of a round at some roots.
    fn search<'a>(&self, search: &mut Search<'a>, round: usize, roots: Roots<'a, '_>);

    /// Runs the native with this place in [`Table::natives`].
    fn call(
        &self,
        native: usize,
        cx: &mut Context<'_>,
        arguments: &[Item],
        results: &mut Items,
    ) -> Result<bool, Error>;
}

/// All that the macro knew of a rule set.
pub struct Table {
    /// The rules, in order.
    pub rules: &'static [RuleEntry],
    /// The rules as `pdl`: the patterns of these files, one after another.
    pub sources: &'static [File],
    /// The descriptions that the set brings, those of its languages among them.
    pub dialects: &'static [File],
    /// The ops of its languages.
    pub language: &'static [OpSignature],
    /// The natives that its patterns call.
    pub natives: &'static [NativeEntry],
    /// The analyses that run with it.
    pub analyses: &'static [fn() -> AnyAnalysis],
    /// The tables of its plan.
    pub plan: &'static Tables,
    /// Builds the constants of that plan.
    pub constants: fn() -> Vec<(Sort, Attribute)>,
    /// What the plan leaves, as Rust over a [`Host`].
    pub matcher: &'static GeneratedMatcher,
    /// What is worked out from the rest when first needed.
    pub cache: Cache,
}

/// A rule's name, benefit, file, line and column.
pub struct RuleEntry(pub &'static str, pub u16, pub &'static str, pub u32, pub u32);

/// A file's name and text.
pub struct File(pub &'static str, pub &'static str);

/// A native's name space and name, what it depends on, and whether it is built in.
pub struct NativeEntry(pub NativeKind, pub &'static str, pub Dependence, pub bool);

/// The matcher and the rewriters of a set, for an e-graph.
pub struct GeneratedMatcher {
    /// The names of the ops and attributes that it creates, by number.
    pub names: &'static [&'static str],
    /// Builds the types that it mentions, by number.
    pub types: fn() -> Vec<Type>,
    /// Builds the attributes that it mentions, by number.
    pub attributes: fn() -> Vec<Attribute>,
    /// Finds the matches at a root.
    pub search: fn(&mut HostSearch<'_>, &Option<Op>) -> Result<(), Error>,
    /// Runs the rewriter of a rule.
    pub rewrite: fn(&mut HostSearch<'_>, u32, &[Item]) -> Result<bool, Error>,
}

/// What is built from a [`Table`] once.
#[derive(Default)]
pub struct Cache {
    constants: OnceLock<MatcherConstants>,
    dialects: OnceLock<Dialects>,
    patterns: OnceLock<Result<Patterns, Error>>,
}

impl Cache {
    /// Nothing parsed yet.
    pub const fn new() -> Self {
        Self { constants: OnceLock::new(), dialects: OnceLock::new(), patterns: OnceLock::new() }
    }
}

impl Table {
    pub(super) fn constants(&self) -> &MatcherConstants {
        self.cache.constants.get_or_init(|| MatcherConstants::new(self.matcher))
    }

    fn rule(&self, index: usize) -> RuleInfo {
        let RuleEntry(name, benefit, file, line, column) = self.rules[index];
        RuleInfo { name: name.into(), benefit, file: file.into(), line, column, source: None }
    }

    fn dialects(&self) -> &Dialects {
        self.cache.dialects.get_or_init(|| {
            let mut dialects = Dialects::default();
            for &File(name, text) in self.dialects {
                dialects.load(Source::new(name, text)).expect("the macro loaded this description");
            }
            dialects
        })
    }

    fn read_patterns(&self) -> Result<Patterns, Error> {
        let mut all = Vec::with_capacity(self.rules.len());
        for &File(name, text) in self.sources {
            let source = Source::new(name, text);
            let module = Module::parse_unverified(source.clone(), 0..text.len(), self.dialects())?;
            match read::patterns(&module, module.root()).map_err(|fault| source.error(fault))? {
                Patterns::Pdl(patterns) => all.extend(patterns),
                _ => unreachable!("the macro accepts only `pdl`"),
            }
        }
        Ok(Patterns::Pdl(all))
    }
}

/// The part that holds a set's own rules.
pub fn part<'a>(set: &'a dyn Compiled) -> Box<dyn Searchable + 'a> {
    Box::new(CompiledPart { set, table: set.table() })
}

#[derive(Clone, Copy)]
struct CompiledPart<'a> {
    set: &'a dyn Compiled,
    table: &'static Table,
}

impl Part for CompiledPart<'_> {
    fn rules(&self) -> Vec<RuleInfo> {
        (0..self.table.rules.len()).map(|index| self.table.rule(index)).collect()
    }

    fn source(&self) -> Result<Cow<'_, Patterns>, Error> {
        let patterns = self.table.cache.patterns.get_or_init(|| self.table.read_patterns());
        patterns.as_ref().map(Cow::Borrowed).map_err(Error::clone)
    }

    fn dialects(&self) -> Option<Dialects> {
        (!self.table.dialects.is_empty()).then(|| self.table.dialects().clone())
    }

    fn languages(&self) -> &[&'static [OpSignature]] {
        std::slice::from_ref(&self.table.language)
    }

    fn native(&self, kind: NativeKind, name: &str) -> Option<Native<'_>> {
        let mut natives = self.table.natives.iter();
        let number = natives.position(|entry| entry.0 == kind && entry.1 == name)?;
        let set = self.set;
        let native =
            Native::untyped(move |cx, arguments, results| set.call(number, cx, arguments, results));
        Some(native.depending_on(self.table.natives[number].2))
    }

    fn native_names(&self, kind: NativeKind) -> Vec<Name> {
        let of_kind = self.table.natives.iter().filter(|entry| entry.0 == kind && !entry.3);
        of_kind.map(|entry| entry.1.into()).collect()
    }

    fn analyses(&self) -> Vec<AnyAnalysis> {
        self.table.analyses.iter().map(|analysis| analysis()).collect()
    }

    fn compiled(&self, target: Target) -> Option<Box<dyn Matcher + '_>> {
        (target == Target::EGraph).then(|| Box::new(*self) as _)
    }
}

impl Searchable for CompiledPart<'_> {
    fn generated(&self) -> Option<&dyn Compiled> {
        Some(self.set)
    }
}

impl Matcher for CompiledPart<'_> {
    fn search(&mut self, host: &mut dyn Host, root: Op) -> Result<(), Error> {
        (self.table.matcher.search)(&mut HostSearch::new(host, self.set, Some(root)), &Some(root))
    }

    fn rewrite(
        &mut self,
        host: &mut dyn Host,
        rule: RewriterId,
        inputs: &[Item],
    ) -> Result<bool, Error> {
        HostSearch::new(host, self.set, None).rewrite(rule, inputs)
    }
}
