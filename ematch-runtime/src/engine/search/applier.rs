//! Replaying a log on the graph, within limits.
//!
//! Only a step that adds a node or queues a union can trigger a rebuild or reach a limit on size.
//! So both happen at the same points whether or not the steps without effect were dropped first.

use std::mem::take;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::feeder::{Feeder, Taker};
use super::{Budget, Log, LoggedStep, Observer, Stop};
use crate::ablation::Technique;
use crate::egraph::{ClassId, Graph, HeadId, HeadTable, NodeId, Place};
use crate::engine::Threads;
use crate::hash::IndexMap;

/// An iteration rebuilds early once it has queued this many unions, and one for every
/// `NODES_PER_EARLY_UNION` nodes. Later matches then find their nodes instead of repeating them.
const EARLY_UNIONS: usize = 4096;
const NODES_PER_EARLY_UNION: usize = 8;
/// The log is replayed when it has this many steps.
pub(super) const BATCH: usize = 512;

/// Changes one graph during one iteration.
pub struct Applier<'a> {
    pub(super) graph: &'a mut Graph,
    budget: Budget<'a>,
    pub(super) observer: Option<&'a mut (dyn Observer + 'static)>,
    state: &'a mut Replay,
}

/// How far an iteration has come. One serves many iterations, which saves allocations.
#[derive(Debug, Default)]
pub struct Replay {
    /// If rules are counted: how many nodes and unions each has added in this iteration.
    pub additions: Vec<[usize; 2]>,
    /// The place of the match that is being applied, unless that is in the home scope.
    place: Option<Place>,
    /// Whether steps are counted, or have such a place.
    has_extras: bool,
    steps: usize,
    visits_left: usize,
    /// No limit is reached, and no rebuild is due, below these numbers of nodes and unions.
    next_check: (usize, usize),
    stop: Option<Stop>,
    feeder: Feeder,
    /// A warning for each rule that would have created an ill-formed op in this graph.
    pub refusals: IndexMap<usize, String>,
}

