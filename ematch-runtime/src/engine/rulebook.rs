//! Rule sets made ready to saturate with: planned once, and linked for each run.

use std::borrow::Cow;
use std::ops::Range;

use wildmatch::WildMatch;

use super::search::{Frontier, PlanProgram, Search};
use super::{Parts, Rules, Run, Searchable};
use crate::egraph::Entry;
use crate::hash::HashSet;
use crate::ir::{Attribute, Dialects, Effects, Error, ErrorKind, Name};
use crate::pattern::pipeline::{self, Patterns, RightSides};
use crate::pattern::plan::{Plan, ROUNDS, Site, Sort, Tables};
use crate::pattern::{RewriterId, matcher};
use crate::rules::{
    AnyAnalysis, Linked, Native, NativeKind, OpSignature, Part, Purpose, RuleInfo, find_native,
};
use crate::suggest::did_you_mean;

/// The parts of some rule sets, each with its plan.
#[derive(Default)]
pub struct Rulebook<'r> {
    parts: Vec<PlannedPart<'r>>,
    rules: Vec<RuleInfo>,
    frontier: Frontier,
}

pub(crate) struct PlannedPart<'r> {
    part: Box<dyn Searchable + 'r>,
    /// Its rules, among those of all parts.
    pub(crate) rules: Range<usize>,
    pub(crate) tables: Cow<'static, Tables>,
    pub(crate) constants: Vec<(Sort, Attribute)>,
    /// For each round, whether each kind is that of a root, and the bits of those that are.
    pub(crate) root_kinds: [([bool; 256], u64); ROUNDS],
    /// Whether the plan searches for each rule.
    pub(crate) covered: Vec<bool>,
    pub(crate) has_general_rules: bool,
    /// The plan's instructions, unless it is generated Rust.
    program: Option<PlanProgram>,
    /// What the plan leaves of loaded rules. If this is `None`, the part runs as it is.
    rest: Option<matcher::Program>,
    /// Whether that is all of a lowered matcher, so that lowering it again gains nothing.
    is_intact: bool,
    /// Whether its matches are applied only once all of an iteration's have been found.
    pub(crate) defers: bool,
}

impl<'r> Rulebook<'r> {
    /// Plans the rules of a set, and returns their numbers.
    pub fn add(&mut self, rules: &'r dyn Rules) -> Result<Range<usize>, Error> {
        self.add_parts(rules.parts())
    }

    pub(crate) fn add_parts(&mut self, parts: Parts<'r>) -> Result<Range<usize>, Error> {
        let first = self.rules.len();
        for part in parts {
            let start = self.rules.len();
            self.rules.extend(part.rules());
            let planned = PlannedPart::new(part, start..self.rules.len())?;
            self.frontier.add(&planned.tables);
            self.parts.push(planned);
        }
        Ok(first..self.rules.len())
    }

    /// All rules, in order.
    pub fn rules(&self) -> &[RuleInfo] {
        &self.rules
    }

    /// The first rule of each part, and the languages that the part is written in.
    pub(crate) fn rules_by_language(
        &self,
    ) -> impl Iterator<Item = (&RuleInfo, &[&'static [OpSignature]])> {
        let parts = self.parts.iter();
        parts.filter_map(|it| Some((self.rules[it.rules.clone()].first()?, it.part.languages())))
    }

    /// The analyses that the sets ask for.
    pub fn analyses(&self) -> impl Iterator<Item = AnyAnalysis> {
        self.parts.iter().flat_map(|part| part.part.analyses())
    }

    /// The analysis that does the work of a former rule that a glob matches.
    pub(super) fn replacement(&self, glob: &str) -> Option<AnyAnalysis> {
        let pattern = WildMatch::new(glob);
        // The alternatives of a rule, and its reverse, add a suffix to its name.
        let stem = glob.split(|c: char| !c.is_alphanumeric() && c != '_').next();
        let matches = |name| pattern.matches(name) || stem == Some(name);
        self.analyses().find(|it| it.replaced_rules().any(matches))
    }

    /// Whether each rule's name matches one of the globs. A glob must match some rule, or a former one.
    pub(crate) fn select(&self, globs: &[String]) -> Result<Vec<bool>, Error> {
        let mut selected = vec![false; self.rules.len()];
        for glob in globs {
            let (pattern, mut is_used) = (WildMatch::new(glob), false);
            for (rule, selected) in self.rules.iter().zip(&mut selected) {
                let matches = pattern.matches(&rule.name);
                (*selected, is_used) = (*selected || matches, is_used || matches);
            }
            if !is_used && self.replacement(glob).is_none() {
                let close = did_you_mean(glob, self.rules.iter().map(|rule| rule.name.as_str()));
                let hint = close.map(|close| format!("; did you mean '{close}'?"));
                return Err(Error::new(format!(
                    "no rule is named '{glob}'{}",
                    hint.unwrap_or_default()
                ))
                .with_kind(ErrorKind::Rule));
            }
        }
        Ok(selected)
    }

    /// The names of the ops that rules look for.
    pub(crate) fn matched_ops(&self) -> HashSet<Name> {
        let planned =
            self.parts.iter().flat_map(|it| &*it.tables.shapes).map(|it| Name::from(&*it.name));
        let general = self.parts.iter().filter(|it| it.has_general_rules);
        let sources = general.filter_map(|it| it.part.source().ok());
        planned.chain(sources.flat_map(|source| source.matched_names())).collect()
    }

    /// The names of the ops that some rule looks for or creates.
    pub(crate) fn named_ops(&self) -> HashSet<Name> {
        let planned =
            self.parts.iter().flat_map(|it| &*it.tables.templates).map(|it| Name::from(&*it.name));
        let general = self.parts.iter().filter(|it| it.has_general_rules);
        let sources = general.filter_map(|it| it.part.source().ok());
        planned
            .chain(sources.flat_map(|source| source.created_names()))
            .chain(self.matched_ops())
            .collect()
    }

    /// Finds the natives, and compiles what no plan covers, for a program with these dialects. A
    /// rule that is in no phase of the run needs no natives.
    pub fn link(&self, dialects: &Dialects, run: &Run<'_, '_>) -> Result<LinkedRules<'_>, Error> {
        let parts = self.parts.iter().map(|part| {
            let number = |rule: RewriterId| part.rules.start + rule.index();
            part.link(dialects, &|rule| run.phases.iter().any(|enabled| enabled[number(rule)]))
        });
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let is_pure = |name: &str| dialects.effects(name) == Effects::Pure;
        let may_trap = self.parts.iter().any(|part| {
            part.tables.created.as_ref().is_none_or(|names| !names.iter().all(|it| is_pure(it)))
        });
        Ok(LinkedRules { rules: &self.rules, frontier: &self.frontier, parts, may_trap })
    }
}

