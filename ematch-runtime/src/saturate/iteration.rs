//! One iteration: each part searches the same snapshot, and applies what it finds.

use std::borrow::Cow;

use super::rulebook::LinkedRules;
use super::schedule::Schedule;
use super::settings::Run;
use super::{RuleReport, Stop, Subject, Threads, waves};
use crate::egraph::{Changed, Graph, Heads, Index};
use crate::interp::{Facts, Matcher};
use crate::ir::Error;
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
        let (mut all, mut frontiers) = (None, Vec::new());
        if let Changed::Few(changed) = changed {
            graph.link_uses();
            let parts = rules.parts.iter();
            frontiers.extend(parts.map(|part| part.planned.frontier.roots(graph, heads, changed)));
        }
        let detailed = self.counts || graph.places().is_some() || subject.observer.is_some();
        let mut applier =
            Applier::new(graph, budget, subject.observer.as_deref_mut(), &mut self.replay);

        for (number, (part, state)) in rules.parts.iter().zip(&mut self.parts).enumerate() {
            let planned = part.planned;
            state.rows.extend(&planned.tables, heads);
            let mut agenda = schedule.lend(number, planned, enabled);
            let roots: &[_] = match (frontiers.get(number), agenda.earliest()) {
                (_, BANNED) => &[],
                (Some(frontier), since) if since == index.stamp() => frontier,
                _ => all.get_or_insert_with(|| -> Cow<'_, _> { index.all() }),
            };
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
            let mut rest = roots;
            if !detailed && waves::may_pay(roots, self.threads) {
                let store = (&mut *heads, &mut state.memos, &mut applier);
                agenda = waves::search(planned, inputs, store, agenda, roots, self.threads)?;
                rest = &[];
            }
            let mut tallies = agenda.tallies.iter().zip(&planned.covered);
            let general = state.general.as_mut();
            let general =
                general.filter(|_| tallies.any(|(it, covered)| !covered && it.since != BANNED));

            let store = Store::Exclusive(heads, &mut state.memos, applier.lend());
            let mut search = Search::new(inputs, store, agenda, std::mem::take(&mut self.log));
            planned.search(&mut search, rest);
            if let Some(matcher) = general {
                search.run_general(&mut **matcher);
            }
            let outcome = search.finish()?;
            self.log = outcome.log;
            schedule.settle(
                (number, planned),
                outcome.agenda,
                index.next_stamp(),
                &mut self.totals,
            );
            if applier.stop().is_some() {
                break;
            }
        }
        Ok(applier.stop())
    }
}
