//! Searching one large graph on several threads.
//!
//! In a *wave*, each thread searches some roots and looks up what their matches would add, without
//! changing anything. One thread then replays what is left, in order, which gives the very graph
//! that it would have made alone. That pays when most matches add nothing, so the search falls back
//! to one thread while they add much.

use rayon::prelude::*;

use super::Threads;
use super::rulebook::PlannedPart;
use crate::egraph::{Entry, Heads};
use crate::ir::Error;
use crate::search::{Agenda, Applier, Inputs, Log, Memos, Search, Store};

const MIN_ROOTS: usize = 2048;
/// A chunk of roots should make about this much work, in steps and roots.
const CHUNK_WORK: usize = 1 << 12;
/// Threads start only once this much work has shown that they would pay, and more is to come.
const MIN_WORK: usize = 1 << 17;
const CHUNKS_PER_THREAD: usize = 16;
/// A wave pays if at most one in so many units of work changes the graph.
const WORK_PER_CHANGE: usize = 4;

pub(super) fn may_pay(roots: &[Entry], threads: &Threads) -> bool {
    threads.has_idle() && roots.len() >= MIN_ROOTS
}

/// Finds and applies the matches of a part's plan.
pub(super) fn search(
    (part, round): (&PlannedPart<'_>, usize),
    inputs: Inputs<'_>,
    (heads, memos, applier): (&mut Heads, &mut Memos, &mut Applier<'_>),
    mut agenda: Agenda,
    mut roots: &[Entry],
    threads: &Threads,
) -> Result<Agenda, Error> {
    let mut logs = vec![Log::default(); threads.count() * CHUNKS_PER_THREAD];
    let (mut chunk, mut is_parallel) = (256, false);
    let is_on_pool = threads.is_current();
    let mut total = (0, 0);
    while !roots.is_empty() && applier.stop().is_none() {
        // A native that must be asked each time runs on one thread, in order.
        is_parallel &= !agenda.has_volatile;
        // Replaying on a thread of the pool spares each wave a sleep and a cold cache.
        if is_parallel && !is_on_pool {
            if let Some(pool) = threads.pool() {
                let store = (heads, memos, applier);
                return pool
                    .install(|| search((part, round), inputs, store, agenda, roots, threads));
            }
            is_parallel = false;
        }
        let size = if is_parallel { chunk * logs.len() } else { chunk };
        let wave = roots.split_off(..size.min(roots.len())).expect("the range is within the slice");
        let (steps, effort) = (applier.steps(), applier.graph().effort());

        let mut is_found = vec![false];
        if is_parallel {
            let (heads, memos, applier) = (&*heads, &*memos, &*applier);
            let search = |(roots, log): (&[Entry], &mut Log)| {
                let store = Store::Shared(heads, memos, applier);
                let mut search = Search::new(inputs, store, agenda.clone(), log);
                part.search(&mut search, round, roots);
                search.finish().is_ok_and(|outcome| outcome.is_complete)
            };
            let chunks = wave.par_chunks(chunk).zip(&mut logs).with_max_len(1);
            is_found = chunks.map(search).collect();
        }
        for ((roots, log), is_found) in wave.chunks(chunk).zip(&mut logs).zip(is_found) {
            if applier.stop().is_some() {
                break;
            } else if is_found {
                applier.replay(log);
            } else {
                let store = Store::Exclusive(heads, memos, applier.lend());
                let mut search = Search::new(inputs, store, agenda, log);
                part.search(&mut search, round, roots);
                agenda = search.finish()?.agenda;
            }
        }
        let work = wave.len() + applier.steps() - steps;
        let changes = applier.graph().effort() - effort;
        total = (total.0 + work, total.1 + changes);
        let pays = |(work, changes)| changes * WORK_PER_CHANGE <= work;
        let is_large = total.0 >= MIN_WORK && roots.len() * work / wave.len() >= 4 * MIN_WORK;
        is_parallel = pays((work, changes)) && (is_on_pool || (is_large && pays(total)));
        chunk = (wave.len() * CHUNK_WORK / work).clamp(1, chunk * 4);
    }
    Ok(agenda)
}
