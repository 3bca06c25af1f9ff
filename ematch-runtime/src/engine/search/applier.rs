//! Replaying a log on the graph, within limits.
//!
//! Only a step that adds a node or queues a union can trigger a rebuild or reach a limit on size.
//! So both happen at the same points whether or not the steps without effect were dropped first.

use super::log::Note;
use super::{Budget, Log, Observer, Step, Stop, Tally};
use crate::ablation::Technique;
use crate::egraph::{ClassId, Graph, HeadId, NodeId, Place};
use crate::engine::Heads;

/// An iteration rebuilds early once it has queued this many unions, and one for every
/// `NODES_PER_EARLY_UNION` nodes. Later matches then find their nodes instead of repeating them.
const EARLY_UNIONS: usize = 4096;
const NODES_PER_EARLY_UNION: usize = 8;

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
    /// The class that each step gave.
    classes: Vec<ClassId>,
    /// The node and class that each step of a log with notes gave.
    results: Vec<(NodeId, ClassId)>,
    steps: usize,
    visits_left: usize,
    /// How many rebuilds may have made class ids of the snapshot stale.
    rebuilds: usize,
    /// No limit is reached, and no rebuild is due, below these numbers of nodes and unions.
    quiet: (usize, usize),
    stop: Option<Stop>,
}

