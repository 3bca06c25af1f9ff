//! Searching for the rules of one part: on this thread, or in a large graph on several.
//!
//! Threads take the roots in *waves*, each of which is some chunks, and a wave has three stages.
//!
//! 1. Each chunk is searched, and what its matches would add is logged. That reads only the snapshot.
//! 2. While most steps change nothing, each log's nodes are looked up and those steps are dropped.
//!    That reads the graph. While that does not pay, the first stage drops the repeats within a log.
//! 3. One thread replays what is left, in order, with any rebuilds that fall due. That gives the
//!    very graph that it would have made alone.
//!
//! All threads share the first two, and the first stage of a wave runs beside the last of the wave
//! before it. In the third, idle threads help with the sweeps of a rebuild, the growth of the hash
//! table and the wait for fresh pages.

use std::mem::{swap, take};

use rayon::prelude::*;

use super::rulebook::LinkedPart;
use super::search::{Agenda, Applier, Inputs, Log, Memos, ROOT_GROUP, RootFilter, Search, Store};
use super::{Heads, Threads};
use crate::egraph::{Entry, HeadTable, with_helpers};
use crate::ir::Error;
use crate::rules::Matcher;

/// With fewer roots, making a filter costs more than it spares.
const ROOTS_FOR_A_FILTER: usize = 128;
const MIN_ROOTS: usize = 2048;
/// A chunk of roots should make about this much work, in steps and roots.
const CHUNK_WORK: usize = 1 << 12;
/// Threads start only if this much work is to come.
const MIN_WORK: usize = 1 << 14;
/// A wave has so many chunks for each thread, and at least `MIN_CHUNKS`.
const CHUNKS_PER_THREAD: usize = 4;
const MIN_CHUNKS: usize = 16;
/// A graph with fewer nodes stays in one core's cache. Threads then pay only for `MIN_CACHED_WORK`,
/// and only if at most one in `WORK_PER_CHANGE` units of a sample has changed the graph.
/// Starting them for a larger graph that has stopped growing takes as much work.
const CACHED_NODES: usize = 1 << 16;
const MIN_CACHED_WORK: usize = 1 << 17;
const SAMPLE_WORK: usize = 1 << 14;
const WORK_PER_CHANGE: usize = 4;

/// Some roots, and what their matches do.
#[derive(Default)]
struct Chunk<'r> {
    roots: &'r [Entry],
    log: Log,
    /// How many nodes its search visited, unless that gave up.
    visits: Option<usize>,
}

impl Chunk<'_> {
    /// Returns `false` if the chunk must be searched again alone: its search gave up, or the limit
    /// on visits falls within it.
    fn replay(&self, applier: &mut Applier<'_>, heads: &HeadTable) -> bool {
        let visits = self.visits.filter(|&it| it <= applier.visits_left());
        if let Some(visits) = visits.filter(|_| applier.stop().is_none()) {
            applier.count_visits(visits);
            applier.replay(&self.log, heads);
        }
        visits.is_some()
    }
}

/// Looking up all steps costs each thread its share of a whole replay, and about half as much again,
/// since a shorter replay hides less of the search. It spares the replay of those that change nothing.
fn does_sifting_pay(steps: usize, changes: usize, threads: usize) -> bool {
    2 * steps.saturating_sub(changes) * threads > 3 * steps
}

