//! Saturating one iteration at a time, while the graph changes in between.

use std::mem::{swap, take};

use super::iteration::PlanCache;
use super::schedule::Schedule;
use super::{Analyses, Engine, GraphReport, Heads, Stop, Subject};
use crate::egraph::{Graph, Index};
use crate::ir::Error;

/// What a search of one graph with one rulebook keeps from step to step.
pub(crate) struct PausedSearch {
    index: Index,
    schedule: Schedule,
    /// Without them, each step would take time for every head.
    caches: Vec<PlanCache>,
    /// The size of the graph at the first step, on which the default limits depend.
    input_nodes: usize,
    /// The phase of the next step.
    pub(crate) phase: usize,
}

impl PausedSearch {
    /// Whether a rule had more matches than it was allowed when it last ran.
    pub(crate) fn was_cut(&self, rule: usize) -> bool {
        self.schedule.was_cut(rule)
    }

    /// Forgets which matches the rules have seen, after a step that did not see them all.
    fn forget_matches(&mut self) {
        self.index.reset();
        self.schedule.forget_matches();
    }
}

impl Engine<'_, '_> {
    /// The state for a first step on a rebuilt graph.
    pub(crate) fn paused(&mut self, graph: &mut Graph, analyses: &Analyses) -> PausedSearch {
        let input_nodes = graph.node_count();
        self.start(graph, analyses);
        let schedule = self.searcher.schedule.clone();
        PausedSearch {
            index: Index::default(),
            schedule,
            caches: Vec::new(),
            input_nodes,
            phase: 0,
        }
    }

    /// Runs one iteration of the current phase, unless a limit or the goal has been reached, and gives
    /// any reason to stop. [`Stop::Saturated`] is about that phase.
    ///
    /// With `allowances`, each rule may apply that many matches, and back-off plays no part.
    ///
    /// It takes the engine's caches, so each step needs a new engine.
    pub(crate) fn step(
        &mut self,
        (graph, heads, analyses): (&mut Graph, &mut Heads, &mut Analyses),
        subject: &mut Subject<'_>,
        paused: &mut PausedSearch,
        allowances: Option<Vec<usize>>,
        report: &mut GraphReport,
    ) -> Result<Option<Stop>, Error> {
        let (budget, backoff) = self.run.limits_for(paused.input_nodes);
        let Some(enabled) = self.run.phases.get(paused.phase) else {
            return Ok(Some(Stop::Saturated));
        };
        self.searcher.counts |= allowances.is_some();
        paused.schedule.steer(backoff, allowances, &self.run.phases);
        self.swap_state(paused);
        debug_assert_eq!(self.searcher.caches.len(), self.searcher.rules.parts.len());
        self.searcher.adopt(take(&mut paused.caches));
        self.unsearched = None;
        let outcome = match self.interruption((graph, heads, analyses), subject, &budget) {
            Ok(None) => self.iteration((graph, heads, analyses), subject, enabled, budget, report),
            stopped => stopped,
        };
        self.swap_state(paused);
        paused.caches = take(&mut self.searcher.caches);
        report.add_warnings(self.searcher.take_warnings());
        if !matches!(outcome, Ok(None | Some(Stop::Saturated | Stop::Goal | Stop::Hook))) {
            paused.forget_matches();
            self.start(graph, analyses);
        }
        report.add_warnings(analyses.take_warnings());
        outcome
    }

    fn swap_state(&mut self, paused: &mut PausedSearch) {
        swap(&mut self.searcher.index, &mut paused.index);
        swap(&mut self.searcher.schedule, &mut paused.schedule);
    }
}
