//! The state of a search: its roots, its log and its limits.

use std::cell::Cell;

use super::host::Created;
use super::log::Note;
use super::rows::RowsView;
use super::{Agenda, Applier, BANNED, Budget, Log, Memos, Rows, Stop};
use crate::egraph::{Entry, HeadId, Index, NodeId, Place};
use crate::engine::Heads;
use crate::ir::Error;
use crate::pattern::plan::Tables;
use crate::rules::{Facts, Native, RuleInfo};

/// The log is replayed when it has this many steps.
const BATCH: usize = 512;
/// A search that cannot replay gives up when its log has this many steps.
const SHARED_BATCH: usize = 1 << 18;
/// The clock is read after this many nodes have been visited.
const FUEL: usize = 1 << 14;

/// What a search only reads.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The snapshot.
    pub index: &'a Index,
    /// The facts of each analysis, as of the snapshot.
    pub facts: &'a [Box<dyn Facts>],
    /// The leaf of each argument of the function.
    pub arguments: &'a [Option<NodeId>],
    /// The tables of the part's plan.
    pub tables: &'a Tables,
    /// What they say about each head.
    pub rows: &'a Rows,
    /// The native of each site.
    pub natives: &'a [Native<'a>],
    /// The part's rules.
    pub rules: &'a [RuleInfo],
    /// Whether the plan covers each of them, so that a general matcher must leave it alone.
    pub covered: &'a [bool],
    /// The number of its first rule among those of all parts.
    pub first_rule: usize,
    /// When to stop.
    pub budget: Budget<'a>,
    /// Whether to count matches.
    pub detailed: bool,
}

/// What a search changes, or would change.
pub enum Store<'a> {
    /// The search has it to itself.
    Exclusive(&'a mut Heads, &'a mut Memos, Applier<'a>),
    /// Other threads search too. This one only writes its log, and gives up if it must do more.
    Shared(&'a Heads, &'a Memos, &'a Applier<'a>),
}

impl<'a> Store<'a> {
    fn applier(&self) -> &Applier<'a> {
        match self {
            Self::Exclusive(.., applier) => applier,
            Self::Shared(.., applier) => applier,
        }
    }
}

/// What a search hands back.
pub struct Outcome {
    /// What each rule did.
    pub agenda: Agenda,
    /// Whether it searched all its roots.
    pub is_complete: bool,
    /// How many nodes it visited.
    pub visits: usize,
}

/// A search for the rules of one part, in one snapshot.
pub struct Search<'a> {
    pub(super) inputs: Inputs<'a>,
    pub(super) index: &'a Index,
    pub(super) rows: RowsView<'a>,
    pub(super) store: Store<'a>,
    pub(super) agenda: Agenda,
    pub(super) log: &'a mut Log,
    /// The length of the log at which it is next flushed.
    batch: usize,
    /// The visits until the clock is next read.
    fuel: usize,
    /// The visits that the limit allows after those.
    reserve: usize,
    /// Whether steps skip the log. That is faster while the graph fits in the cache.
    pub(super) is_direct: bool,
    pub(super) root: NodeId,
    /// The origin of the root, if steps skip the log.
    pub(super) origin: u32,
    /// The planned rule that is being applied.
    pub(super) planned: usize,
    /// The occurrence of the root that is being matched.
    pub(super) place: Place,
    /// The latest `ready` of the nodes that a general matcher has seen at this root.
    pub(super) ready: Cell<u32>,
    /// The rule that is being applied.
    pub(super) rule: usize,
    /// Where the root of a general matcher stands in the snapshot.
    pub(super) general_root: usize,
    /// The ops that a general rewriter has created.
    pub(super) created: Vec<Created>,
    /// Whether a native may change the graph.
    pub(super) is_rewriting: bool,
    /// Whether the matches of a general matcher are only counted.
    pub(super) is_counting: bool,
    pub(super) has_stopped: bool,
    error: Option<Error>,
}

