//! Rule sets made ready to saturate with: planned once, and linked for each run.

use std::ops::Range;

use wildmatch::WildMatch;

use super::search::{CompiledPlan, Frontier, PlanProgram, Search};
use crate::egraph::Entry;
use crate::hash::HashSet;
use crate::ir::{Dialects, Effects, Error, Name};
use crate::pattern::plan::{Site, Sort, Tables};
use crate::pattern::{Kind, RewriterId, pipeline};
use crate::rules::{AnyAnalysis, Linked, Native, NativeKind, Part, Purpose, RuleInfo, Rules};
use crate::suggest::did_you_mean;

/// The parts of some rule sets, each with its plan.
#[derive(Default)]
pub struct Rulebook<'r> {
    parts: Vec<PlannedPart<'r>>,
    rules: Vec<RuleInfo>,
}

pub(crate) struct PlannedPart<'r> {
    part: Box<dyn Part + 'r>,
    /// Its rules, among those of all parts.
    pub(crate) rules: Range<usize>,
    pub(crate) tables: Tables,
    /// Whether the plan covers each rule.
    pub(crate) covered: Vec<bool>,
    pub(crate) frontier: Frontier,
    code: Code,
}

enum Code {
    Compiled(CompiledPlan),
    Loaded(PlanProgram),
}

impl<'r> Rulebook<'r> {
    /// Plans the rules of a set, and returns their numbers.
    pub fn add(&mut self, rules: &'r dyn Rules) -> Result<Range<usize>, Error> {
        let first = self.rules.len();
        for part in rules.parts() {
            let (tables, code) = plan(&*part)?;
            let start = self.rules.len();
            self.rules.extend(part.rules());
            let rules = start..self.rules.len();
            let (covered, frontier) = (tables.covered(rules.len()), Frontier::new(&tables));
            self.parts.push(PlannedPart { part, rules, tables, covered, frontier, code });
        }
        Ok(first..self.rules.len())
    }

    /// All rules, in order.
    pub fn rules(&self) -> &[RuleInfo] {
        &self.rules
    }

    /// The parts of the sets, in order.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &dyn Part> {
        self.parts.iter().map(|part| &*part.part as &dyn Part)
    }

    /// The analyses that the sets ask for.
    pub fn analyses(&self) -> impl Iterator<Item = AnyAnalysis> {
        self.parts.iter().flat_map(|part| part.part.analyses())
    }

    /// Whether each rule's name matches one of the globs. A glob must match some rule.
    pub(crate) fn select(&self, globs: &[String]) -> Result<Vec<bool>, Error> {
        let mut selected = vec![false; self.rules.len()];
        for glob in globs {
            let (pattern, mut is_used) = (WildMatch::new(glob), false);
            for (rule, selected) in self.rules.iter().zip(&mut selected) {
                let matches = pattern.matches(&rule.name);
                (*selected, is_used) = (*selected || matches, is_used || matches);
            }
            if !is_used {
                let close = did_you_mean(glob, self.rules.iter().map(|rule| rule.name.as_str()));
                let hint = close.map(|close| format!("; did you mean '{close}'?"));
                return Err(Error::new(format!(
                    "no rule is named '{glob}'{}",
                    hint.unwrap_or_default()
                )));
            }
        }
        Ok(selected)
    }

    /// The names of the ops that rules look for.
    pub(crate) fn matched_ops(&self) -> HashSet<Name> {
        let planned = self.parts.iter().flat_map(|it| &it.tables.shapes).map(|it| it.name.clone());
        let general = self.parts.iter().filter(|it| it.covered.contains(&false));
        let sources = general.filter_map(|it| it.part.source().ok());
        planned.chain(sources.flat_map(|source| source.matched_names())).collect()
    }

    /// Finds the natives, and compiles what no plan covers, for a program with these dialects.
    pub fn link(&self, dialects: &Dialects) -> Result<LinkedRules<'_>, Error> {
        let parts = self.parts.iter().map(|part| part.link(dialects));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let may_trap = parts.iter().any(|part| {
            let mut created = part.planned.tables.templates.iter();
            part.general.is_some() || created.any(|it| dialects.effects(&it.name) != Effects::Pure)
        });
        Ok(LinkedRules { rules: &self.rules, parts, may_trap })
    }
}

