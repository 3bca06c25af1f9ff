//! Saturating an [`EGraph`] step by step, under the user's own goals, hooks and scheduler.

use std::fmt;
use std::ops::{ControlFlow, Deref, DerefMut};

use super::{EGraph, Pattern};
use crate::egraph::ClassId;
use crate::engine::{
    Engine, Goal, GraphReport, Iteration, Limits, PausedSearch, Report, RuleReport, Stop, Subject,
};
use crate::ir::Error;
use crate::optimizer::Optimizer;
use crate::rules::Id;

type Hook<'a> = Box<dyn FnMut(&mut EGraph) -> Result<ControlFlow<()>, Error> + 'a>;
type Scheduler<'a> = Box<dyn FnMut(&EGraph, &Turn<'_>) -> usize + 'a>;

/// A saturation of an [`EGraph`] that can be stepped. It derefs to the e-graph, so terms can be added
/// between steps.
///
/// The e-graph remembers which matches each rule has seen and which rules are banned, so a step
/// searches only what is new. That lasts into a later session with the same optimizer, until another
/// optimizer or a new analysis runs on the e-graph. A clone starts afresh.
///
/// ```
/// # use ematch_runtime::language::{EGraph, Pattern, Rewrites};
/// # use ematch_runtime::{engine::Stop, optimizer::Optimizer, rules::SymbolLang};
/// let mut rules = Rewrites::new(&SymbolLang);
/// rules.add("count", "(from ?n)", "(cons ?n (from (next ?n)))")?;
/// let (mut egraph, optimizer) = (EGraph::new(&rules), Optimizer::new(&rules));
/// let root = egraph.add_str("(from 0)")?;
///
/// let two_items = Pattern::parse(&rules, "(cons ?a (cons ?b ?rest))")?;
/// let mut session = egraph.session(&optimizer).until(root, two_items);
/// assert_eq!(session.step()?, None);
/// assert_eq!(session.step()?, Some(Stop::Goal));
/// # Ok::<(), ematch_runtime::ir::Error>(())
/// ```
#[must_use]
pub struct Session<'a, 'r> {
    egraph: &'a mut EGraph,
    optimizer: &'a Optimizer<'r>,
    roots: Option<Vec<ClassId>>,
    /// What takes the place of the optimizer's goal.
    own_goal: Option<Goal<'static>>,
    goals: Vec<(Id, Pattern)>,
    hooks: Vec<Hook<'a>>,
    scheduler: Option<Scheduler<'a>>,
    report: GraphReport,
    rules: Vec<RuleReport>,
}

/// A rule that is about to be searched for, as a scheduler sees it.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    rule: &'a str,
    iteration: usize,
    was_cut: bool,
}

impl<'a> Turn<'a> {
    /// The rule's name.
    pub fn rule(&self) -> &'a str {
        self.rule
    }

    /// How many iterations the session has done.
    pub fn iteration(&self) -> usize {
        self.iteration
    }

    /// Whether the rule had more matches than it was allowed when it last ran.
    pub fn was_cut(&self) -> bool {
        self.was_cut
    }
}

/// The search that an e-graph's last session left, and the identity of its optimizer.
#[derive(Default)]
pub(super) struct LastSession(Option<(u64, Box<PausedSearch>)>);

impl Clone for LastSession {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl EGraph {
    /// Starts to saturate step by step, or goes on where the last session with this optimizer ended.
    pub fn session<'a, 'r>(&'a mut self, optimizer: &'a Optimizer<'r>) -> Session<'a, 'r> {
        let (roots, own_goal, goals, hooks, scheduler, rules) = Default::default();
        let mut report = GraphReport::new(None, Iteration::of(&self.graph));
        // A fault in the rules is reported by the first step.
        report.add_warnings(optimizer.parts().ok().and_then(|it| self.foreign_language(it.0)));
        Session { egraph: self, optimizer, roots, own_goal, goals, hooks, scheduler, report, rules }
    }

