//! What steers a run.

use std::ops::{ControlFlow, Range};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::query::Query;
use super::search::Budget;
use super::{Rulebook, Rules};
use crate::ir::Error;
use crate::rules::AnyAnalysis;

/// Bans a rule for a while when it matches too often, so that it cannot crowd out the others.
///
/// Each ban doubles both the rule's limit and the length of its next ban. Only matches that are new
/// to a rule count. It applies them up to its limit, and finds the others when the ban ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backoff {
    pub(crate) match_limit: usize,
    pub(crate) ban_length: usize,
    pub(crate) is_all_or_nothing: bool,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { match_limit: 1000, ban_length: 5, is_all_or_nothing: false }
    }
}

impl Backoff {
    /// How many matches a rule may have in one iteration before its first ban: 1,000 by default.
    #[must_use]
    pub fn match_limit(self, matches: usize) -> Self {
        Self { match_limit: matches.max(1), ..self }
    }

    /// How many iterations the first ban lasts: 5 by default.
    #[must_use]
    pub fn ban_length(self, iterations: usize) -> Self {
        Self { ban_length: iterations, ..self }
    }

    /// Whether to ban as egg's `BackoffScheduler` does. All the matches of a rule then count, old ones
    /// too, and a rule with more than its limit applies none. They are counted before any is applied,
    /// so a guard may run more than once for a match.
    #[must_use]
    pub fn all_or_nothing(self, like_egg: bool) -> Self {
        Self { is_all_or_nothing: like_egg, ..self }
    }
}

/// A state of an e-graph at which saturation may stop.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Goal<'a> {
    /// The function has several results, and all are in one e-class.
    EqualResults,
    /// The left-hand side of one of these rules matches a result of the function.
    Matches(&'a dyn Rules),
}

impl std::fmt::Debug for Goal<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::EqualResults => f.write_str("EqualResults"),
            Self::Matches(rules) => f.debug_tuple("Matches").field(&rules.rule_names()).finish(),
        }
    }
}

/// An e-graph after an iteration, as a hook sees it.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub(crate) graph: &'a str,
    pub(crate) iteration: usize,
    pub(crate) classes: usize,
    pub(crate) nodes: usize,
}

impl Progress<'_> {
    /// The name of the function, or the empty string.
    pub fn name(&self) -> &str {
        self.graph
    }

    /// How many iterations are complete.
    pub fn iteration(&self) -> usize {
        self.iteration
    }

    /// How many e-classes there are.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// How many e-nodes there are.
    pub fn nodes(&self) -> usize {
        self.nodes
    }
}

type Hook<'a> = Mutex<Box<dyn FnMut(&Progress<'_>) -> ControlFlow<()> + Send + 'a>>;

/// The rules that run together.
#[derive(Clone, Debug)]
pub(crate) enum Phase {
    Numbered(Range<usize>),
    Named(Vec<String>),
}

/// The options of an [`Optimizer`](crate::optimizer::Optimizer). A limit that is `None` has its default, which
/// depends on the call.
#[derive(Default)]
pub struct Settings<'a> {
    pub(crate) max_iterations: Option<usize>,
    pub(crate) max_nodes: Option<usize>,
    pub(crate) max_memory: Option<usize>,
    pub(crate) max_search: Option<usize>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) interrupt: Option<&'a AtomicBool>,
    /// The outer `None` is the default.
    pub(crate) backoff: Option<Option<Backoff>>,
    pub(crate) threads: Option<usize>,
    pub(crate) counts_rules: bool,
    pub(crate) is_timed: bool,
    pub(crate) explains: bool,
    pub(crate) checks_constants: bool,
    pub(crate) enabled: Vec<String>,
    pub(crate) disabled: Vec<String>,
    pub(crate) phases: Vec<Phase>,
    pub(crate) goal: Option<Goal<'a>>,
    pub(crate) hooks: Vec<Hook<'a>>,
    pub(crate) analyses: Vec<AnyAnalysis>,
}

/// The limits of one run, with defaults filled in.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most iterations of each phase.
    pub iterations: usize,
    /// The most e-nodes of each graph, beside `nodes_per_input`.
    pub nodes: usize,
    /// How many more e-nodes a graph may have for each that it starts with.
    pub nodes_per_input: usize,
    /// The scheduler, if there is one.
    pub backoff: Option<Backoff>,
    /// Back-off lets a rule have this many more matches for each e-node that a graph starts with.
    pub matches_per_input: usize,
}

impl Limits {
    /// The defaults of [`Optimizer::saturate`](crate::optimizer::Optimizer::saturate).
    pub const SATURATE: Self = Self {
        iterations: 30,
        nodes: 1_000_000,
        nodes_per_input: 1,
        backoff: None,
        matches_per_input: 0,
    };
}

