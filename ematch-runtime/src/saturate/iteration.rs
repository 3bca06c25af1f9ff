//! One iteration: each part searches the same snapshot, and applies what it finds.

use std::mem::take;

use super::rulebook::LinkedRules;
use super::schedule::Schedule;
use super::settings::Run;
use super::{RuleReport, Stop, Subject, Threads, waves};
use crate::ablation::Technique;
use crate::egraph::{Changed, Graph, Heads, Index};
use crate::interp::{Facts, Matcher};
use crate::ir::Error;
use crate::pattern::plan::ROUNDS;
use crate::search::{Applier, BANNED, Budget, Inputs, Log, Memos, Replay, Rows, Search, Store};

/// What one thread keeps from one search to the next.
pub(super) struct Searcher<'a> {
    rules: &'a LinkedRules<'a>,
    threads: &'a Threads,
    /// Whether matches must be counted.
    counts: bool,
    parts: Vec<PartState<'a>>,
    log: Log,
    replay: Replay,
    pub(super) index: Index,
    pub(super) schedule: Schedule,
    pub(super) totals: Vec<RuleReport>,
}

struct PartState<'a> {
    rows: Rows,
    memos: Memos,
    general: Option<Box<dyn Matcher + 'a>>,
}

impl<'a> Searcher<'a> {
    pub(super) fn new(
        rules: &'a LinkedRules<'a>,
        run: &Run<'_, '_>,
        threads: &'a Threads,
        heads: &mut Heads,
    ) -> Self {
        let parts = rules.parts.iter().map(|part| PartState {
            rows: Rows::new(&part.planned.tables, heads),
            memos: Memos::new(&part.planned.tables),
            general: part.general.as_ref().map(|general| general.matcher()),
        });
        let counts = run.settings.counts_rules || run.limits.backoff.is_some();
        let is_individual = counts || run.phases.iter().flatten().any(|is_enabled| !is_enabled);
        let counted = rules.rules.iter().filter(|_| run.settings.counts_rules);
        Self {
            rules,
            threads,
            counts,
            parts: parts.collect(),
            log: Log::default(),
            replay: Replay::default(),
            index: Index::default(),
            schedule: Schedule::new(rules, run.limits.backoff, is_individual),
            totals: counted.map(RuleReport::new).collect(),
        }
    }

    /// Starts on another graph.
    pub(super) fn restart(&mut self) {
        self.index.reset();
        self.schedule.restart();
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
        let parts = rules.parts.iter().map(|part| part.planned).enumerate();
        let mut frontiers = Vec::new();
        if let Changed::Few(changed) = changed {
            graph.link_uses();
            frontiers.extend(parts.clone().map(|(_, it)| it.frontier.roots(graph, heads, changed)));
        }
        for (part, state) in parts.clone().zip(&mut self.parts) {
            state.rows.extend(&part.1.tables, heads);
            schedule.prepare(part, enabled);
        }
        let has_places = graph.places().is_some();
        let detailed = self.counts || has_places || subject.observer.is_some();
        let mut applier =
            Applier::new(graph, budget, subject.observer.as_deref_mut(), &mut self.replay);

        let mut all = None;
        for round in 0..ROUNDS {
            // A search asks the graph for the places of nodes, which a rebuild would move.
            if !has_places && Technique::EarlyRebuilds.is_on() {
                applier.rebuild();
            }
            for (number, (part, state)) in rules.parts.iter().zip(&mut self.parts).enumerate() {
                let (planned, agenda) = (part.planned, schedule.agenda(number));
                let roots: &[_] = match (frontiers.get(number), agenda.earliest()) {
                    (_, since) if since == BANNED || !planned.has_round(round) => &[],
                    (Some(frontier), since) if since == index.stamp() => frontier,
                    _ => all.get_or_insert_with(|| index.all()),
                };
                let general = state.general.as_deref_mut();
                let general = general
                    .filter(|_| round == ROUNDS - 1 && agenda.has_other_than(&planned.covered));
                if applier.stop().is_some() || (roots.is_empty() && general.is_none()) {
                    continue;
                }
                let inputs = Inputs {
                    index,
                    facts,
                    arguments: subject.arguments,
                    tables: &planned.tables,
                    rows: &state.rows,
                    natives: &part.natives,
                    rules: &rules.rules[planned.rules.clone()],
                    covered: &planned.covered,
                    first_rule: planned.rules.start,
                    budget,
                    detailed,
                };
                let is_parallel = !detailed && waves::may_pay(roots, self.threads);
                if is_parallel {
                    let store = (&mut *heads, &mut state.memos, &mut applier);
                    *agenda = waves::search(
                        (planned, round),
                        inputs,
                        store,
                        take(agenda),
                        roots,
                        self.threads,
                    )?;
                }
                let store = Store::Exclusive(heads, &mut state.memos, applier.lend());
                let mut search = Search::new(inputs, store, take(agenda), &mut self.log);
                planned.search(&mut search, round, if is_parallel { &[] } else { roots });
                if let Some(matcher) = general {
                    search.run_general(matcher);
                }
                *agenda = search.finish()?.agenda;
            }
        }
        let next = if Technique::SemiNaive.is_on() { index.next_stamp() } else { 0 };
        parts.for_each(|part| schedule.settle(part, next, &mut self.totals));
        Ok(applier.stop())
    }
}
