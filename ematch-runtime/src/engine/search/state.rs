//! The state of a search: its roots, its log and its limits.

use std::mem::take;

use smallvec::SmallVec;

use super::applier::BATCH;
use super::host::{Created, Reads};
use super::rows::RowsView;
use super::{Agenda, Applier, BANNED, Budget, Log, Memos, RootFilter, Rows, Stop};
use crate::egraph::{
    ClassId, Entry, Graph, Groups, HeadId, Index, JoinTable, NodeId, Place, Places, Reach, Stamp,
    flags,
};
use crate::engine::Heads;
use crate::ir::Error;
use crate::pattern::plan::Tables;
use crate::rules::{Facts, Matcher, RuleInfo};

/// So many roots are filtered at once.
pub const ROOT_GROUP: usize = flags::GROUP;
/// A search that cannot replay gives up when its log has this many steps.
const SHARED_STEPS: usize = 1 << 18;
/// The clock is read after this many nodes have been visited.
const FUEL: usize = 1 << 14;
/// How many join tables a search remembers.
pub(super) const RECENT_TABLES: usize = 8;

/// A join table, with the number of its key, its class and the latest stamp there.
#[derive(Clone, Copy)]
pub(super) struct RecentTable<'a> {
    pub(super) key: u32,
    pub(super) class: ClassId,
    pub(super) newest: Stamp,
    pub(super) table: &'a JoinTable,
}

/// Some nodes, and what tells the roots among them.
pub type Roots<'a, 'f> = (&'a [Entry], &'f RootFilter);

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
    /// The part's rules.
    pub rules: &'a [RuleInfo],
    /// Whether the plan covers each of them, so that a general matcher must leave it alone.
    pub covered: &'a [bool],
    /// The number of its first rule among those of all parts.
    pub first_rule: usize,
    /// When to stop.
    pub budget: Budget<'a>,
    /// Whether each match is counted, checked against scopes and shown to any observer.
    pub is_tracked: bool,
    /// Whether matches are kept in the agenda, for a later search to apply.
    pub defers: bool,
    /// Whether the steps of each batch are taken by level. A batch then ends with each
    /// [group](ROOT_GROUP) of roots, so that the order is the same however groups are shared out.
    pub is_by_level: bool,
}

/// What a search changes, or would change.
pub enum Store<'a> {
    /// The search has it to itself.
    Exclusive(&'a mut Heads, &'a mut Memos, Applier<'a>),
    /// Another thread may be changing the graph. This search, which is not tracked, only writes its
    /// log, and gives up if it must do more or visit more than so many nodes.
    Shared(&'a Heads, &'a Memos, usize),
}

impl Store<'_> {
    fn visits_left(&self) -> usize {
        match self {
            Self::Exclusive(.., applier) => applier.visits_left(),
            Self::Shared(.., visits) => *visits,
        }
    }
}

/// The way that a step takes to the graph.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// It is made at once, which is faster while the graph fits in the cache.
    Direct,
    /// Likewise, and it is counted or has a place outside the home scope.
    DirectWithExtras,
    Logged,
}

impl Route {
    pub(super) fn to(store: &Store<'_>, inputs: &Inputs<'_>) -> Self {
        match store {
            Store::Exclusive(.., it) if inputs.is_by_level || it.graph().is_large() => Self::Logged,
            Store::Exclusive(.., it) if it.is_plain() => Self::Direct,
            Store::Exclusive(.., it) if it.stop().is_none() && it.observer.is_none() => {
                Self::DirectWithExtras
            }
            _ => Self::Logged,
        }
    }
}

/// What a search hands back.
pub struct SearchOutcome {
    /// What each rule did.
    pub agenda: Agenda,
    /// Whether it searched all its roots.
    pub is_complete: bool,
    /// How many nodes it visited.
    pub visits: usize,
    /// What ended it, if a rule failed.
    pub error: Option<Error>,
}