/// The search of one part in one round.
pub(super) struct PartSearch<'s, 'g> {
    pub(super) part: &'s LinkedPart<'s>,
    pub(super) round: usize,
    /// What stands in for the part's filter of this round while some of its rules are banned.
    pub(super) narrowed_filter: Option<Box<RootFilter>>,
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
        if roots.len() >= ROOTS_FOR_A_FILTER {
            self.narrowed_filter = self.agenda.narrowed_filter(self.round, self.inputs.tables);
        }
        if !self.inputs.is_tracked && roots.len() >= MIN_ROOTS && threads.has_idle() {
            self.alone_until_threads_pay(roots, threads)
        } else {
            self.alone(Task::Planned(roots))
        }
    }

    /// How many roots the next chunk gets, after so many of them have made so much work.
    fn chunk_size(&self, last: usize, roots: usize, work: usize) -> usize {
        let size = (roots * CHUNK_WORK / work.max(1)).clamp(1, last * 2);
        if self.inputs.is_by_level { size.next_multiple_of(ROOT_GROUP) } else { size }
    }

    /// Finds and applies matches on this thread.
    pub(super) fn alone(&mut self, task: Task<'_>) -> Result<(), Error> {
        let store = Store::Exclusive(self.heads, self.memos, self.applier.reborrow());
        let mut search = Search::new(self.inputs, store, take(self.agenda), self.log);
        match (task, self.rest.as_deref_mut()) {
            (Task::Planned(roots), rest) => {
                search.rewriters = rest.map(|it| it as _);
                self.part.search(&mut search, self.round, roots, self.narrowed_filter.as_deref());
            }
            (Task::General, rest) => rest.into_iter().for_each(|it| search.run_general(it)),
            (Task::Deferred, rest) => {
                search.rewriters = rest.map(|it| it as _);
                search.apply_deferred();
            }
        }
        let outcome = search.finish();
        *self.agenda = outcome.agenda;
        outcome.error.map_or(Ok(()), Err)
    }

    fn alone_until_threads_pay(
        &mut self,
        mut roots: &[Entry],
        threads: &Threads,
    ) -> Result<(), Error> {
        let (mut size, mut all_work, first_effort) =
            (4 * ROOT_GROUP, 0, self.applier.graph().effort());
        // Rust that is not memoised runs on one thread, in order.
        while !roots.is_empty() && !self.agenda.has_called_rust && self.applier.may_go_on() {
            let (chunk, steps) = (split_off(&mut roots, size), self.applier.steps());
            self.alone(Task::Planned(chunk))?;
            let (work, graph) = (chunk.len() + self.applier.steps() - steps, self.applier.graph());
            (size, all_work) = (self.chunk_size(size, chunk.len(), work), all_work + work);
            let changes_little = (graph.effort() - first_effort) * WORK_PER_CHANGE <= all_work;
            let to_come = roots.len() * work / chunk.len();
            let do_threads_pay = if graph.node_bound() > CACHED_NODES {
                // Threads that have yet to start pay only for much work, or in a graph that grows.
                let must_repay_start = changes_little && !threads.have_started();
                to_come >= if must_repay_start { MIN_CACHED_WORK } else { MIN_WORK }
            } else {
                to_come >= MIN_CACHED_WORK && all_work >= SAMPLE_WORK && changes_little
            };
            if do_threads_pay && let Some(pool) = threads.pool() {
                // Replaying on a thread of the pool spares each wave a sleep and a cold cache.
                with_helpers(pool, || self.in_waves(&mut roots, size, threads.count()))?;
            }
        }
        self.alone(Task::Planned(roots))
    }

    /// Takes roots until there are none, the iteration must end, or a rule has called Rust.
    fn in_waves(
        &mut self,
        roots: &mut &[Entry],
        mut size: usize,
        threads: usize,
    ) -> Result<(), Error> {
        let (mut wave, mut next): (Vec<Chunk<'_>>, Vec<Chunk<'_>>) = Default::default();
        let mut sifts = false;
        while self.applier.may_go_on() {
            let chunks = MIN_CHUNKS.max(threads * CHUNKS_PER_THREAD);
            let wanted = if self.agenda.has_called_rust { 0 } else { chunks };
            // Chunks differ much in work, so a log that was kept would soon be as large as any.
            next.clear();
            next.resize_with(wanted.min(roots.len().div_ceil(size)), Chunk::default);
            next.iter_mut().for_each(|chunk| chunk.roots = split_off(roots, size));
            if wave.is_empty() && next.is_empty() {
                break;
            }
            let graph = self.applier.graph();
            let (effort, steps) = (graph.effort(), wave.iter().map(|it| it.log.len()).sum());
            let searched: usize = wave.iter().map(|it| it.roots.len()).sum();
            if searched > 0 {
                size = self.chunk_size(size, searched, searched + steps);
            }
            if sifts {
                wave.par_iter_mut().with_max_len(1).for_each(|chunk| chunk.log.sift(graph));
            }
            let replayed = self.replay_and_search(&wave, &mut next, sifts);
            for chunk in &wave[replayed..] {
                if !chunk.replay(self.applier, self.heads.table()) {
                    self.alone(Task::Planned(chunk.roots))?;
                }
            }
            sifts = does_sifting_pay(steps, self.applier.graph().effort() - effort, threads);
            swap(&mut wave, &mut next);
        }
        Ok(())
    }

    /// Returns how many chunks it replayed before one that must be searched again.
    fn replay_and_search(
        &mut self,
        wave: &[Chunk<'_>],
        next: &mut [Chunk<'_>],
        sifts: bool,
    ) -> usize {
        let Self { part, round, narrowed_filter, inputs, heads, memos, applier, agenda, .. } = self;
        let (heads, memos, visits) = (&**heads, &**memos, applier.visits_left());
        let search = |chunk: &mut Chunk<'_>| {
            let store = Store::Shared(heads, memos, visits);
            let mut search = Search::new(*inputs, store, Agenda::clone(agenda), &mut chunk.log);
            part.search(&mut search, *round, chunk.roots, narrowed_filter.as_deref());
            chunk.visits = Some(search.finish()).filter(|it| it.is_complete).map(|it| it.visits);
            if !sifts {
                chunk.log.drop_repeats();
            }
        };
        let replay = || {
            let first_left = wave.iter().position(|it| !it.replay(applier, heads.table()));
            first_left.unwrap_or(wave.len())
        };
        rayon::join(replay, || next.par_iter_mut().with_max_len(1).for_each(search)).0
    }
}

/// The first roots, as many as there are up to `count`.
fn split_off<'r>(roots: &mut &'r [Entry], count: usize) -> &'r [Entry] {
    roots.split_off(..count.min(roots.len())).expect("the range is within the slice")
}