impl<'a> Search<'a> {
    /// A search in which each rule of the part may do what its tally says.
    pub fn new(inputs: Inputs<'a>, store: Store<'a>, agenda: Agenda, log: &'a mut Log) -> Self {
        log.clear();
        let visits = store.applier().visits_left();
        Self {
            inputs,
            index: inputs.index,
            rows: RowsView::new(inputs.rows),
            batch: BATCH,
            has_stopped: matches!(&store, Store::Exclusive(.., it) if it.stop().is_some()),
            is_direct: !inputs.detailed
                && matches!(&store, Store::Exclusive(.., it) if it.stop().is_none() && !it.graph().is_large()),
            store,
            agenda,
            log,
            fuel: visits.min(FUEL),
            reserve: visits.saturating_sub(FUEL),
            root: NodeId::default(),
            origin: 0,
            planned: 0,
            place: Place::default(),
            ready: Cell::new(0),
            rule: 0,
            general_root: 0,
            created: Vec::new(),
            is_rewriting: false,
            is_counting: false,
            error: None,
        }
    }

    /// Runs `search` once for each occurrence of each root, until the search has to stop.
    #[inline]
    pub fn each_root<T: Copy>(
        &mut self,
        roots: impl Iterator<Item = (&'a Entry, T)>,
        mut search: impl FnMut(&mut Self, &'a Entry, T),
    ) {
        for (root, extra) in roots {
            self.root = root.node;
            if self.inputs.detailed {
                for place in self.places_of_root() {
                    self.place = place;
                    self.ready.set(place.ready);
                    search(self, root, extra);
                }
            } else {
                if let Store::Exclusive(.., applier) = &self.store
                    && self.is_direct
                {
                    self.origin = applier.graph().origin(root.node);
                }
                search(self, root, extra);
            }
            self.burn(1);
            if self.has_stopped {
                return;
            }
        }
    }

    fn places_of_root(&self) -> smallvec::SmallVec<[Place; 1]> {
        let Some(graph) = self.applier().map(Applier::graph) else {
            return smallvec::SmallVec::new();
        };
        let original = false;
        match graph.places() {
            Some(places) => {
                places.of(self.root).iter().map(|&it| Place { original, ..it }).collect()
            }
            None => [Place { position: graph.origin(self.root), ..Place::default() }].into(),
        }
    }

    /// Ends the search. Unless the store is shared, all that was logged has then been applied, and
    /// its visits have been counted.
    pub fn finish(mut self) -> Result<Outcome, Error> {
        self.flush();
        let visits = self.store.applier().visits_left() - (self.fuel + self.reserve);
        if let Store::Exclusive(.., applier) = &mut self.store {
            applier.count_visits(visits);
        }
        let outcome = Outcome { agenda: self.agenda, is_complete: !self.has_stopped, visits };
        self.error.map_or(Ok(outcome), Err)
    }

    /// Ends the search with an error, which is blamed on the rule that is being applied.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.abort(self.inputs.rules[self.rule].blame(error));
    }

    /// Ends the search with an error, unless it has one.
    pub(super) fn abort(&mut self, error: Error) {
        self.error.get_or_insert(error);
        self.stop();
    }

    /// With every rule banned, all loops are empty and the search unwinds at once.
    #[cold]
    pub(super) fn stop(&mut self) {
        (self.has_stopped, self.is_direct) = (true, false);
        self.agenda.set_all(BANNED);
    }

    #[inline]
    pub(super) fn heads(&self) -> &Heads {
        match &self.store {
            Store::Exclusive(heads, ..) => heads,
            Store::Shared(heads, ..) => heads,
        }
    }

    #[inline]
    pub(super) fn memos(&self) -> &Memos {
        match &self.store {
            Store::Exclusive(_, memos, _) => memos,
            Store::Shared(_, memos, _) => memos,
        }
    }

    pub(super) fn applier(&self) -> Option<&Applier<'a>> {
        match &self.store {
            Store::Exclusive(.., applier) => Some(applier),
            Store::Shared(..) => None,
        }
    }

