//! Keeping the facts of e-class analyses up to date.
//!
//! It runs beside the graph, between iterations, from the journal of what the rebuilds did.

mod edits;
mod members;
mod view;
mod visits;
mod worklist;

use std::any;
use std::mem::take;

pub(crate) use members::{Members, enode};
use view::GraphView;
use worklist::Worklist;

use super::search::{Addition, Budget, Observer};
use super::{Heads, Pruning};
use crate::egraph::{Aspect, ClassId, Graph, Journal, NodeId, TypeId, flags};
use crate::hash::{HashMap, IndexSet};
use crate::ir::{AnyKey, Error};
use crate::rules::{AnyAnalysis, Edit, FactSource, Facts, Id, Vocabulary};

/// Facts that never settle, such as growing intervals on a cycle, are left as they are after so
/// many visits for each node. What has been learnt by then still holds.
const VISITS_PER_NODE: usize = 512;
/// After that, so many more rounds get one visit for each node, so that other analyses make their changes.
const SPARE_ROUNDS: usize = 8;
/// Each time after so many visits for each node, the time limit or an interrupt may end them early.
const VISITS_PER_POLL: usize = 8;

/// The facts of some analyses about one graph.
#[derive(Clone, Default)]
pub struct Analyses {
    tables: Vec<Box<dyn Facts>>,
    /// Whether the order of a commutative op's operands may matter to one of them.
    minds_order: bool,
    /// Whether [`Pruning`] was asked for. It makes no facts, so it has no table.
    pub(super) prunes: bool,
    /// The languages of a user's e-graph.
    vocabulary: Vocabulary,
    /// The last journal that was read and some lists, kept to reuse their memory.
    journal: Journal,
    batch: Vec<FactSource>,
    due: Vec<Id>,
    edits: Vec<Edit>,
    members: Members,
    /// Whether the members are kept up to date even if no analysis runs.
    always_lists_members: bool,
    /// The nodes from this one on have yet to make their first facts.
    seen: usize,
    /// The nodes before that whose facts are to be made again.
    queue: Worklist,
    /// Whether a node has ever been visited before an operand had a fact. Until then the first fact
    /// of a class is news to no user, since those are visited later.
    has_lacked_operand: bool,
    /// The classes for which `modify` is due.
    changed: Worklist,
    /// Whether an analysis has pruned each class, so that `modify` is also due when it grows. It ends
    /// with the last such class.
    is_pruned: Vec<bool>,
    /// The first class that gave each key, by the number of the analysis and the class's type.
    keys: HashMap<(usize, TypeId, AnyKey), ClassId>,
    warnings: IndexSet<String>,
    record: Option<AdditionRecord>,
}

/// What an observer is told.
#[derive(Clone, Default)]
struct AdditionRecord {
    /// The node whose fact last changed that of each class.
    sources: HashMap<ClassId, NodeId>,
    additions: Vec<Addition>,
}

impl Analyses {
    /// Analyses that know nothing yet.
    pub fn new(analyses: &[AnyAnalysis]) -> Self {
        let mut this = Self::default();
        this.tables.reserve(analyses.len());
        analyses.iter().for_each(|analysis| this.start(analysis));
        this
    }

    /// No analyses yet, for an e-graph of terms in these languages.
    pub(crate) fn for_languages(vocabulary: Vocabulary) -> Self {
        Self { vocabulary, always_lists_members: true, ..Self::default() }
    }

    /// Adds an analysis, or replaces that of its type. The next rebuild computes its facts.
    pub(crate) fn start(&mut self, analysis: &AnyAnalysis) {
        if analysis.id() == any::TypeId::of::<Pruning>() {
            self.prunes = true;
            return;
        }
        match self.tables.iter().position(|table| table.id() == analysis.id()) {
            Some(number) => {
                self.tables[number] = analysis.table();
                self.keys.retain(|key, _| key.0 != number);
            }
            None => self.tables.push(analysis.table()),
        }
        self.minds_order |= !analysis.is_symmetric();
        self.seen = 0;
    }

    /// The facts of each analysis, by canonical class.
    pub fn tables(&self) -> &[Box<dyn Facts>] {
        &self.tables
    }

    pub(crate) fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub(crate) fn members(&self) -> &Members {
        &self.members
    }

