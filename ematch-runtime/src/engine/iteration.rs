//! One iteration: each part searches the same snapshot, and applies what it finds.

use std::sync::Arc;

use super::roots::RootLists;
use super::rulebook::{LinkedRules, PlannedPart};
use super::schedule::Schedule;
use super::search::{Applier, Budget, Inputs, Log, Memos, Replay, Rows};
use super::settings::Run;
use super::waves::{PartSearch, Task};
use super::{Backoff, Heads, RuleReport, Stop, Subject, Threads};
use crate::ablation::Technique;
use crate::egraph::{Changed, Graph, Index};
use crate::ir::Error;
use crate::pattern::plan::ROUNDS;
use crate::rules::{Facts, Matcher};

/// What one thread keeps from one search to the next.
pub(super) struct Searcher<'a> {
    pub(super) rules: &'a LinkedRules<'a>,
    pub(super) threads: &'a Threads,
    /// Whether matches must be counted.
    pub(super) counts: bool,
    /// For each part its cache, and its matcher for what the plan leaves.
    pub(super) caches: Vec<PlanCache>,
    rests: Vec<Option<Box<dyn Matcher + 'a>>>,
    log: Log,
    replay: Replay,
    pub(super) index: Index,
    pub(super) schedule: Schedule,
    pub(super) totals: Vec<RuleReport>,
}

/// What a plan has worked out about one table of heads.
pub(super) struct PlanCache {
    plan: Arc<PlannedPart>,
    rows: Rows,
    memos: Memos,
}

impl<'a> Searcher<'a> {
    pub(super) fn new(
        rules: &'a LinkedRules<'a>,
        run: &Run<'_, '_>,
        threads: &'a Threads,
        heads: &mut Heads,
    ) -> Self {
        let caches = rules.parts.iter().map(|part| PlanCache {
            plan: Arc::clone(part.planned),
            rows: Rows::new(&part.planned.tables, &part.planned.constants, heads),
            memos: Memos::new(&part.planned.tables),
        });
        let rests = rules.parts.iter().map(|part| part.rest.as_ref().map(|rest| rest.matcher()));
        let counts = run.settings.counts_rules || run.limits.backoff.is_some();
        let counted = rules.rules.iter().filter(|_| run.settings.counts_rules);
        Self {
            rules,
            threads,
            counts,
            caches: caches.collect(),
            rests: rests.collect(),
            log: Log::default(),
            replay: Replay::default(),
            index: Index::default(),
            schedule: Schedule::new(rules, &run.phases),
            totals: counted.map(RuleReport::new).collect(),
        }
    }

    /// Starts on another graph.
    pub(super) fn restart(&mut self, backoff: Option<Backoff>) {
        self.index.reset();
        self.replay.refusals.clear();
        self.schedule.restart(backoff);
    }

    /// Goes on with the caches of an earlier searcher on the same heads, where the plan is the same.
    /// Both have the same parts, since a session belongs to one optimizer.
    pub(super) fn adopt(&mut self, earlier: Vec<PlanCache>) {
        for (own, earlier) in self.caches.iter_mut().zip(earlier) {
            if Arc::ptr_eq(&own.plan, &earlier.plan) {
                *own = earlier;
            } else {
                self.index.forget_tables();
            }
        }
    }

    /// The warnings of the rules since the last call.
    pub(super) fn take_warnings(&mut self) -> Vec<String> {
        self.replay.refusals.drain(..).map(|(_, warning)| warning).collect()
    }

    /// Whether the next snapshot may hold a new match. Rules that derive ops which none of them reads
    /// would otherwise pay for a last snapshot, the largest, only to find nothing in it.
    pub(super) fn may_find_more(&self, graph: &Graph, heads: &Heads) -> bool {
        !graph.has_left_alone(self.rules.frontier.kinds, heads.table())
            || !self.schedule.has_caught_up(self.index.next_stamp())
            || self.rules.parts.iter().any(|part| part.planned.has_general_rules)
    }

    /// Searches the snapshot that has just been taken. Returns why it was cut short, if it was.
    pub(super) fn iterate(
        &mut self,
        (graph, heads, facts): (&mut Graph, &mut Heads, &[Box<dyn Facts>]),
        changed: &Changed,
        enabled: &[bool],
        budget: Budget<'_>,
        subject: &mut Subject<'_>,
    ) -> Result<Option<Stop>, Error> {
        let Self { rules, index, schedule, .. } = self;
        let parts = rules.parts.iter().map(|part| &**part.planned).enumerate();
        for (part, cache) in parts.clone().zip(&mut self.caches) {
            cache.rows.extend(&part.1.tables, &part.1.shapes_by_name, heads);
            schedule.prepare(part, enabled);
        }
        let frontier = match changed {
            Changed::Few(changed) => Some(rules.frontier.roots(graph, heads, changed)),
            Changed::Many => None,
        };
        let is_tracked = self.counts || graph.places().is_some() || subject.observer.is_some();
        self.replay.additions.resize(self.totals.len(), [0; 2]);
        let mut applier =
            Applier::new(graph, budget, subject.observer.as_deref_mut(), &mut self.replay);

        let mut root_lists = RootLists::new(index, frontier);
        let passes = schedule.passes();
        // In a last round, which searches nothing, deferred matches are applied.
        let rounds = ROUNDS + usize::from(rules.parts.iter().any(|it| it.planned.defers));
        for (&pass, round) in passes.iter().flat_map(|pass| (0..rounds).map(move |it| (pass, it))) {
            if round == 0 && pass != passes[0] {
                parts.clone().for_each(|part| schedule.continue_with(pass, part));
            }
            if Technique::EarlyRebuilds.is_on() {
                applier.rebuild(self.threads);
            }
            for (number, (part, cache)) in rules.parts.iter().zip(&mut self.caches).enumerate() {
                let (planned, agenda) = (part.planned, schedule.agenda(number));
                let roots = root_lists.of(planned, agenda, round);
                let is_general = round == ROUNDS - 1
                    && planned.has_general_rules
                    && agenda.has_other_than(&planned.covered);
                let is_idle = roots.is_empty() && !is_general;
                if round < ROUNDS && (applier.stop().is_some() || is_idle) {
                    continue;
                }
                let inputs = Inputs {
                    index,
                    facts,
                    arguments: subject.arguments,
                    tables: &planned.tables,
                    rows: &cache.rows,
                    rules: &rules.rules[planned.rules.clone()],
                    covered: &planned.covered,
                    first_rule: planned.rules.start,
                    budget,
                    is_tracked,
                    defers: planned.defers && round < ROUNDS,
                    is_by_level: applier.graph().may_grow_large(),
                };
                let mut search = PartSearch {
                    part,
                    round,
                    narrowed_filter: None,
                    inputs,
                    heads,
                    memos: &mut cache.memos,
                    applier: &mut applier,
                    agenda,
                    log: &mut self.log,
                    rest: self.rests[number].as_deref_mut().map(|it| it as _),
                };
                if round == ROUNDS {
                    search.alone(Task::Deferred)?;
                    continue;
                }
                search.planned(roots, self.threads)?;
                if is_general {
                    search.alone(Task::General)?;
                }
            }
        }
        let next = if Technique::SemiNaive.is_on() { index.next_stamp() } else { 0 };
        parts.for_each(|part| schedule.settle(part, next, &mut self.totals));
        let stop = applier.stop();
        let additions = self.totals.iter_mut().zip(self.replay.additions.drain(..));
        additions.for_each(|(total, [nodes, unions])| total.add([0, nodes, unions, 0]));
        Ok(stop)
    }
}