/// By default an iteration may visit so many nodes for each that the graph may hold.
const VISITS_PER_NODE: usize = 2000;
/// Without back-off a run is meant to be complete, so it may always visit this many.
const FULL_SEARCH: usize = Limits::SATURATE.nodes * VISITS_PER_NODE;
const BACKOFF_SEARCH: usize = 1000 * VISITS_PER_NODE;

/// All that an [`Engine`](super::Engine) needs to know about a run that is starting.
pub struct Run<'a, 'r> {
    pub(crate) settings: &'a Settings<'r>,
    pub(crate) limits: Limits,
    pub(crate) budget: Budget<'a>,
    /// For each phase, whether each rule runs in it.
    pub(crate) phases: Vec<Vec<bool>>,
    pub(crate) analyses: Vec<AnyAnalysis>,
    pub(crate) goal: Option<Goal<'r>>,
    /// The patterns of a goal that has some.
    pub(crate) query: Option<Query<'r>>,
}

impl<'a> Run<'a, '_> {
    /// The limits of a graph that starts with so many nodes.
    pub(crate) fn limits_for(&self, input: usize) -> (Budget<'a>, Option<Backoff>) {
        let Limits { nodes, nodes_per_input, backoff, matches_per_input, .. } = self.limits;
        let grown = |base: usize, per_input| base.saturating_add(input.saturating_mul(per_input));
        let nodes = grown(nodes, nodes_per_input);
        let least = if backoff.is_some() { BACKOFF_SEARCH } else { FULL_SEARCH };
        let visits =
            self.settings.max_search.unwrap_or(nodes.saturating_mul(VISITS_PER_NODE).max(least));
        let backoff = backoff.map(|it| it.match_limit(grown(it.match_limit, matches_per_input)));
        (Budget { nodes, visits, ..self.budget }, backoff)
    }
}

impl<'r> Settings<'r> {
    /// Starts the clock.
    pub fn start(&self, rules: &Rulebook<'_>, defaults: Limits) -> Result<Run<'_, 'r>, Error> {
        let limits = Limits {
            iterations: self.max_iterations.unwrap_or(defaults.iterations),
            nodes: self.max_nodes.unwrap_or(defaults.nodes),
            nodes_per_input: self.max_nodes.map_or(defaults.nodes_per_input, |_| 0),
            backoff: self.backoff.unwrap_or(defaults.backoff),
            matches_per_input: self.backoff.map_or(defaults.matches_per_input, |_| 0),
        };
        let budget = Budget {
            memory: self.max_memory.unwrap_or(usize::MAX),
            deadline: self.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
            interrupt: self.interrupt,
            ..Budget::UNLIMITED
        };
        let mut analyses: Vec<AnyAnalysis> = Vec::new();
        for analysis in rules.analyses().chain(self.analyses.iter().cloned()) {
            match analyses.iter_mut().find(|other| other.id() == analysis.id()) {
                Some(earlier) => *earlier = analysis,
                None => analyses.push(analysis),
            }
        }
        let query = match self.goal {
            Some(Goal::Matches(patterns)) => Some(Query::new(patterns)),
            Some(Goal::EqualResults) | None => None,
        };
        Ok(Run {
            settings: self,
            limits,
            budget,
            phases: self.select_phases(rules)?,
            analyses,
            goal: self.goal,
            query,
        })
    }

    /// A warning for each name of a rule that has given way to an analysis.
    pub(crate) fn former_rules(&self, rules: &Rulebook<'_>) -> Vec<String> {
        let in_phases = self.phases.iter().flat_map(|phase| match phase {
            Phase::Named(globs) => &globs[..],
            Phase::Numbered(_) => &[],
        });
        let warning = |glob: &String| {
            let analysis = rules.replacement(glob)?;
            let is_idle = !rules.select(std::slice::from_ref(glob)).ok()?.contains(&true);
            is_idle.then(|| {
                format!("'{glob}' selects no rule, since the analysis {analysis:?} does that work")
            })
        };
        self.enabled.iter().chain(&self.disabled).chain(in_phases).filter_map(warning).collect()
    }

    fn select_phases(&self, rules: &Rulebook<'_>) -> Result<Vec<Vec<bool>>, Error> {
        let (enabled, disabled) = (rules.select(&self.enabled)?, rules.select(&self.disabled)?);
        let is_on = |rule: usize| (self.enabled.is_empty() || enabled[rule]) && !disabled[rule];
        let all = 0..rules.rules().len();
        let select = |phase: &Phase| {
            let members = match phase {
                Phase::Numbered(numbers) => all.clone().map(|it| numbers.contains(&it)).collect(),
                Phase::Named(globs) => rules.select(globs)?,
            };
            Ok(all.clone().map(|rule| members[rule] && is_on(rule)).collect())
        };
        self.phases.iter().map(select).collect()
    }
}
