//! The saturation loop of one graph.

use std::time::Instant;

use super::iteration::Searcher;
use super::query::{LinkedQuery, Snapshot};
use super::rulebook::LinkedRules;
use super::search::{Budget, Observer};
use super::settings::Run;
use super::{
    Analyses, Goal, GraphReport, Heads, Iteration, Progress, RuleReport, Stop, Threads, Timings,
};
use crate::egraph::{Changed, ClassId, Graph, NodeId};
use crate::ir::{Error, Name};

/// What a graph stands for.
#[derive(Default)]
pub struct Subject<'s> {
    /// The name of its function.
    pub name: Option<Name>,
    /// The classes that a goal is about.
    pub results: &'s [ClassId],
    /// The leaf of each argument.
    pub arguments: &'s [Option<NodeId>],
    /// Who is told of each match.
    pub observer: Option<&'s mut (dyn Observer + 'static)>,
}

/// Saturates graphs that share one table of heads, one after another.
pub struct Engine<'a, 'r> {
    pub(super) run: &'a Run<'a, 'r>,
    pub(super) searcher: Searcher<'a>,
    query: Option<LinkedQuery<'a>>,
    /// What the last snapshot changed, if it was taken for the goal and no rule has searched it.
    pub(super) unsearched: Option<Changed>,
    /// The time spent on each step, if the run is timed.
    pub(crate) timings: Timings,
    clock: Option<Instant>,
}

impl<'a, 'r> Engine<'a, 'r> {
    /// An engine for graphs over `heads`.
    pub fn new(
        rules: &'a LinkedRules<'a>,
        run: &'a Run<'a, 'r>,
        threads: &'a Threads,
        heads: &mut Heads,
    ) -> Result<Self, Error> {
        Ok(Self {
            run,
            searcher: Searcher::new(rules, run, threads, heads),
            query: run.query.as_ref().map(|query| query.link(heads.dialects())).transpose()?,
            unsearched: None,
            timings: Timings::default(),
            clock: None,
        })
    }

    /// What each rule has done in all graphs so far, if rules are counted.
    pub fn rule_reports(&self) -> &[RuleReport] {
        &self.searcher.totals
    }

    /// Analyses for a new graph.
    pub fn analyses(&self) -> Analyses {
        Analyses::new(&self.run.analyses)
    }

    /// Runs each phase until it adds nothing or reaches its limit. The graph ends up rebuilt.
    pub fn saturate(
        &mut self,
        (graph, heads, analyses): (&mut Graph, &mut Heads, &mut Analyses),
        mut subject: Subject<'_>,
    ) -> Result<GraphReport, Error> {
        let run = self.run;
        self.clock = run.settings.is_timed.then(Instant::now);
        let is_refused =
            analyses.rebuild_for(subject.observer.as_deref_mut(), &run.budget, graph, heads)?;
        let budget = self.start(graph, analyses);
        let mut report = GraphReport::new(subject.name.clone(), Iteration::of(graph));

        let mut stop = self.interruption((graph, heads, analyses), &subject, &budget)?;
        stop = stop.or(is_refused.then_some(Stop::Hook));
        let mut last_phase = Stop::Saturated;
        for enabled in &run.phases {
            let mut iterations = 0..run.limits.iterations;
            while stop.is_none() && iterations.next().is_some() {
                let graph = (&mut *graph, &mut *heads, &mut *analyses);
                stop = self.iteration(graph, &mut subject, enabled, budget, &mut report)?;
            }
            last_phase = stop.take_if(|it| *it == Stop::Saturated).unwrap_or(Stop::MaxIters);
        }
        lap(&mut self.clock, &mut self.timings.rebuild);
        report.finish(stop.unwrap_or(last_phase));
        report.add_warnings(analyses.take_warnings());
        report.add_warnings(self.searcher.take_warnings());
        Ok(report)
    }