impl<'a> Applier<'a> {
    /// Starts an iteration on a graph of which a snapshot has just been taken.
    pub fn new(
        graph: &'a mut Graph,
        budget: Budget<'a>,
        observer: Option<&'a mut (dyn Observer + 'static)>,
        state: &'a mut Replay,
    ) -> Self {
        (state.steps, state.rebuilds, state.stop) = (0, 0, None);
        state.visits_left = budget.visits;
        let mut applier = Self { graph, budget, observer, state };
        applier.look_ahead();
        applier
    }

    /// The same applier, for a shorter while.
    pub fn lend(&mut self) -> Applier<'_> {
        let observer = self.observer.as_deref_mut();
        Applier { graph: self.graph, budget: self.budget, observer, state: self.state }
    }

    /// The graph as it is now.
    pub fn graph(&self) -> &Graph {
        self.graph
    }

    /// How many steps have been replayed without notes.
    pub fn steps(&self) -> usize {
        self.state.steps
    }

    /// Why the iteration must end.
    pub fn stop(&self) -> Option<Stop> {
        self.state.stop
    }

    /// Performs the unions so far, so that later steps find their nodes instead of repeating them.
    pub fn rebuild(&mut self) {
        self.state.rebuilds += usize::from(self.graph.pending_unions() > 0);
        self.graph.rebuild();
    }

    /// How many more nodes the searches of this iteration may visit.
    pub fn visits_left(&self) -> usize {
        self.state.visits_left
    }

    /// Learns that a search has visited so many nodes, at most [`Self::visits_left`].
    pub fn count_visits(&mut self, visits: usize) {
        self.state.visits_left -= visits;
    }

    /// Ends the iteration, unless something else has.
    pub(super) fn halt(&mut self, reason: Stop) {
        self.state.stop.get_or_insert(reason);
    }

    /// How many rebuilds may have made class ids of the snapshot stale.
    pub(super) fn rebuilds(&self) -> usize {
        self.state.rebuilds
    }

    /// Makes the changes of a log that has no notes.
    pub fn replay(&mut self, log: &Log) {
        self.state.steps += log.logged();
        let mut results = std::mem::take(&mut self.state.classes);
        results.clone_from(&log.lookahead.found);
        results.resize(log.steps.len(), ClassId::NONE);
        let mut is_stale = self.state.rebuilds != log.rebuilds;
        for (number, step) in log.steps.iter().enumerate() {
            let resolve = |class| {
                let class = Step::source(class).map_or(class, |step| results[step]);
                if is_stale { self.graph.find(class) } else { class }
            };
            let into = resolve(step.into);
            if results[number] != ClassId::NONE {
                if into != ClassId::NONE {
                    self.graph.union(into, resolve(results[number]));
                }
            } else {
                let children = [resolve(step.children[0]), resolve(step.children[1])];
                results[number] =
                    self.perform(Step { children, into, ..*step }, self.graph.origin(step.root)).1;
            }
            if self.is_check_due() {
                if self.check() {
                    break;
                }
                is_stale = self.state.rebuilds != log.rebuilds;
            }
        }
        self.state.classes = results;
    }

    /// Makes the changes of a log match by match, giving nodes their places and counting.
    pub(super) fn replay_in_detail(&mut self, log: &Log, heads: &Heads, tallies: &mut [Tally]) {
        self.state.results.clear();
        for (number, &Note { first_step, rule, mut place }) in log.notes.iter().enumerate() {
            let end = log.notes.get(number + 1).map_or(log.steps.len(), |next| next.first_step);
            let (nodes, unions) = (self.graph.node_count(), self.graph.pending_unions());
            for step in &log.steps[first_step..end] {
                let resolve = |class| {
                    self.graph
                        .find(Step::source(class).map_or(class, |step| self.state.results[step].1))
                };
                let (children, into) =
                    ([resolve(step.children[0]), resolve(step.children[1])], resolve(step.into));
                let (node, class) = self.perform(Step { children, into, ..*step }, place.position);
                self.state.results.push((node, class));
                if step.head != Step::UNION && step.head != HeadId::PAIR {
                    let anchored = heads.is_anchored(step.head);
                    if anchored {
                        place.position = place.position.max(place.ready);
                        place.ready = place.position;
                    }
                    self.graph.add_place(node, Place { anchored, ..place });
                }
            }
            tallies[rule].nodes += self.graph.node_count() - nodes;
            tallies[rule].unions += self.graph.pending_unions() - unions;
            if let Some(observer) = &mut self.observer {
                let (steps, results) =
                    (&log.steps[first_step..end], &self.state.results[first_step..]);
                observer.applied(first_step, steps, results, self.graph, heads);
            }
            if self.is_check_due() && self.check() {
                return;
            }
        }
    }

    /// Makes the change of a step whose class ids are canonical.
    #[inline(always)]
    fn perform(&mut self, step: Step, origin: u32) -> (NodeId, ClassId) {
        if step.head == Step::UNION {
            self.graph.union(step.children[0], step.children[1]);
            return (step.root, step.children[0]);
        }
        self.graph.add(step.head, step.children, step.into, origin)
    }

    /// Makes a change that no log has held. If a check is then due, the caller must see to it.
    #[inline(always)]
    pub(super) fn perform_now(&mut self, mut step: Step, origin: u32) -> ClassId {
        self.state.steps += 1;
        if self.state.rebuilds > 0 {
            let [left, right] = step.children;
            step.children = [self.graph.find(left), self.graph.find(right)];
            step.into = self.graph.find(step.into);
        }
        self.perform(step, origin).1
    }

    #[inline(always)]
    pub(super) fn is_check_due(&self) -> bool {
        (self.graph.node_bound() > self.state.quiet.0)
            | (self.graph.pending_unions() > self.state.quiet.1)
    }

    /// Rebuilds if that is due, and returns whether the iteration must end.
    #[cold]
    pub(super) fn check(&mut self) -> bool {
        if self.graph.pending_unions() > self.state.quiet.1
            || self.budget.exceeded_by(self.graph).is_some()
        {
            self.rebuild();
            self.state.stop = self.budget.exceeded_by(self.graph);
        }
        self.look_ahead();
        self.state.stop.is_some()
    }

    fn look_ahead(&mut self) {
        let graph = &*self.graph;
        let room = (self.budget.nodes.saturating_sub(graph.node_count()))
            .min(self.budget.memory.saturating_sub(graph.memory()) / Graph::MAX_BYTES_PER_NODE)
            .min(graph.node_bound() / 4 + EARLY_UNIONS);
        let unions = EARLY_UNIONS + graph.node_bound() / NODES_PER_EARLY_UNION;
        self.state.quiet = (
            graph.node_bound() + room,
            if Technique::EarlyRebuilds.is_on() { unions } else { usize::MAX },
        );
    }
}