    #[inline]
    pub(super) fn burn(&mut self, fuel: usize) {
        match self.fuel.checked_sub(fuel) {
            Some(rest) => self.fuel = rest,
            None => self.refuel(fuel),
        }
    }

    /// It is called between matches, so all that the log holds can be applied before a stop. That
    /// makes the limit on visits cut at the same match however the roots were shared out.
    #[cold]
    fn refuel(&mut self, visits: usize) {
        let left = (self.fuel + self.reserve).checked_sub(visits);
        (self.fuel, self.reserve) =
            left.map_or((0, 0), |it| (it.min(FUEL), it.saturating_sub(FUEL)));
        let exhaustion = left.is_none().then_some(Stop::MaxSearch);
        let Some(reason) = self.inputs.budget.poll().or(exhaustion) else { return };
        self.flush();
        if let Store::Exclusive(.., applier) = &mut self.store {
            applier.halt(reason);
        }
        self.stop();
    }

    #[inline(never)]
    fn flush(&mut self) {
        let (heads, applier) = match &mut self.store {
            Store::Exclusive(heads, _, applier) => (heads, applier),
            Store::Shared(..) if self.has_stopped || self.log.len() > SHARED_BATCH => {
                return self.stop();
            }
            Store::Shared(.., applier) => {
                self.log.look_ahead(applier.graph(), applier.rebuilds());
                self.log.drop_known();
                return self.batch = self.log.len() + BATCH;
            }
        };
        if self.has_stopped {
            // The last match may be incomplete.
        } else if self.inputs.detailed {
            applier.replay_in_detail(self.log, heads, &mut self.agenda.tallies);
        } else {
            if applier.graph().is_large() {
                self.log.look_ahead(applier.graph(), applier.rebuilds());
            }
            applier.replay(self.log);
        }
        self.log.clear();
        if applier.stop().is_some() {
            applier.observer.iter_mut().for_each(|observer| observer.discard());
            self.stop();
        }
    }

    /// Whether a node may be matched from the root's scope, and if so when it is ready.
    pub(super) fn ready_of(&self, entry: &Entry) -> Option<u32> {
        let places = self.applier().and_then(|applier| applier.graph.places());
        let Some(places) = places.filter(|_| entry.head != HeadId::PAIR) else { return Some(0) };
        places.visible(entry.node, self.place.scope).map(|place| place.ready)
    }

    /// Starts to apply a rule, unless the search has to stop or the rule has had its share.
    #[inline]
    pub(super) fn begin(&mut self, rule: usize, planned: Option<usize>, nodes: &[&Entry]) -> bool {
        if self.log.len() >= self.batch {
            self.flush();
        }
        self.rule = rule;
        !self.has_stopped && (!self.inputs.detailed || self.note(rule, planned, nodes))
    }

    #[inline(never)]
    fn note(&mut self, rule: usize, planned: Option<usize>, nodes: &[&Entry]) -> bool {
        let latest = |latest: u32, node: &&Entry| Some(latest.max(self.ready_of(node)?));
        // A general matcher has seen its other nodes already.
        let unseen = if planned.is_some() { nodes } else { &nodes[..1] };
        let Some(ready) = unseen.iter().try_fold(self.ready.get(), latest) else { return false };
        let tally = &mut self.agenda.tallies[rule];
        if tally.allowance.is_some_and(|allowance| tally.matches >= allowance) {
            tally.was_cut = true;
            self.agenda.follow_tallies(self.inputs.tables);
            return false;
        }
        tally.matches += 1;
        let place = Place { ready, ..self.place };
        self.log.notes.push(Note { first_step: self.log.len(), rule, place });
        if let Store::Exclusive(.., Applier { observer: Some(observer), .. }) = &mut self.store {
            let planned = planned.map(|planned| &self.inputs.tables.rules[planned]);
            observer.matched(self.inputs.first_rule + rule, planned, nodes);
        }
        true
    }
}
