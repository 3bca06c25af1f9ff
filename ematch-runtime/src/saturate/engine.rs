//! The saturation loop of one graph.

use std::any::TypeId;
use std::time::Instant;

use super::contains::Query;
use super::iteration::Searcher;
use super::rulebook::LinkedRules;
use super::settings::Run;
use super::{Analyses, Goal, GraphReport, Iteration, Progress, RuleReport, Stop, Threads, Timings};
use crate::analyses::Pruning;
use crate::egraph::{ClassId, Graph, Heads, NodeId};
use crate::ir::{Error, Name};
use crate::search::{Budget, Observer};

/// No ban stops a rule whose partial matches all fail. So under back-off an iteration may visit
/// only so many nodes for each that the graph may hold, counting at least `MIN_NODES`.
const VISITS_PER_NODE: usize = 2000;
const MIN_NODES: usize = 1000;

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
    run: &'a Run<'a, 'r>,
    searcher: Searcher<'a>,
    goal: Option<Query<'r>>,
    /// The time spent on each step, if the run is timed.
    pub(super) timings: Timings,
}

impl<'a, 'r> Engine<'a, 'r> {
    /// An engine for graphs over `heads`.
    pub fn new(
        rules: &'a LinkedRules<'a>,
        run: &'a Run<'a, 'r>,
        threads: &'a Threads,
        heads: &mut Heads,
    ) -> Self {
        let goal = match run.goal {
            Some(Goal::Matches(patterns)) => Some(Query::new(patterns)),
            _ => None,
        };
        Self {
            run,
            searcher: Searcher::new(rules, run, threads, heads),
            goal,
            timings: Timings::default(),
        }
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
        let (run, mut clock) = (self.run, self.run.settings.is_timed.then(Instant::now));
        let is_refused = analyses.rebuild_for(subject.observer.as_deref_mut(), graph, heads)?;
        self.searcher.restart();
        let extra = graph.node_count().saturating_mul(run.limits.matches_per_input);
        self.searcher.schedule.backoff =
            run.limits.backoff.map(|it| it.match_limit(it.match_limit.saturating_add(extra)));
        let allowance = graph.node_count().saturating_mul(run.limits.nodes_per_input);
        let nodes = run.budget.nodes.saturating_add(allowance);
        let visits =
            run.limits.backoff.map(|_| nodes.max(MIN_NODES).saturating_mul(VISITS_PER_NODE));
        let budget = Budget { nodes, visits: visits.unwrap_or(usize::MAX), ..run.budget };
        let mut report = GraphReport::new(subject.name.clone(), Iteration::of(graph));

        let mut stop = self.interruption((graph, heads, analyses), &subject, &budget)?;
        graph.set_pruning(analyses.tables().iter().any(|it| it.id() == TypeId::of::<Pruning>()));
        stop = stop.or(is_refused.then_some(Stop::Hook));
        let mut is_saturated = true;
        for enabled in &run.phases {
            is_saturated = false;
            for _ in 0..run.limits.iterations {
                if stop.is_some() || is_saturated {
                    break;
                }
                let version = graph.version();
                lap(&mut clock, &mut self.timings.rebuild);
                let changed = self.searcher.index.update(graph, heads);
                lap(&mut clock, &mut self.timings.index);
                let facts = analyses.tables();
                stop = self.searcher.iterate(
                    (graph, heads, facts),
                    &changed,
                    enabled,
                    budget,
                    &mut subject,
                )?;
                lap(&mut clock, &mut self.timings.search);
                let is_refused =
                    analyses.rebuild_for(subject.observer.as_deref_mut(), graph, heads)?;
                debug_assert!(graph.node_bound() > 1000 || (graph.check(), true).1);

                report.push(Iteration::of(graph));
                let has_changed = stop.is_some() || graph.version() != version;
                is_saturated = self.searcher.schedule.advance(has_changed, enabled);
                let is_unwanted = self.call_hooks(&report) || is_refused;
                stop = stop.or(is_unwanted.then_some(Stop::Hook));
                if stop.is_none() && !is_saturated {
                    stop = self.interruption((graph, heads, analyses), &subject, &budget)?;
                }
            }
        }
        lap(&mut clock, &mut self.timings.rebuild);
        report.finish(stop.unwrap_or(if is_saturated { Stop::Saturated } else { Stop::MaxIters }));
        Ok(report)
    }

    /// Why a rebuilt graph should not be searched again.
    fn interruption(
        &self,
        (graph, heads, analyses): (&mut Graph, &mut Heads, &mut Analyses),
        subject: &Subject<'_>,
        budget: &Budget<'_>,
    ) -> Result<Option<Stop>, Error> {
        let is_reached = match (&self.goal, self.run.goal, subject.results) {
            (Some(query), ..) => query.holds((graph, heads, analyses.tables()), subject)?,
            (_, Some(Goal::EqualResults), [first, others @ ..]) if !others.is_empty() => {
                others.iter().all(|&other| graph.find(other) == graph.find(*first))
            }
            _ => false,
        };
        Ok(is_reached.then_some(Stop::Goal).or(budget.poll()).or(budget.exceeded_by(graph)))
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
pub(super) fn lap(clock: &mut Option<Instant>, total: &mut std::time::Duration) {
    if let Some(start) = clock {
        let now = Instant::now();
        *total += now - std::mem::replace(start, now);
    }
}