/// A search for the rules of one part, in one snapshot.
pub struct Search<'a> {
    pub(super) inputs: Inputs<'a>,
    pub(super) index: &'a Index,
    pub(super) groups: Groups<'a>,
    pub(super) rows: RowsView<'a>,
    /// For some join keys, the table that was last probed. An inner loop probes one many times.
    pub(super) recent_tables: [Option<RecentTable<'a>>; RECENT_TABLES],
    pub(super) store: Store<'a>,
    pub(super) agenda: Agenda,
    pub(super) log: &'a mut Log,
    /// The records of the memos, or a copy of them if the store is shared.
    pub(super) records: Vec<u32>,
    /// The rewriters that the plan calls. Only a search with an exclusive store has them.
    pub(crate) rewriters: Option<&'a mut dyn Matcher>,
    /// What the Rust that is running has created and read. Their memory serves the next call.
    pub(super) created: Created,
    pub(super) reads: Reads,
    /// The length of the log at which it is next flushed. It is 0 once the search has stopped.
    pub(super) batch: usize,
    /// The visits until the clock is next read.
    fuel: usize,
    /// The visits that the limit allows after those.
    reserve: usize,
    pub(super) route: Route,
    pub(super) has_scopes: bool,
    pub(super) root: NodeId,
    /// The position in the program of the occurrence of the root that is being matched.
    pub(super) origin: u32,
    /// The place of that occurrence, unless the graph has no scopes or it is in the home scope.
    pub(super) place: Option<Place>,
    /// The rule that is being applied.
    pub(super) rule: usize,
    /// How many matches have ended the loops above them.
    pub(super) witnesses: usize,
    pub(super) has_stopped: bool,
    error: Option<Error>,
}

impl<'a> Search<'a> {
    /// A search in which each rule of the part may do what its tally says.
    #[inline(always)]
    pub fn new(inputs: Inputs<'a>, mut store: Store<'a>, agenda: Agenda, log: &'a mut Log) -> Self {
        log.clear();
        let visits = store.visits_left();
        let (records, has_scopes, batch) = match &mut store {
            Store::Exclusive(_, memos, applier) => {
                (take(&mut memos.records), applier.graph().places().is_some(), applier.batch())
            }
            Store::Shared(_, memos, _) => (memos.records.clone(), false, BATCH),
        };
        Self {
            records,
            inputs,
            index: inputs.index,
            groups: inputs.index.groups(),
            rows: RowsView::new(inputs.rows),
            recent_tables: [None; RECENT_TABLES],
            rewriters: None,
            created: Created::default(),
            reads: Reads::default(),
            has_scopes,
            batch,
            has_stopped: matches!(&store, Store::Exclusive(.., it) if it.stop().is_some()),
            route: Route::to(&store, &inputs),
            store,
            agenda,
            log,
            fuel: visits.min(FUEL),
            reserve: visits.saturating_sub(FUEL),
            root: NodeId::default(),
            origin: 0,
            place: None,
            rule: 0,
            witnesses: 0,
            error: None,
        }
    }

