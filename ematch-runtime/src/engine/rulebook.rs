//! Rule sets made ready to saturate with: planned once, and linked for each run.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wildmatch::WildMatch;

use super::demand::Demand;
use super::search::{Frontier, PlanProgram, RootFilter, Search, ShapesByName};
use super::{Parts, Rules, RulesOnDemand, Run, Searchable};
use crate::egraph::Entry;
use crate::hash::HashSet;
use crate::ir::{Attribute, Dialects, Effects, Error, ErrorKind, Name};
use crate::pattern::pipeline::{self, Layout, Patterns, RightSides};
use crate::pattern::plan::{Plan, ROUNDS, Site, Sort, Tables};
use crate::pattern::{RewriterId, matcher};
use crate::rules::{
    AnyAnalysis, Linked, Native, NativeKind, OpSignature, Part, Purpose, RuleInfo, find_native,
};
use crate::suggest::did_you_mean;

/// The parts of some rule sets, and their plans.
#[derive(Default)]
pub struct Rulebook<'r> {
    parts: Vec<ListedPart<'r>>,
    rules: Vec<RuleInfo>,
    /// The plans of all rules, once a run has needed them.
    complete: OnceLock<Result<Plans, Error>>,
    pub(super) demand: Mutex<Demand>,
}

struct ListedPart<'r> {
    part: Box<dyn Searchable + 'r>,
    /// Its rules, among those of all parts.
    rules: Range<usize>,
    /// Its plan, unless its rules are planned on demand.
    planned: Option<Arc<PlannedPart>>,
}

/// A plan for each part of a rulebook.
pub(crate) struct Plans {
    parts: Vec<Arc<PlannedPart>>,
    frontier: Frontier,
}

pub(crate) struct PlannedPart {
    /// Its rules, among those of all parts.
    pub(crate) rules: Range<usize>,
    pub(crate) tables: Cow<'static, Tables>,
    pub(crate) constants: Vec<(Sort, Attribute)>,
    pub(crate) shapes_by_name: ShapesByName,
    /// One for each round.
    pub(crate) root_filters: Box<[RootFilter]>,
    /// Whether each rule is none of the general matcher's: the plan searches for it, or it waits.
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
    /// Plans the rules of a set, but for those that can wait, and returns their numbers.
    pub fn add(&mut self, rules: &'r dyn Rules) -> Result<Range<usize>, Error> {
        self.add_parts(rules.parts())
    }

    pub(crate) fn add_parts(&mut self, parts: Parts<'r>) -> Result<Range<usize>, Error> {
        let first = self.rules.len();
        for part in parts {
            let start = self.rules.len();
            self.rules.extend(part.rules());
            let rules = start..self.rules.len();
            let plan = || PlannedPart::new(&*part, rules.clone(), &|_| true).map(Arc::new);
            let planned = part.on_demand().is_none().then(plan).transpose()?;
            self.demand.get_mut().unwrap_or_else(PoisonError::into_inner).add(&*part, rules.len());
            self.parts.push(ListedPart { part, rules, planned });
        }
        self.complete.take();
        Ok(first..self.rules.len())
    }

    /// The parts that are planned on demand, each with its rules.
    pub(super) fn parts_on_demand(
        &self,
    ) -> impl Iterator<Item = (&dyn RulesOnDemand, Range<usize>)> {
        self.parts.iter().filter_map(|it| Some((it.part.on_demand()?, it.rules.clone())))
    }

    pub(crate) fn has_unplanned_rules(&self) -> bool {
        self.complete.get().is_none() && self.parts_on_demand().next().is_some()
    }

    /// Plans the wanted rules of the parts that have no plan yet.
    pub(super) fn plan(&self, is_wanted: impl Fn(usize) -> bool) -> Result<Plans, Error> {
        let mut plans = Plans { parts: Vec::new(), frontier: Frontier::default() };
        for ListedPart { part, rules, planned } in &self.parts {
            let plan =
                || PlannedPart::new(&**part, rules.clone(), &|it| is_wanted(rules.start + it));
            let planned = planned.clone().map_or_else(|| plan().map(Arc::new), Ok)?;
            plans.frontier.add(&planned.tables);
            if part.on_demand().is_some() {
                // Which snapshots are taken must not depend on which rules have been planned.
                plans.frontier.kinds = u64::MAX;
            }
            plans.parts.push(planned);
        }
        Ok(plans)
    }

    fn complete_plans(&self) -> Result<&Plans, Error> {
        self.complete.get_or_init(|| self.plan(|_| true)).as_ref().map_err(Error::clone)
    }

    fn planned_parts(&self) -> impl Iterator<Item = &Arc<PlannedPart>> {
        self.complete_plans().into_iter().flat_map(|plans| &plans.parts)
    }