impl<'r> PlannedPart<'r> {
    fn new(part: Box<dyn Searchable + 'r>, rules: Range<usize>) -> Result<Self, Error> {
        let (defers, mut is_intact) = (part.defers(), false);
        let (tables, constants, program, rest) = if let Some(set) = part.generated() {
            (Cow::Borrowed(set.table().plan), (set.table().constants)(), None, None)
        } else {
            let source = part.source()?;
            let right_sides = if defers { RightSides::Called } else { RightSides::Inlined };
            let dialects = part.dialects().unwrap_or_default();
            let compiled = pipeline::compile_with(&source, right_sides, &dialects);
            let compiled = compiled.map_err(|fault| part.locate(fault))?;
            let (plan, rest): (Option<Plan>, _) = compiled.map(|it| (it.plan, it.rest)).unzip();
            let plan = plan.unwrap_or_default();
            is_intact = matches!(*source, Patterns::PdlInterp(_)) && plan.tables.rules.is_empty();
            let program = PlanProgram::new(&plan);
            (Cow::Owned(plan.tables), plan.constants, Some(program), rest)
        };
        let (covered, mut root_kinds) = (tables.covered(rules.len()), [([false; 256], 0); ROUNDS]);
        for rule in tables.rules.iter() {
            let (kinds, bits) = &mut root_kinds[rule.round];
            (kinds[usize::from(rule.root.0)], *bits) = (true, *bits | rule.root.bit());
        }
        let has_general_rules = covered.contains(&false);
        Ok(Self {
            part,
            rules,
            tables,
            constants,
            root_kinds,
            covered,
            has_general_rules,
            program,
            rest,
            is_intact,
            defers,
        })
    }

    fn link(
        &self,
        dialects: &Dialects,
        runs: &dyn Fn(RewriterId) -> bool,
    ) -> Result<LinkedPart<'_>, Error> {
        let part: &dyn Part = &*self.part;
        let mut natives = Vec::new();
        for (planned, site) in self.program.iter().flat_map(PlanProgram::calls) {
            natives.resize_with(self.tables.sites.len(), || None);
            if natives[site].is_none() && runs(self.tables.rules[planned].rule) {
                natives[site] = Some(native(part, &self.tables.sites[site])?);
            }
        }
        let is_inlined =
            !self.has_general_rules && self.tables.rules.iter().all(|it| it.inputs.is_none());
        let all_run = || (0..self.rules.len() as u32).map(RewriterId).all(runs);
        let rest = match &self.rest {
            _ if is_inlined && !self.rules.is_empty() => None,
            Some(rest) if !(self.is_intact && all_run()) => {
                let mut rest = rest.clone();
                rest.retain_matches(runs);
                rest.retain_rewriters(runs);
                Some(Linked::rest(part, rest)?)
            }
            _ => Some(Linked::with_rewriters(part, Purpose::Saturate, dialects, runs)?),
        };
        Ok(LinkedPart { planned: self, natives, rest })
    }
}

fn native<'a>(part: &'a dyn Part, site: &Site) -> Result<Native<'a>, Error> {
    let kind = if site.is_constraint { NativeKind::Constraint } else { NativeKind::Rewrite };
    let kinds = [&site.arguments, &site.results].map(|it| it.iter().map(|it| it.kind()).collect());
    find_native(part, kind, &site.name, kinds, site.span).map_err(|fault| part.locate(fault))
}

/// Rules that are ready to run. Threads can share them.
pub struct LinkedRules<'a> {
    pub(crate) rules: &'a [RuleInfo],
    pub(crate) frontier: &'a Frontier,
    pub(crate) parts: Vec<LinkedPart<'a>>,
    /// Whether a rule might create an op that may trap.
    pub(crate) may_trap: bool,
}

pub(crate) struct LinkedPart<'a> {
    pub(crate) planned: &'a PlannedPart<'a>,
    /// The native of each site of a loaded plan, unless no rule that runs calls it.
    natives: Vec<Option<Native<'a>>>,
    /// The general matcher, and the rewriters that the plan calls.
    pub(crate) rest: Option<Linked<'a>>,
}

impl LinkedPart<'_> {
    /// Finds and applies the matches of the planned rules of a round at some roots.
    pub(crate) fn search<'a>(&self, search: &mut Search<'a>, round: usize, roots: &'a [Entry]) {
        let (kinds, _) = &self.planned.root_kinds[round];
        if let Some(program) = &self.planned.program {
            program.run(search, &self.natives, round, roots, kinds);
        } else if let Some(set) = self.planned.part.generated() {
            search.each_root(roots, kinds, |search, root| set.search(search, round, root));
        }
    }
}