    /// Runs `search` at each root that the filter admits, until the search has to stop.
    #[inline]
    pub fn each_root(
        &mut self,
        (roots, filter): Roots<'a, '_>,
        mut search: impl FnMut(&mut Self, &'a Entry),
    ) {
        let since = self.agenda.earliest();
        for group in roots.chunks(ROOT_GROUP) {
            let admitted = filter.admitted(group, self.groups, since);
            if self.inputs.is_by_level {
                for root in flags::positions(admitted).map(|position| &group[position]) {
                    self.index.prefetch_origin(root);
                    if filter.looks_below_roots() {
                        root.children.into_iter().for_each(|it| self.groups.prefetch_members(it));
                    }
                }
            }
            for root in flags::positions(admitted).map(|position| &group[position]) {
                if !self.has_stopped {
                    self.at_root(
                        root,
                        #[inline(always)]
                        |this| search(this, root),
                    );
                }
            }
            if self.inputs.is_by_level {
                self.flush();
            }
        }
    }

    /// Runs `search` once for each occurrence of a root in the program.
    #[inline(always)]
    pub(super) fn at_root(&mut self, root: &Entry, mut search: impl FnMut(&mut Self)) {
        self.root = root.node;
        self.origin = self.index.origin(root);
        if self.has_scopes
            && self.graph().places().is_some_and(|it| it.reach(root.node) != Reach::AtHome)
        {
            self.at_each_place(&mut search);
        } else {
            search(self);
        }
        self.burn(1);
    }

    #[inline(never)]
    fn at_each_place(&mut self, search: &mut dyn FnMut(&mut Self)) {
        let home = self.graph().places().and_then(Places::home);
        for place in self.graph().places_of(self.root).unwrap_or_default() {
            self.origin = place.position;
            self.place = (Some(place.scope) != home).then_some(Place { original: false, ..place });
            search(self);
        }
        self.place = None;
    }

    /// Ends the search. Unless the store is shared, all that was logged has then been applied, and
    /// its visits have been counted. It hands over the agenda, so nothing may follow. It does not take
    /// the search itself, which is large enough for a move to show in small graphs.
    #[inline]
    pub fn finish(&mut self) -> SearchOutcome {
        self.flush();
        let visits = self.store.visits_left() - (self.fuel + self.reserve);
        if let Store::Exclusive(_, memos, applier) = &mut self.store {
            memos.records = take(&mut self.records);
            applier.count_visits(visits);
        }
        let (agenda, error) = (take(&mut self.agenda), self.error.take());
        SearchOutcome { agenda, is_complete: !self.has_stopped, visits, error }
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
        (self.has_stopped, self.route, self.batch) = (true, Route::Logged, 0);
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

    #[inline]
    pub(super) fn graph(&self) -> &Graph {
        self.applier().expect("a search that is tracked or calls Rust has the graph").graph()
    }

    #[inline]
    pub(super) fn applier(&self) -> Option<&Applier<'a>> {
        match &self.store {
            Store::Exclusive(.., applier) => Some(applier),
            Store::Shared(..) => None,
        }
    }

    #[inline]
    pub(super) fn burn(&mut self, visits: usize) {
        match self.fuel.checked_sub(visits) {
            Some(rest) => self.fuel = rest,
            None => self.refuel(visits),
        }
    }

    /// Counts the visits of a loop over some nodes, and returns those.
    #[inline(always)]
    pub(super) fn visit(&mut self, members: &'a [Entry]) -> &'a [Entry] {
        self.burn(members.len());
        members
    }

    /// It is called between matches, so all that the log holds can be applied before a stop. That
    /// makes the limit on visits cut at the same match however the roots were shared out.
    #[cold]
    #[inline(never)]
    fn refuel(&mut self, visits: usize) {
        let left = (self.fuel + self.reserve).checked_sub(visits);
        (self.fuel, self.reserve) =
            left.map_or((0, 0), |it| (it.min(FUEL), it.saturating_sub(FUEL)));
        let exhaustion = left.is_none().then_some(Stop::MaxSearch);
        self.inputs.budget.poll().or(exhaustion).into_iter().for_each(|reason| self.halt(reason));
    }

    /// Has the next visit read the clock. Rust may take any time, so fuel says nothing about it.
    pub(super) fn check_clock_soon(&mut self) {
        self.reserve += take(&mut self.fuel);
    }

    /// Ends the iteration, between two matches.
    pub(super) fn halt(&mut self, reason: Stop) {
        self.flush();
        if let Store::Exclusive(.., applier) = &mut self.store {
            applier.halt(reason);
        }
        self.stop();
    }

    #[inline(never)]
    fn flush(&mut self) {
        // A match with a place or an observer is applied alone, and both need its steps in order.
        if self.inputs.is_by_level && self.batch > 0 {
            self.log.end_batch();
        }
        let (heads, applier) = match &mut self.store {
            Store::Exclusive(heads, _, applier) => (heads, applier),
            Store::Shared(..) if self.log.len() < SHARED_STEPS && !self.has_stopped => {
                self.batch = self.log.len() + BATCH;
                return;
            }
            Store::Shared(..) => {
                self.log.clear();
                return self.stop();
            }
        };
        if self.has_stopped {
            // The last match may be incomplete.
        } else if applier.observer.is_some() {
            applier.replay_observed(self.log, heads.table());
        } else if !self.log.is_empty() {
            applier.replay(self.log, heads.table());
        }
        self.log.clear();
        if applier.stop().is_some() {
            self.stop();
        }
    }

    /// Whether a node may be matched from the root's scope, and if so when it is ready.
    #[inline]
    pub(super) fn ready_of(&self, entry: &Entry) -> Option<u32> {
        match (self.graph().places(), self.place) {
            (Some(places), None) => (places.reach(entry.node) != Reach::Hidden).then_some(0),
            (Some(places), Some(root)) if entry.head != HeadId::PAIR => {
                places.visible(entry.node, root.scope).map(|place| place.ready)
            }
            _ => Some(0),
        }
    }

    /// Starts to apply a rule, unless the search has to stop, the rule has had its allowance, or
    /// one of the nodes under the root is out of scope. The match is not ready before `ready`.
    #[inline(always)]
    pub(super) fn begin(&mut self, rule: usize, nodes: &[&Entry], ready: u32) -> bool {
        if self.log.len() >= self.batch {
            self.flush();
        }
        self.rule = rule;
        if self.has_stopped || !self.inputs.is_tracked {
            return !self.has_stopped;
        }
        (!self.has_scopes || self.enter_scope(nodes, ready))
            && self.agenda.admit(rule, self.inputs.tables)
    }

    #[inline]
    fn enter_scope(&mut self, nodes: &[&Entry], ready: u32) -> bool {
        let latest = |latest: u32, node: &&Entry| Some(latest.max(self.ready_of(node)?));
        let Some(ready) = nodes.iter().try_fold(ready, latest) else { return false };
        if self.place.is_some() || self.batch == 0 {
            self.move_to(self.place.map(|it| Place { ready: it.ready.max(ready), ..it }));
        }
        !self.has_stopped
    }

    /// A log has one place, so outside the home scope each match is applied before the next.
    #[inline(never)]
    fn move_to(&mut self, place: Option<Place>) {
        if !self.log.is_empty() {
            self.flush();
        }
        if let Store::Exclusive(.., applier) = &mut self.store {
            applier.move_to(place);
            self.batch = applier.batch();
            if !self.has_stopped {
                self.route = Route::to(&self.store, &self.inputs);
            }
        }
    }

    /// Whether an observer wants to see each match.
    #[inline]
    pub(super) fn is_observed(&self) -> bool {
        self.applier().is_some_and(|applier| applier.observer.is_some())
    }

    /// Shows the observer the match that has begun, with the results of its ops that have several.
    #[cold]
    pub(super) fn show(&mut self, planned: Option<usize>, nodes: &[&Entry]) {
        let Store::Exclusive(heads, _, Applier { observer: Some(observer), .. }) = &mut self.store
        else {
            return;
        };
        let tuples = nodes.iter().filter(|it| it.head.is_hidden() && it.head != HeadId::PAIR);
        let results = tuples
            .flat_map(|it| self.index.users(it.class, heads.table()))
            .map(|it| self.index.at(it));
        let nodes: SmallVec<[_; 8]> = nodes.iter().copied().chain(results).collect();
        let planned = planned.map(|planned| &self.inputs.tables.rules[planned]);
        observer.matched(self.inputs.first_rule + self.rule, planned, &nodes);
    }
}
