//! Searching for the rules of one part: on this thread, or in a large graph on several.
//!
//! In a *wave*, each thread searches some roots and looks up what their matches would add, without
//! changing anything. One thread then replays what is left, in order, which gives the very graph
//! that it would have made alone. That pays when most matches add nothing, so the search falls back
//! to one thread while they add much.

use std::mem::take;

use rayon::prelude::*;

use super::rulebook::LinkedPart;
use super::search::{Agenda, Applier, Inputs, Log, Memos, Search, Store};
use super::{Heads, Threads};
use crate::egraph::Entry;
use crate::ir::Error;
use crate::rules::Matcher;

const MIN_ROOTS: usize = 2048;
/// A chunk of roots should make about this much work, in steps and roots.
const CHUNK_WORK: usize = 1 << 12;
/// Threads start only once this much work has shown that they would pay, and more is to come.
const MIN_WORK: usize = 1 << 17;
const CHUNKS_PER_THREAD: usize = 16;
/// A wave pays if at most one in so many units of work changes the graph.
const WORK_PER_CHANGE: usize = 4;

/// The search of one part in one round.
pub(super) struct PartSearch<'s, 'g> {
    pub(super) part: &'s LinkedPart<'s>,
    pub(super) round: usize,
    pub(super) inputs: Inputs<'s>,
    pub(super) heads: &'s mut Heads,
    pub(super) memos: &'s mut Memos,
    pub(super) applier: &'s mut Applier<'g>,
    pub(super) agenda: &'s mut Agenda,
    pub(super) log: &'s mut Log,
    /// The general matcher, and the rewriters that the plan calls.
    pub(super) rest: Option<&'s mut dyn Matcher>,
}

/// What this thread is to search for alone.
pub(super) enum Task<'t> {
    Planned(&'t [Entry]),
    General,
    /// Nothing: it applies the matches that earlier searches have kept.
    Deferred,
}

impl PartSearch<'_, '_> {
    /// Finds and applies the matches of the part's plan.
    pub(super) fn planned(&mut self, roots: &[Entry], threads: &Threads) -> Result<(), Error> {
        if !self.inputs.is_tracked && roots.len() >= MIN_ROOTS && threads.has_idle() {
            self.in_waves(roots, threads)
        } else {
            self.alone(Task::Planned(roots))
        }
    }

    /// Finds and applies matches on this thread.
    pub(super) fn alone(&mut self, task: Task<'_>) -> Result<(), Error> {
        let store = Store::Exclusive(self.heads, self.memos, self.applier.reborrow());
        let mut search = Search::new(self.inputs, store, take(self.agenda), self.log);
        match (task, self.rest.as_deref_mut()) {
            (Task::Planned(roots), rest) => {
                search.rewriters = rest.map(|it| it as _);
                self.part.search(&mut search, self.round, roots);
            }
            (Task::General, rest) => rest.into_iter().for_each(|it| search.run_general(it)),
            (Task::Deferred, rest) => {
                search.rewriters = rest.map(|it| it as _);
                search.apply_deferred();
            }
        }
        *self.agenda = search.finish()?.agenda;
        Ok(())
    }

    fn in_waves(&mut self, mut roots: &[Entry], threads: &Threads) -> Result<(), Error> {
        let mut logs = vec![Log::default(); threads.count() * CHUNKS_PER_THREAD];
        let (mut chunk, mut is_parallel) = (256, false);
        let is_on_pool = threads.is_current();
        let mut total = (0, 0);
        while !roots.is_empty() && self.applier.stop().is_none() {
            // Rust that is not memoised runs on one thread, in order.
            is_parallel &= !self.agenda.has_called_rust;
            // Replaying on a thread of the pool spares each wave a sleep and a cold cache.
            if is_parallel && !is_on_pool {
                if let Some(pool) = threads.pool() {
                    return pool.install(|| self.in_waves(roots, threads));
                }
                is_parallel = false;
            }
            let size = roots.len().min(if is_parallel { chunk * logs.len() } else { chunk });
            let wave = roots.split_off(..size).expect("the range is within the slice");
            let (steps, effort) = (self.applier.steps(), self.applier.graph().effort());
            if is_parallel {
                self.wave(wave, chunk, &mut logs)?;
            } else {
                self.alone(Task::Planned(wave))?;
            }
            let work = wave.len() + self.applier.steps() - steps;
            let changes = self.applier.graph().effort() - effort;
            total = (total.0 + work, total.1 + changes);
            let pays = |(work, changes)| changes * WORK_PER_CHANGE <= work;
            let is_large = total.0 >= MIN_WORK && roots.len() * work / wave.len() >= 4 * MIN_WORK;
            is_parallel = pays((work, changes)) && (is_on_pool || (is_large && pays(total)));
            chunk = (wave.len() * CHUNK_WORK / work).clamp(1, chunk * 4);
        }
        Ok(())
    }

    /// A chunk that gave up, or in which the limit on visits falls, is searched again alone.
    fn wave(&mut self, roots: &[Entry], chunk: usize, logs: &mut [Log]) -> Result<(), Error> {
        let Self { part, round, inputs, heads, memos, applier, agenda, .. } = &*self;
        let search = |(roots, log): (&[Entry], &mut Log)| {
            let store = Store::Shared(heads, memos, applier);
            let mut search = Search::new(*inputs, store, Agenda::clone(agenda), log);
            part.search(&mut search, *round, roots);
            search.finish().ok().filter(|outcome| outcome.is_complete).map(|it| it.visits)
        };
        let chunks = roots.par_chunks(chunk).zip(&mut *logs).with_max_len(1);
        let visits: Vec<Option<usize>> = chunks.map(search).collect();
        for ((roots, log), visits) in roots.chunks(chunk).zip(logs).zip(visits) {
            if self.applier.stop().is_some() {
                break;
            } else if let Some(visits) = visits.filter(|&it| it <= self.applier.visits_left()) {
                self.applier.count_visits(visits);
                self.applier.replay(log, self.heads.table());
            } else {
                self.alone(Task::Planned(roots))?;
            }
        }
        Ok(())
    }
}
