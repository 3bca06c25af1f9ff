//! The saturation loop of one graph.

use std::any::TypeId;
use std::time::Instant;

use super::iteration::Searcher;
use super::query::{LinkedQuery, Snapshot};
use super::rulebook::LinkedRules;
use super::search::{Budget, Observer};
use super::settings::Run;
use super::{
    Analyses, Goal, GraphReport, Heads, Iteration, Progress, Pruning, RuleReport, Stop, Threads,
    Timings,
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
    run: &'a Run<'a, 'r>,
    searcher: Searcher<'a>,
    query: Option<LinkedQuery<'a>>,
    /// What the last snapshot changed, if it was taken for the goal and no rule has searched it.
    unsearched: Option<Changed>,
    /// The time spent on each step, if the run is timed.
    pub(crate) timings: Timings,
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
        let (run, mut clock) = (self.run, self.run.settings.is_timed.then(Instant::now));
        let is_refused = analyses.rebuild_for(subject.observer.as_deref_mut(), graph, heads)?;
        let (budget, backoff) = run.limits_for(graph.node_count());
        self.searcher.restart(backoff);
        self.unsearched = None;
        if !self.searcher.rules.may_trap {
            graph.choose_home_scope();
        }
        let mut report = GraphReport::new(subject.name.clone(), Iteration::of(graph));

        graph.set_pruning(analyses.tables().iter().any(|it| it.id() == TypeId::of::<Pruning>()));
        let mut stop = self.interruption((graph, heads, analyses), &subject, &budget)?;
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
                let changed = self.unsearched.take();
                let changed =
                    changed.unwrap_or_else(|| self.searcher.index.update(graph, heads.table()));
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
        let stop = stop.unwrap_or(if is_saturated { Stop::Saturated } else { Stop::MaxIters });
        report.finish(stop, analyses.take_warnings());
        Ok(report)
    }

    /// Why a rebuilt graph should not be searched again.
    fn interruption(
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