fn plan(part: &dyn Part) -> Result<(Tables, Code), Error> {
    if let Some(&plan) = part.compiled_plan().and_then(|it| it.downcast_ref::<CompiledPlan>()) {
        return Ok((plan.tables.into(), Code::Compiled(plan)));
    }
    let plan = pipeline::to_plan(&*part.source()?, &part.dialects().unwrap_or_default());
    let plan = plan.map_err(|fault| part.locate(fault))?;
    Ok((plan.tables, Code::Loaded(PlanProgram::new(&plan.roots))))
}

impl PlannedPart<'_> {
    /// Whether any planned rule runs in a round.
    pub(crate) fn has_round(&self, round: usize) -> bool {
        match &self.code {
            Code::Compiled(plan) => plan.rounds[round].is_some(),
            Code::Loaded(program) => program.has_round(round),
        }
    }

    /// Finds and applies the matches of the planned rules of a round at some roots.
    pub(crate) fn search<'a>(&self, search: &mut Search<'a>, round: usize, roots: &'a [Entry]) {
        match &self.code {
            Code::Compiled(plan) => {
                let Some(run) = plan.rounds[round] else { return };
                search.each_root(roots.iter().map(|it| (it, ())), |search, root, ()| {
                    run(search, root)
                });
            }
            Code::Loaded(program) => program.run(search, round, roots),
        }
    }

    fn link(&self, dialects: &Dialects) -> Result<LinkedPart<'_>, Error> {
        let part = &*self.part;
        let Some(natives) = self.tables.sites.iter().map(|site| native(part, site)).collect()
        else {
            // The bytecode compiler knows the place of each call, and says what is wrong with it.
            Linked::new(part, Purpose::Saturate, dialects)?;
            return Err(Error::new("a rule calls a native that its set lacks"));
        };
        let is_general = |rule: RewriterId| !self.covered[rule.index()];
        let general = (self.covered.is_empty() || self.covered.contains(&false))
            .then(|| Linked::only(part, Purpose::Saturate, dialects, &is_general));
        let general = general.transpose()?.filter(|_| !self.covered.is_empty());
        Ok(LinkedPart { planned: self, natives, general })
    }
}

/// The native of a site, if the part has one that fits.
fn native<'a>(part: &'a dyn Part, site: &Site) -> Option<Native<'a>> {
    let kind = if site.is_constraint { NativeKind::Constraint } else { NativeKind::Rewrite };
    let fits = |kinds: &[Kind], sorts: &[Sort]| {
        kinds.iter().copied().eq(sorts.iter().map(|sort| match sort {
            Sort::Value => Kind::Value,
            Sort::Type => Kind::Type,
            Sort::Attribute => Kind::Attribute,
        }))
    };
    part.native(kind, &site.name).filter(|native| {
        native.signature().is_none_or(|it| fits(it.0, &site.arguments) && fits(it.1, &site.results))
    })
}

/// Rules that are ready to run. Threads can share them.
pub struct LinkedRules<'a> {
    pub(crate) rules: &'a [RuleInfo],
    pub(crate) parts: Vec<LinkedPart<'a>>,
    /// Whether a rule might create an op that may trap.
    pub(crate) may_trap: bool,
}

pub(crate) struct LinkedPart<'a> {
    pub(crate) planned: &'a PlannedPart<'a>,
    pub(crate) natives: Vec<Native<'a>>,
    /// The matcher of the rules that the plan leaves.
    pub(crate) general: Option<Linked<'a>>,
}