    /// The source of each part that has rules which no plan covers.
    fn general_sources(&self) -> impl Iterator<Item = Cow<'_, Patterns>> {
        let general =
            self.parts.iter().zip(self.planned_parts()).filter(|it| it.1.has_general_rules);
        general.filter_map(|(listed, _)| listed.part.source().ok())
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
            self.planned_parts().flat_map(|it| &*it.tables.shapes).map(|it| Name::from(&*it.name));
        planned.chain(self.general_sources().flat_map(|source| source.matched_names())).collect()
    }

    /// The names of the ops that some rule looks for or creates.
    pub(crate) fn named_ops(&self) -> HashSet<Name> {
        let planned = self
            .planned_parts()
            .flat_map(|it| &*it.tables.templates)
            .map(|it| Name::from(&*it.name));
        planned
            .chain(self.general_sources().flat_map(|source| source.created_names()))
            .chain(self.matched_ops())
            .collect()
    }

    /// Finds the natives, and compiles what no plan covers, for a program with these dialects. A
    /// rule that is in no phase of the run needs no natives.
    pub fn link(&self, dialects: &Dialects, run: &Run<'_, '_>) -> Result<LinkedRules<'_>, Error> {
        self.link_plans(self.complete_plans()?, dialects, run)
    }

    pub(crate) fn link_plans<'a>(
        &'a self,
        plans: &'a Plans,
        dialects: &Dialects,
        run: &Run<'_, '_>,
    ) -> Result<LinkedRules<'a>, Error> {
        let parts = plans.parts.iter().zip(&self.parts).map(|(part, listed)| {
            let number = |rule: RewriterId| part.rules.start + rule.index();
            part.link(&*listed.part, dialects, &|rule| {
                run.phases.iter().any(|enabled| enabled[number(rule)])
            })
        });
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let is_pure = |name: &str| dialects.effects(name) == Effects::Pure;
        let may_trap = plans.parts.iter().any(|part| {
            part.tables.created.as_ref().is_none_or(|names| !names.iter().all(|it| is_pure(it)))
        });
        Ok(LinkedRules { rules: &self.rules, frontier: &plans.frontier, parts, may_trap })
    }
}

impl PlannedPart {
    /// Of a part that is planned on demand, only the wanted rules are compiled.
    fn new(
        part: &dyn Searchable,
        rules: Range<usize>,
        is_wanted: &dyn Fn(usize) -> bool,
    ) -> Result<Self, Error> {
        let (defers, mut is_intact) = (part.defers(), false);
        let (tables, constants, program, rest) = if let Some(set) = part.generated() {
            (Cow::Borrowed(set.table().plan), (set.table().constants)(), None, None)
        } else {
            let wanted = (0..rules.len() as u32).map(RewriterId).filter(|it| is_wanted(it.index()));
            let wanted: Vec<_> = wanted.collect();
            let (source, layout) = match part.on_demand() {
                Some(part) => {
                    let patterns = wanted.iter().map(|rule| part.pattern(rule.index())).collect();
                    (Cow::Owned(Patterns::Pdl(patterns)), Layout::Independent)
                }
                None => (part.source()?, Layout::Joint),
            };
            let right_sides = if defers { RightSides::Called } else { RightSides::Inlined };
            let dialects = part.dialects().unwrap_or_default();
            let compiled = pipeline::compile_with(&source, right_sides, layout, &dialects);
            let mut compiled = compiled.map_err(|fault| part.locate(fault))?;
            if let Some(compiled) = compiled.as_mut().filter(|_| wanted.len() < rules.len()) {
                compiled.renumber(&wanted, rules.len());
            }
            let (plan, rest): (Option<Plan>, _) = compiled.map(|it| (it.plan, it.rest)).unzip();
            let plan = plan.unwrap_or_default();
            is_intact = matches!(*source, Patterns::PdlInterp(_)) && plan.tables.rules.is_empty();
            let program = PlanProgram::new(&plan);
            (Cow::Owned(plan.tables), plan.constants, Some(program), rest)
        };
        let mut covered = tables.covered(rules.len());
        covered.iter_mut().enumerate().for_each(|(rule, covered)| *covered |= !is_wanted(rule));
        let root_filters =
            (0..ROUNDS).map(|round| RootFilter::new(tables.rules.iter(), round)).collect();
        let has_general_rules = covered.contains(&false);
        Ok(Self {
            rules,
            shapes_by_name: ShapesByName::new(&tables),
            tables,
            constants,
            root_filters,
            covered,
            has_general_rules,
            program,
            rest,
            is_intact,
            defers,
        })
    }

    fn link<'a>(
        self: &'a Arc<Self>,
        part: &'a dyn Searchable,
        dialects: &Dialects,
        runs: &dyn Fn(RewriterId) -> bool,
    ) -> Result<LinkedPart<'a>, Error> {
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
        Ok(LinkedPart { part, planned: self, natives, rest })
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
    part: &'a dyn Searchable,
    pub(crate) planned: &'a Arc<PlannedPart>,
    /// The native of each site of a loaded plan, unless no rule that runs calls it.
    natives: Vec<Option<Native<'a>>>,
    /// The general matcher, and the rewriters that the plan calls.
    pub(crate) rest: Option<Linked<'a>>,
}

impl LinkedPart<'_> {
    /// Finds and applies the matches of the planned rules of a round at some roots.
    pub(crate) fn search<'a>(
        &self,
        search: &mut Search<'a>,
        round: usize,
        roots: &'a [Entry],
        narrowed_filter: Option<&RootFilter>,
    ) {
        let roots = (roots, narrowed_filter.unwrap_or(&self.planned.root_filters[round]));
        if let Some(program) = &self.planned.program {
            program.run(search, &self.natives, round, roots);
        } else if let Some(set) = self.part.generated() {
            set.search(search, round, roots);
        }
    }
}
