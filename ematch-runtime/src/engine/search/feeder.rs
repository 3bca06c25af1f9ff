//! The order in which the steps of a log are taken.
//!
//! In a large graph nearly every lookup misses the cache. Misses overlap only if their keys are known
//! ahead, and the key of an outer node holds the results of inner ones. So the steps of a *batch* of
//! matches are taken level by level: first all that need no result, then all that need only those.

use std::mem::{replace, swap};
use std::ops::{ControlFlow, Range};

use super::log::PENDING;
use super::{Log, LoggedStep};
use crate::egraph::{Array, ClassId, Graph, NodeId, PrefetchedSlots, prefetch};

/// While a log is sifted, marks the number of a step among those that are kept.
const KEPT: u32 = 1 << 30;
/// The steps that lie deeper than this are taken in order.
const LEVELS: usize = 6;
/// When steps are taken in order, their memory is fetched this many steps ahead.
const PREFETCH_DISTANCE: usize = 16;

/// What is done with the steps of a log.
pub(super) trait Taker {
    /// The graph that they are looked up in.
    fn graph(&self) -> &Graph;

    /// Gives the result of a step that needs no other, or ends the log. It is spared many of those
    /// that would change nothing.
    fn take(&mut self, step: &LoggedStep) -> ControlFlow<(), ClassId>;
}

/// Hands out the steps of logs. It only reads those, since they may lie in another core's cache.
#[derive(Debug, Default)]
pub(super) struct Feeder {
    /// What each step has given, or until then what stands for that.
    results: Array<ClassId>,
    /// Room for the steps of one level.
    level: Array<ReadyStep>,
    /// Room for the numbers of the steps that lie deeper than this level, and than the last.
    deeper: [Array<u32>; 2],
}

/// A step that needs no other, and how far its lookup has come.
#[derive(Clone, Copy, Debug)]
struct ReadyStep {
    step: LoggedStep,
    number: u32,
    lookup: PrefetchedSlots,
    guess: NodeId,
}