    /// The warnings since the last call, each once.
    pub(super) fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.drain(..).collect()
    }

    /// Rebuilds the graph, and brings the facts and what they add to it up to date.
    #[inline]
    pub fn rebuild(
        &mut self,
        budget: &Budget<'_>,
        graph: &mut Graph,
        heads: &mut Heads,
    ) -> Result<(), Error> {
        graph.rebuild();
        if !self.tables.is_empty() {
            return self.update(budget, graph, heads);
        }
        if self.always_lists_members {
            graph.take_journal(&mut self.journal);
            self.members.update(graph, heads, &self.journal.losers);
        }
        Ok(())
    }

    /// Like [`rebuild`](Self::rebuild), and tells an observer. Returns whether that asks to stop.
    pub(super) fn rebuild_for(
        &mut self,
        observer: Option<&mut (dyn Observer + 'static)>,
        budget: &Budget<'_>,
        graph: &mut Graph,
        heads: &mut Heads,
    ) -> Result<bool, Error> {
        let Some(observer) = observer else {
            return self.rebuild(budget, graph, heads).map(|()| false);
        };
        self.record = Some(AdditionRecord::default());
        self.rebuild(budget, graph, heads)?;
        Ok(observer.rebuilt(self.record.take().unwrap_or_default().additions, graph, heads))
    }

    fn update(
        &mut self,
        budget: &Budget<'_>,
        graph: &mut Graph,
        heads: &mut Heads,
    ) -> Result<(), Error> {
        let nodes = graph.node_bound() + 16;
        let (mut visits, mut spare_rounds) = (VISITS_PER_NODE * nodes, 0..SPARE_ROUNDS);
        let mut poll_at = visits - VISITS_PER_POLL * nodes;
        loop {
            self.read_journal(graph, heads);
            self.make_facts(&mut visits, poll_at, graph, heads);
            while visits <= poll_at && poll_at > 0 {
                visits = if budget.poll().is_some() { 0 } else { visits };
                poll_at = visits.saturating_sub(VISITS_PER_POLL * nodes);
                self.make_facts(&mut visits, poll_at, graph, heads);
            }
            if visits == 0 {
                self.warnings.insert("the facts of an analysis do not settle".into());
                self.queue.drain().for_each(drop);
                visits = spare_rounds.next().map_or(0, |_| nodes);
            }
            let version = graph.version();
            let mut due = take(&mut self.due);
            due.clear();
            due.extend(self.changed.drain().map(|it| Id(ClassId(it))));
            due.iter().for_each(|class| graph.wake(class.0, Aspect::Facts));
            let outcome = if visits > 0 { self.modify(&due, graph, heads) } else { Ok(()) };
            self.due = due;
            graph.rebuild();
            if outcome.is_err() {
                self.read_journal(graph, heads);
            }
            if outcome.is_err() || graph.version() == version {
                return outcome;
            }
        }
    }

    fn read_journal(&mut self, graph: &mut Graph, heads: &Heads) {
        graph.link_uses();
        self.queue.admit(graph.node_bound());
        self.changed.admit(graph.class_bound());
        let mut journal = take(&mut self.journal);
        graph.take_journal(&mut journal);
        self.members.update(graph, heads, &journal.losers);
        journal.repaired.iter().for_each(|&node| self.enqueue(node));
        for &loser in &journal.losers {
            let winner = graph.find_often_stale(loser);
            for table in &mut self.tables {
                if table.absorb(winner.index(), loser.index()) {
                    self.changed.push(winner.0);
                }
            }
        }
        let winners = Vec::from_iter(self.changed.iter().map(|it| graph.find(ClassId(it))));
        winners.into_iter().for_each(|winner| self.enqueue_users(winner, graph));
        for &loser in journal.losers.iter().take_while(|_| !self.is_pruned.is_empty()) {
            let winner = graph.find_often_stale(loser);
            if self.has_pruned(loser) || self.has_pruned(winner) {
                self.changed.push(winner.0);
            }
        }
        self.journal = journal;
    }

    #[inline]
    fn has_pruned(&self, class: ClassId) -> bool {
        self.is_pruned.get(class.index()) == Some(&true)
    }

    #[inline]
    fn enqueue(&mut self, node: NodeId) {
        if node.index() < self.seen {
            self.queue.push(node.0);
        }
    }

    fn enqueue_users(&mut self, class: ClassId, graph: &Graph) {
        graph.users(class).for_each(|(user, ..)| self.enqueue(user));
    }

    /// How many nodes or classes are handed to a table at once, which spares each a dynamic call. One
    /// analysis may read what another has just done, so several take turns at each.
    fn batch_size(&self) -> usize {
        if self.tables.len() == 1 { flags::GROUP } else { 1 }
    }

    /// Makes the changes that the analyses want in some classes.
    fn modify(
        &mut self,
        mut classes: &[Id],
        graph: &mut Graph,
        heads: &mut Heads,
    ) -> Result<(), Error> {
        let mut edits = take(&mut self.edits);
        while !classes.is_empty() {
            let mut asked = self.batch_size().min(classes.len());
            for number in 0..self.tables.len() {
                let (members, vocabulary) = (&self.members, &self.vocabulary);
                let (tables, keys) = ([&self.tables[..], &[]], (number, &self.keys));
                let view = GraphView { graph, heads, members, vocabulary, tables, keys };
                asked = self.tables[number].modify(&view, &classes[..asked], &mut edits);
                if !edits.is_empty() {
                    let subject = (number, classes[asked - 1].0);
                    edits.drain(..).try_for_each(|it| self.apply(subject, it, graph, heads))?;
                }
            }
            classes = &classes[asked..];
        }
        self.edits = edits;
        Ok(())
    }
}