    /// Saturates in a session of its own, which can plan more rules between its steps.
    pub(super) fn run_in_steps(
        &mut self,
        optimizer: &Optimizer<'_>,
        results: &[ClassId],
        goal: Option<Goal<'static>>,
    ) -> Result<Report, Error> {
        self.last_session = LastSession::default();
        let mut session = self.session(optimizer);
        (session.roots, session.own_goal) = (Some(results.to_vec()), goal);
        let report = session.run();
        drop(session);
        self.last_session = LastSession::default();
        report
    }
}

impl<'a> Session<'a, '_> {
    /// Makes the optimizer's `Goal` speak of these classes, and not of every added term.
    pub fn roots(mut self, roots: impl IntoIterator<Item = Id>) -> Self {
        self.roots = Some(roots.into_iter().map(|id| id.0).collect());
        self
    }

    /// Stops once a class matches a pattern. After several calls, all must hold.
    pub fn until(mut self, root: Id, pattern: Pattern) -> Self {
        self.goals.push((root, pattern));
        self
    }

    /// Calls a function after each iteration. It may change the e-graph, and `Break` stops the run.
    pub fn hook(
        mut self,
        hook: impl FnMut(&mut EGraph) -> Result<ControlFlow<()>, Error> + 'a,
    ) -> Self {
        self.hooks.push(Box::new(hook));
        self
    }

    /// Asks a function, in the place of back-off, how many matches each rule may apply in each
    /// iteration: 0 to skip the rule, `usize::MAX` for all.
    ///
    /// A rule that is skipped or cut off is offered the same matches again with the next ones, so its
    /// limit must grow for it to get further. The e-graph is not saturated while there is such a rule.
    pub fn scheduler(mut self, scheduler: impl FnMut(&EGraph, &Turn<'_>) -> usize + 'a) -> Self {
        self.scheduler = Some(Box::new(scheduler));
        self
    }

    /// Runs one iteration, and tells why to stop, if there is a reason. It runs none if a goal or a
    /// limit on size has been reached already. The optimizer's limit on time applies to this step,
    /// and that on iterations does not apply.
    ///
    /// # Errors
    /// As for [`EGraph::saturate`], and if a hook fails.
    pub fn step(&mut self) -> Result<Option<Stop>, Error> {
        self.advance(false)
    }

    /// Steps until there is a reason to stop, within all the optimizer's limits.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn run(&mut self) -> Result<Report, Error> {
        self.advance(true).map(|_| self.report())
    }

    /// What the session has done so far.
    pub fn report(&self) -> Report {
        Report::new(vec![self.report.clone()], self.rules.clone())
    }

    fn advance(&mut self, until_stop: bool) -> Result<Option<Stop>, Error> {
        let (rulebook, settings) = self.optimizer.parts()?;
        let (mut run, threads) =
            (settings.start(rulebook, Limits::SATURATE)?, self.optimizer.new_threads());
        run.goal = self.own_goal.or(run.goal);
        let link = |egraph: &EGraph| rulebook.link(egraph.heads.dialects(), &run);
        let can_wait = self.scheduler.is_none() && rulebook.can_wait(&run);
        let mut complete = (!can_wait).then(|| link(self.egraph)).transpose()?;
        let mut in_phase = 0;
        let stop = loop {
            if self.is_at_goal() {
                break Some(Stop::Goal);
            } else if until_stop && run.limits.iterations == 0 {
                break Some(Stop::MaxIters);
            }
            self.egraph.start_analyses(&run.analyses)?;
            let plans = match complete {
                None => rulebook.partial_plans(|left, tries| self.egraph.has_match(left, tries))?,
                Some(_) => None,
            };
            let rules = match (&plans, &complete) {
                (Some(plans), _) => {
                    &rulebook.link_plans(plans, self.egraph.heads.dialects(), &run)?
                }
                (None, Some(complete)) => complete,
                (None, None) => complete.insert(link(self.egraph)?),
            };
            // A hook may even replace the e-graph, so no engine outlives a step.
            let mut engine = Engine::new(rules, &run, &threads, &mut self.egraph.heads)?;
            let mut stop = self.iterate(&mut engine)?;
            let version = self.egraph.graph.version();
            let is_unwanted = self.call_hooks()?;
            stop =
                stop.filter(|&it| it != Stop::Saturated || self.egraph.graph.version() == version);
            in_phase += 1;
            if stop.is_none() && until_stop && in_phase == run.limits.iterations {
                stop = Some(Stop::MaxIters);
            }
            if let (Some(Stop::Saturated | Stop::MaxIters), Some((_, paused))) =
                (stop, &mut self.egraph.last_session.0)
            {
                (paused.phase, in_phase) = ((paused.phase + 1) % run.phases.len().max(1), 0);
                stop = stop.filter(|_| paused.phase == 0);
            }
            if self.is_at_goal() {
                break Some(Stop::Goal);
            } else if is_unwanted || stop.is_some() || !until_stop {
                break stop.or(is_unwanted.then_some(Stop::Hook));
            }
        };
        self.report.finish(stop.unwrap_or(Stop::MaxIters));
        Ok(stop)
    }