impl Feeder {
    /// Hands out each step once those that it needs have given their results.
    #[inline(always)]
    pub(super) fn feed(&mut self, log: &Log, taker: &mut impl Taker) -> ControlFlow<()> {
        let (steps, mut start) = (&log.steps[..], 0);
        self.results.resize(steps.len(), ClassId::NONE);
        self.results
            .iter_mut()
            .enumerate()
            .for_each(|(number, it)| *it = LoggedStep::result(number));
        for &end in &log.batch_ends {
            self.feed_by_level(steps, replace(&mut start, end)..end, taker)?;
        }
        let results = &mut self.results[..];
        for number in start..steps.len() {
            prefetch(steps, number + 4 * PREFETCH_DISTANCE);
            if let Some(mut later) = steps.get(number + PREFETCH_DISTANCE).copied() {
                later.prepare(taker.graph());
            }
            results[number] = taker.take(&steps[number].resolved(results))?;
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn feed_by_level(
        &mut self,
        steps: &[LoggedStep],
        batch: Range<usize>,
        taker: &mut impl Taker,
    ) -> ControlFlow<()> {
        let Some(&step) = steps[batch.clone()].first() else { return ControlFlow::Continue(()) };
        let (lookup, guess) = Default::default();
        let level = self.level.room(batch.len(), ReadyStep { step, number: 0, lookup, guess });
        let [mut deeper, mut spare] = self.deeper.each_mut().map(|it| it.room(batch.len(), 0));
        let results = &mut self.results[..];
        let numbered = (batch.start as u32..).zip(steps[batch.clone()].iter().copied());
        let (mut ready, mut waiting) = sort_out(taker.graph(), numbered, level, deeper);
        // The next batch is fetched meanwhile, a step for each step.
        let mut ahead = batch.end;
        for _ in 0..LEVELS {
            guess_nodes(taker.graph(), &mut level[..ready]);
            take_level(taker, &level[..ready], results, &steps[ahead.min(steps.len())..])?;
            if waiting == 0 {
                return ControlFlow::Continue(());
            }
            ahead += ready;
            swap(&mut deeper, &mut spare);
            let resolved =
                spare[..waiting].iter().map(|&it| (it, steps[it as usize].resolved(results)));
            (ready, waiting) = sort_out(taker.graph(), resolved, level, deeper);
        }
        for number in
            level[..ready].iter().map(|it| it.number).chain(deeper[..waiting].iter().copied())
        {
            results[number as usize] = taker.take(&steps[number as usize].resolved(results))?;
        }
        ControlFlow::Continue(())
    }
}

// Each pass over a level is a function of its own, where it has all the registers.

/// Puts the steps that are ready into `level` and starts to fetch their slots, and the numbers of the
/// others into `deeper`. Returns how many there are of each.
#[inline(never)]
fn sort_out(
    graph: &Graph,
    steps: impl Iterator<Item = (u32, LoggedStep)>,
    level: &mut [ReadyStep],
    deeper: &mut [u32],
) -> (usize, usize) {
    let (mut ready, mut waiting) = (0, 0);
    for (number, mut step) in steps {
        if let Some(lookup) = step.prepare(graph) {
            let place = &mut level[ready];
            (place.step, place.number, place.lookup) = (step, number, lookup);
            ready += 1;
        } else {
            deeper[waiting] = number;
            waiting += 1;
        }
    }
    (ready, waiting)
}

#[inline(never)]
fn guess_nodes(graph: &Graph, level: &mut [ReadyStep]) {
    level.iter_mut().for_each(|it| it.guess = graph.prefetch_node(it.lookup));
}

#[inline(never)]
fn take_level(
    taker: &mut impl Taker,
    level: &[ReadyStep],
    results: &mut [ClassId],
    to_fetch: &[LoggedStep],
) -> ControlFlow<()> {
    for (position, ReadyStep { step, number, guess, .. }) in level.iter().enumerate() {
        prefetch(to_fetch, position);
        let graph = taker.graph();
        let known = graph.confirm(*guess, (step.head, step.children), step.into);
        results[*number as usize] = match known.filter(|_| !graph.is_hidden_at_home(*guess)) {
            Some(class) => class,
            None => taker.take(step)?,
        };
    }
    ControlFlow::Continue(())
}

impl Log {
    /// Drops the steps that would change nothing from the log of a search that had no graph.
    /// Replaying the rest has the same effect. This only reads the graph, so threads can do it side
    /// by side.
    pub fn sift(&mut self, graph: &Graph) {
        let mut sieve = Sieve { graph, kept: Array::default() };
        _ = Feeder::default().feed(self, &mut sieve);
        self.steps = sieve.kept;
        self.batch_ends.clear();
    }
}

/// Keeps the steps that would change a graph, in the order in which they come.
struct Sieve<'g> {
    graph: &'g Graph,
    kept: Array<LoggedStep>,
}

impl Taker for Sieve<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    #[inline(always)]
    fn take(&mut self, step: &LoggedStep) -> ControlFlow<(), ClassId> {
        let mut step = *step;
        let (graph, mut result) = (self.graph, ClassId(self.kept.len() as u32 | KEPT));
        let canonical = |it: ClassId| if it.0 & KEPT == 0 { graph.find(it) } else { it };
        let [left, right] = [canonical(step.children[0]), canonical(step.children[1])];
        step.children = [left, right];
        if step.head != LoggedStep::UNION
            && (left.0 | right.0) & KEPT == 0
            && let Some(node) = graph.lookup(step.head, [left, right])
            && !graph.is_hidden_at_home(node)
        {
            result = graph.class_of(node);
            let other = if step.into == ClassId::NONE { result } else { canonical(step.into) };
            (step.head, step.children) = (LoggedStep::UNION, [other, result]);
        }
        if step.head != LoggedStep::UNION || step.children[0] != step.children[1] {
            let pending = |it: ClassId| ClassId(it.0 ^ KEPT ^ PENDING);
            self.kept.push(step.map(|it| if it.0 & KEPT == 0 { it } else { pending(it) }));
        }
        ControlFlow::Continue(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::egraph::HeadId;

    /// Notes the origin of each step that it is given, and adds its node to a graph.
    #[derive(Clone, Default)]
    struct Adder(Graph, Vec<u32>);

    impl Taker for Adder {
        fn graph(&self) -> &Graph {
            &self.0
        }

        fn take(&mut self, step: &LoggedStep) -> ControlFlow<(), ClassId> {
            self.1.push(step.origin);
            ControlFlow::Continue(self.0.add(step.head, step.children, step.into, 0).1)
        }
    }

    impl Adder {
        fn feed(&mut self, log: &Log) -> Vec<u32> {
            _ = Feeder::default().feed(log, self);
            std::mem::take(&mut self.1)
        }

        fn leaf(&mut self) -> ClassId {
            self.0.add_leaf(HeadId::new(1, false), ClassId::NONE, 0).1
        }
    }

    fn origins(log: &Log) -> Vec<u32> {
        log.steps.iter().map(|step| step.origin).collect()
    }

    /// Logs `f(f(…(class)))`. The origin of each step is its number.
    fn log_tower(log: &mut Log, mut class: ClassId, height: usize) {
        for number in log.len()..log.len() + height {
            let (head, children) = (HeadId::new(2, false), [class, ClassId::NONE]);
            let origin = number as u32;
            log.steps.push(LoggedStep { head, children, into: ClassId::NONE, origin, rule: 0 });
            class = LoggedStep::result(number);
        }
    }

    #[test]
    fn a_batch_is_taken_by_level_and_what_follows_it_in_order() {
        let (mut adder, mut log) = (Adder::default(), Log::default());
        [3, 2].into_iter().for_each(|height| log_tower(&mut log, adder.leaf(), height));
        log.end_batch();
        [2, 1].into_iter().for_each(|height| log_tower(&mut log, adder.leaf(), height));
        assert_eq!(adder.feed(&log), [0, 3, 1, 4, 2, 5, 6, 7]);
    }

    #[test]
    fn steps_below_the_last_level_get_their_results_too() {
        let (mut adder, mut log, height) = (Adder::default(), Log::default(), 3 * LEVELS);
        let leaf = adder.leaf();
        (0..2).for_each(|_| log_tower(&mut log, leaf, height));
        log.end_batch();
        assert_eq!(adder.feed(&log).len(), 2 * height);
        assert_eq!(adder.0.node_count(), 1 + height);
    }

    #[test]
    fn dropping_repeats_keeps_the_order_of_the_rest_within_and_across_batches() {
        let (mut adder, mut log) = (Adder::default(), Log::default());
        let [a, b, c] = [adder.leaf(), adder.leaf(), adder.leaf()];
        for batch in [[a, a, b], [b, c, a]] {
            batch.into_iter().for_each(|leaf| log_tower(&mut log, leaf, 2));
            log.end_batch();
        }
        let mut with_repeats = adder.clone();
        assert_eq!(with_repeats.feed(&log), [0, 2, 4, 1, 3, 5, 8, 9]);
        log.drop_repeats();
        assert_eq!(origins(&log), [0, 1, 3, 4, 5, 7, 8, 9, 11]);
        assert_eq!(adder.feed(&log), [0, 4, 1, 3, 5, 8, 9]);
        assert!(adder.0.nodes().eq(with_repeats.0.nodes()));
    }

    #[test]
    fn a_repeated_step_stays_if_it_joins_a_class_or_unites_two() {
        let (mut adder, mut log) = (Adder::default(), Log::default());
        let children = [adder.leaf(), adder.leaf()];
        for (head, into) in
            [(HeadId::new(2, false), children[0]), (LoggedStep::UNION, ClassId::NONE)]
        {
            log.steps.extend([LoggedStep { head, children, into, origin: 0, rule: 0 }; 2]);
        }
        log.drop_repeats();
        assert_eq!(log.len(), 4);
    }

    #[test]
    fn a_node_that_exists_can_join_the_class_of_a_kept_step() {
        let (mut adder, mut log) = (Adder::default(), Log::default());
        let [old, new] = [adder.leaf(), adder.leaf()];
        log_tower(&mut log, old, 1);
        adder.feed(&log);
        let joining = LoggedStep { into: LoggedStep::result(0), ..log.steps[0] };
        log.clear();
        log_tower(&mut log, new, 1);
        log.steps.push(joining);
        log.end_batch();
        log.sift(&adder.0);
        let union = log.steps[1];
        assert_eq!((union.head, union.children[0]), (LoggedStep::UNION, LoggedStep::result(0)));
    }

    #[test]
    fn sifting_drops_the_nodes_that_exist_and_keeps_the_order_of_the_rest() {
        let (mut adder, mut log) = (Adder::default(), Log::default());
        let leaves = [adder.leaf(), adder.leaf()];
        log_tower(&mut log, leaves[0], 2);
        adder.feed(&log);
        log.clear();
        leaves.into_iter().for_each(|leaf| log_tower(&mut log, leaf, 3));
        log.end_batch();
        let mut unsifted = adder.clone();
        assert_eq!(unsifted.feed(&log), [3, 4, 2, 5]);
        log.sift(&adder.0);
        assert_eq!(origins(&log), [3, 4, 2, 5]);
        assert_eq!(adder.feed(&log), [3, 4, 2, 5]);
        assert!(adder.0.nodes().eq(unsifted.0.nodes()));
    }
}
