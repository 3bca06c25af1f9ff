//! One iteration: each part searches the same snapshot, and applies what it finds.

use super::rulebook::LinkedRules;
use super::schedule::Schedule;
use super::search::{Applier, BANNED, Budget, Inputs, Log, Memos, Replay, Rows};
use super::settings::Run;
use super::waves::{PartSearch, Task};
use super::{Heads, RuleReport, Stop, Subject, Threads};
use crate::ablation::Technique;
use crate::egraph::{Changed, Entry, Graph, Index};
use crate::ir::Error;
use crate::pattern::plan::ROUNDS;
use crate::rules::{Facts, Matcher};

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
    /// The roots to search in this iteration, unless all.
    frontier: Option<Vec<Entry>>,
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
            frontier: None,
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
        for (part, state) in parts.clone().zip(&mut self.parts) {
            state.rows.extend(&part.1.tables, heads);
            schedule.prepare(part, enabled);
            // A rule that missed a snapshot has more to find than what has just changed.
            state.frontier = match changed {
                Changed::Few(changed) if schedule.agenda(part.0).earliest() == index.stamp() => {
                    graph.link_uses();
                    Some(part.1.frontier.roots(graph, heads, changed))
                }
                _ => None,
            };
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
                let roots: &[_] = match &state.frontier {
                    _ if agenda.earliest() == BANNED || !planned.has_round(round) => &[],
                    Some(frontier) => frontier,
                    None => all.get_or_insert_with(|| index.all()),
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
                let mut search = PartSearch {
                    part: planned,
                    round,
                    inputs,
                    heads,
                    memos: &mut state.memos,
                    applier: &mut applier,
                    agenda,
                    log: &mut self.log,
                };
                search.planned(roots, self.threads)?;
                if let Some(matcher) = general {
                    search.alone(Task::General(matcher))?;
                }
            }
        }
        let next = if Technique::SemiNaive.is_on() { index.next_stamp() } else { 0 };
        parts.for_each(|part| schedule.settle(part, next, &mut self.totals));
        Ok(applier.stop())
    }
}