    fn iterate(&mut self, engine: &mut Engine<'_, '_>) -> Result<Option<Stop>, Error> {
        let Self { egraph, optimizer, report, .. } = self;
        let identity = optimizer.identity();
        let mut paused = match egraph.last_session.0.take() {
            Some((last, paused)) if last == identity => paused,
            _ => Box::new(engine.paused(&mut egraph.graph, &egraph.analyses)),
        };
        let (rules, iteration) = (optimizer.parts()?.0.rules(), report.iterations().len());
        let allowances = self.scheduler.as_mut().map(|scheduler| {
            let turn = |rule: usize| Turn {
                rule: &rules[rule].name,
                iteration,
                was_cut: paused.was_cut(rule),
            };
            (0..rules.len()).map(|rule| scheduler(egraph, &turn(rule))).collect()
        });
        let mut recorder = egraph.constant_watch(optimizer)?;
        let EGraph { graph, heads, analyses, roots, .. } = &mut **egraph;
        let (results, observer) =
            (self.roots.as_ref().unwrap_or(roots), recorder.as_mut().map(|it| it as _));
        let subject = &mut Subject { results, observer, ..Subject::default() };
        let stop = engine.step((graph, heads, analyses), subject, &mut paused, allowances, report);
        egraph.rebuild()?;
        // A search that fails leaves its schedule unfinished, so the next starts afresh.
        egraph.last_session.0 = stop.is_ok().then_some((identity, paused));
        if self.rules.is_empty() {
            self.rules = engine.rule_reports().to_vec();
        } else {
            self.rules
                .iter_mut()
                .zip(engine.rule_reports())
                .for_each(|(total, more)| total.merge(more));
        }
        stop.and_then(|stop| egraph.check_constants(recorder, optimizer).map(|()| stop))
    }

    /// Returns whether a hook asks to stop.
    fn call_hooks(&mut self) -> Result<bool, Error> {
        let mut hooks = self.hooks.iter_mut();
        hooks.try_fold(false, |is_unwanted, hook| Ok(hook(self.egraph)?.is_break() || is_unwanted))
    }

    fn is_at_goal(&self) -> bool {
        !self.goals.is_empty()
            && self.goals.iter().all(|(root, goal)| goal.matches(self.egraph, *root))
    }
}

impl Deref for Session<'_, '_> {
    type Target = EGraph;

    fn deref(&self) -> &EGraph {
        self.egraph
    }
}

impl DerefMut for Session<'_, '_> {
    fn deref_mut(&mut self) -> &mut EGraph {
        self.egraph
    }
}

impl fmt::Debug for Session<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("report", &self.report).finish_non_exhaustive()
    }
}