    /// Prepares for the first snapshot of a rebuilt graph, and gives the graph's limits.
    pub(super) fn start(&mut self, graph: &mut Graph, analyses: &Analyses) -> Budget<'a> {
        let (budget, backoff) = self.run.limits_for(graph.node_count());
        self.searcher.restart(backoff);
        self.unsearched = None;
        if !self.searcher.rules.may_trap {
            graph.choose_home_scope();
        }
        graph.set_pruning(analyses.prunes);
        budget
    }

    /// Searches, applies and rebuilds once, and gives any reason to stop. [`Stop::Saturated`] says
    /// that the enabled rules have nothing more to add.
    pub(super) fn iteration(
        &mut self,
        (graph, heads, analyses): (&mut Graph, &mut Heads, &mut Analyses),
        subject: &mut Subject<'_>,
        enabled: &[bool],
        budget: Budget<'_>,
        report: &mut GraphReport,
    ) -> Result<Option<Stop>, Error> {
        let version = graph.version();
        lap(&mut self.clock, &mut self.timings.rebuild);
        let changed = self.unsearched.take().or_else(|| {
            let is_needed = self.searcher.may_find_more(graph, heads);
            is_needed.then(|| self.searcher.index.update(graph, heads.table()))
        });
        lap(&mut self.clock, &mut self.timings.index);
        let facts = analyses.tables();
        let cut = changed.map_or(Ok(None), |changed| {
            self.searcher.iterate((graph, heads, facts), &changed, enabled, budget, subject)
        })?;
        lap(&mut self.clock, &mut self.timings.search);
        self.searcher.threads.rebuild(graph);
        let is_refused =
            analyses.rebuild_for(subject.observer.as_deref_mut(), &budget, graph, heads)?;
        debug_assert!(graph.node_bound() > 1000 || (graph.check(), true).1);

        report.push(Iteration::of(graph));
        let has_changed = cut.is_some() || graph.version() != version;
        let is_saturated = self.searcher.schedule.advance(has_changed, enabled);
        let is_unwanted = self.call_hooks(report) || is_refused;
        match cut.or(is_unwanted.then_some(Stop::Hook)).or(is_saturated.then_some(Stop::Saturated))
        {
            None => self.interruption((graph, heads, analyses), subject, &budget),
            stop => Ok(stop),
        }
    }

    /// Why a rebuilt graph should not be searched again.
    pub(super) fn interruption(
        &mut self,
        (graph, heads, analyses): (&mut Graph, &mut Heads, &mut Analyses),
        subject: &Subject<'_>,
        budget: &Budget<'_>,
    ) -> Result<Option<Stop>, Error> {
        let at_goal = match (self.run.goal, &self.query, subject.results) {
            (Some(Goal::Matches(_)), Some(query), results) => {
                let index = &mut self.searcher.index;
                self.unsearched = Some(index.update(graph, heads.table()));
                let (facts, arguments) = (analyses.tables(), subject.arguments);
                let mut snapshot = Snapshot { index, graph, heads, facts, arguments };
                let roots = snapshot.sources_of(results);
                let (counts, cut) = query.count(&mut snapshot, &roots, Some(1), *budget)?;
                counts.iter().any(|&count| count > 0).then_some(Stop::Goal).or(cut)
            }
            (Some(Goal::EqualResults), _, [first, others @ ..]) if !others.is_empty() => {
                let are_equal = others.iter().all(|&it| graph.find(it) == graph.find(*first));
                are_equal.then_some(Stop::Goal)
            }
            _ => None,
        };
        Ok(at_goal.or(budget.poll()).or(budget.exceeded_by(graph)))
    }

    /// Returns whether a hook asks to stop.
    fn call_hooks(&self, report: &GraphReport) -> bool {
        let mut is_unwanted = false;
        for hook in &self.run.settings.hooks {
            let (iteration, size) = (report.iterations().len(), report.size());
            let (graph, classes, nodes) =
                (report.name().unwrap_or(""), size.classes(), size.nodes());
            let mut hook = hook.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            is_unwanted |= hook(&Progress { graph, iteration, classes, nodes }).is_break();
        }
        is_unwanted
    }
}

/// Adds the time since the last lap to a total, if the clock runs.
pub(crate) fn lap(clock: &mut Option<Instant>, total: &mut std::time::Duration) {
    if let Some(start) = clock {
        let now = Instant::now();
        *total += now - std::mem::replace(start, now);
    }
}