impl<'a> Applier<'a> {
    /// Starts an iteration on a graph of which a snapshot has just been taken.
    pub fn new(
        graph: &'a mut Graph,
        budget: Budget<'a>,
        observer: Option<&'a mut (dyn Observer + 'static)>,
        state: &'a mut Replay,
    ) -> Self {
        (state.steps, state.stop) = (0, None);
        state.visits_left = budget.visits;
        (state.place, state.has_extras) = (None, !state.additions.is_empty());
        let mut applier = Self { graph, budget, observer, state };
        applier.plan_next_check();
        applier
    }

    /// Reborrows the applier.
    pub fn reborrow(&mut self) -> Applier<'_> {
        let observer = self.observer.as_deref_mut();
        Applier { graph: self.graph, budget: self.budget, observer, state: self.state }
    }

    /// The graph as it is now.
    #[inline]
    pub fn graph(&self) -> &Graph {
        self.graph
    }

    /// About how many steps have been made.
    pub fn steps(&self) -> usize {
        self.state.steps
    }

    /// Why the iteration must end.
    pub fn stop(&self) -> Option<Stop> {
        self.state.stop
    }

    /// Rebuilds, so that later steps find their nodes instead of repeating them.
    pub fn rebuild(&mut self, threads: &Threads) {
        threads.rebuild(self.graph);
    }

    /// How many more nodes the searches of this iteration may visit.
    pub fn visits_left(&self) -> usize {
        self.state.visits_left
    }

    /// Learns that a search has visited so many nodes, at most [`Self::visits_left`].
    pub fn count_visits(&mut self, visits: usize) {
        self.state.visits_left -= visits;
    }

    /// Whether a match of this rule has been dropped for an ill-formed op.
    pub(super) fn has_refused(&self, rule: usize) -> bool {
        self.state.refusals.contains_key(&rule)
    }

    /// Keeps the warning for the first such match of a rule.
    pub(super) fn refuse(&mut self, rule: usize, warning: impl FnOnce() -> String) {
        self.state.refusals.entry(rule).or_insert_with(warning);
    }

    /// Ends the iteration, unless something else has.
    pub(super) fn halt(&mut self, reason: Stop) {
        self.state.stop.get_or_insert(reason);
    }

    /// How many steps a log may gather before it is replayed. With 0 it holds one match.
    pub(super) fn batch(&self) -> usize {
        if self.observer.is_none() && self.state.place.is_none() && self.state.stop.is_none() {
            BATCH
        } else {
            0
        }
    }

    /// Whether neither a limit nor the clock nor an interrupt has ended the iteration.
    pub fn may_go_on(&mut self) -> bool {
        self.state.stop = self.state.stop.or_else(|| self.budget.poll());
        self.state.stop.is_none()
    }

    /// Whether steps are neither counted, nor observed, nor placed outside the home scope.
    pub(super) fn is_plain(&self) -> bool {
        !self.state.has_extras && self.observer.is_none() && self.state.stop.is_none()
    }

    /// Sets the place of the steps that follow. `None` is their origin in the home scope.
    pub(super) fn move_to(&mut self, place: Option<Place>) {
        self.state.has_extras = place.is_some() || !self.state.additions.is_empty();
        self.state.place = place;
    }

    /// Makes the changes of a log.
    pub fn replay(&mut self, log: &Log, heads: &HeadTable) {
        self.state.steps += log.len();
        let mut feeder = take(&mut self.state.feeder);
        _ = feeder.feed(log, &mut Replayer { applier: self.reborrow(), heads });
        self.state.feeder = feeder;
    }

    /// Makes the changes of a log that holds one match, and tells the observer.
    pub(super) fn replay_observed(&mut self, log: &Log, heads: &HeadTable) {
        let mut results = SmallVec::<[(NodeId, ClassId); 8]>::new();
        for step in &log.steps {
            let resolve =
                |it| self.graph.find(LoggedStep::source(it).map_or(it, |step| results[step].1));
            let (node, class) = self.perform(step.map(resolve), heads);
            results.push((node, self.graph.find(class)));
        }
        self.observer.iter_mut().for_each(|it| it.applied(&log.steps, &results, self.graph));
        if self.is_check_due() {
            self.check();
        }
    }

    /// Makes the change of a step whose class ids are no results of others.
    #[inline(always)]
    fn perform(&mut self, step: LoggedStep, heads: &HeadTable) -> (NodeId, ClassId) {
        if self.state.has_extras {
            // As separate arguments the fields stay in registers on the common path.
            let LoggedStep { head, children, into, origin, rule } = step;
            return self.perform_with_extras(head, children, into, (origin, rule), heads);
        }
        self.change_at_home(step)
    }

    #[inline(always)]
    fn change_at_home(&mut self, step: LoggedStep) -> (NodeId, ClassId) {
        let (node, class) = self.change(step);
        if step.head != LoggedStep::UNION {
            self.show_at_home(node, step.origin);
        }
        (node, class)
    }

    /// Gives a node that a match in the home scope has found a place there, if it needs one.
    #[inline(always)]
    fn show_at_home(&mut self, node: NodeId, position: u32) {
        if self.graph.is_hidden_at_home(node) {
            self.bring_home(node, position);
        }
    }

    #[cold]
    fn bring_home(&mut self, node: NodeId, position: u32) {
        let home = self.graph.places().and_then(|places| places.at_home(position));
        home.into_iter().for_each(|it| self.graph.add_place(node, it));
    }

    #[inline(always)]
    fn change(&mut self, step: LoggedStep) -> (NodeId, ClassId) {
        if step.head == LoggedStep::UNION {
            self.graph.union(step.children[0], step.children[1]);
            return (NodeId::default(), step.children[0]);
        }
        self.graph.add_loosely(step.head, step.children, step.into, step.origin)
    }

    #[inline(never)]
    fn perform_with_extras(
        &mut self,
        head: HeadId,
        children: [ClassId; 2],
        into: ClassId,
        (origin, rule): (u32, u32),
        heads: &HeadTable,
    ) -> (NodeId, ClassId) {
        let step = LoggedStep { head, children, into, origin, rule };
        let (bound, unions) = (self.graph.node_bound(), self.graph.pending_unions());
        let (node, class) =
            if self.state.place.is_some() { self.change(step) } else { self.change_at_home(step) };
        let is_new = self.graph.node_bound() > bound;
        if let Some([all_nodes, all_unions]) = self.state.additions.get_mut(step.rule as usize) {
            *all_nodes += usize::from(is_new && !step.head.is_hidden());
            *all_unions += self.graph.pending_unions() - unions;
        }
        let has_place = head != LoggedStep::UNION && head != HeadId::PAIR;
        if let Some(place) = self.state.place.as_mut().filter(|_| has_place) {
            let anchored = heads[head].is_anchored;
            if anchored {
                place.position = place.position.max(place.ready);
                place.ready = place.position;
            }
            if is_new {
                self.graph.start_places(node);
            }
            self.graph.add_place(node, Place { anchored, ..*place });
        }
        (node, class)
    }

    /// Makes a change that no log has held. If a check is then due, the caller must see to it.
    #[inline(always)]
    pub(super) fn perform_now(&mut self, step: LoggedStep, heads: &HeadTable) -> ClassId {
        self.count_step();
        self.perform(step, heads).1
    }

    /// Counts a step that no log has held.
    #[inline(always)]
    pub(super) fn count_step(&mut self) {
        self.state.steps += 1;
    }

    #[inline(always)]
    pub(super) fn is_check_due(&self) -> bool {
        (self.graph.node_bound() > self.state.next_check.0)
            | (self.graph.pending_unions() > self.state.next_check.1)
    }

    /// Rebuilds if that is due, and returns whether the iteration must end.
    #[cold]
    pub(super) fn check(&mut self) -> bool {
        if self.graph.pending_unions() > self.state.next_check.1
            || self.budget.exceeded_by(self.graph).is_some()
        {
            // A sifted log holds classes in the place of nodes. If such a node dies, its class must
            // be united at once, so this rebuild leaves nothing pending.
            self.graph.rebuild();
            self.state.stop = self.budget.exceeded_by(self.graph);
        }
        self.plan_next_check();
        self.state.stop.is_some()
    }

    fn plan_next_check(&mut self) {
        let graph = &*self.graph;
        let room = (self.budget.nodes.saturating_sub(graph.node_count()))
            .min(self.budget.memory.saturating_sub(graph.memory()) / Graph::MAX_BYTES_PER_NODE)
            .min(graph.node_bound() / 4 + EARLY_UNIONS);
        let unions = EARLY_UNIONS + graph.node_bound() / NODES_PER_EARLY_UNION;
        self.state.next_check = (
            graph.node_bound() + room,
            if Technique::EarlyRebuilds.is_on() { unions } else { usize::MAX },
        );
    }
}

/// Makes the change of each step of a log, until the iteration must end.
struct Replayer<'a> {
    applier: Applier<'a>,
    heads: &'a HeadTable,
}

impl Taker for Replayer<'_> {
    fn graph(&self) -> &Graph {
        self.applier.graph
    }

    #[inline(always)]
    fn take(&mut self, step: &LoggedStep) -> ControlFlow<(), ClassId> {
        let (_, class) = self.applier.perform(*step, self.heads);
        if self.applier.is_check_due() && self.applier.check() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(class)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rebuild_in_the_middle_of_a_log_leaves_no_union_pending() {
        let mut graph = Graph::with_towers(1, 20);
        let [left, right] = graph.pending()[0];
        (0..2 * EARLY_UNIONS).for_each(|_| graph.union(left, right));
        let mut replay = Replay::default();
        assert!(!Applier::new(&mut graph, Budget::UNLIMITED, None, &mut replay).check());
        assert_eq!((graph.pending_unions(), graph.class_count()), (0, 21));
    }
}
