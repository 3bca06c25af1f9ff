//! The state of a search, and the steps that a plan is made of.
//!
//! The methods here are the instruction set of generated code. The cheap test that usually fails
//! is inlined and the rest is a call, which keeps a set of hundreds of rules quick to compile.

use std::cell::Cell;

use super::host::Created;
use super::log::Note;
use super::rows::RowsView;
use super::{Agenda, Applier, BANNED, Budget, Log, Memos, Rows, Step};
use crate::egraph::{ClassId, Entry, HeadId, Heads, Index, NodeId, Place, Stamp};
use crate::interp::{Facts, Native, RuleInfo};
use crate::ir::Error;
use crate::pattern::plan::{Kind, ROUNDS, StaticTables, Tables};

/// The log is replayed when it has this many steps.
const BATCH: usize = 512;
/// A search that cannot replay gives up when its log has this many steps.
const SHARED_BATCH: usize = 1 << 18;
/// The clock is read after this many nodes have been visited.
const FUEL: usize = 1 << 14;

/// A type or an attribute, interned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub(super) u32);

impl From<ClassId> for Id {
    /// A class as the argument of a native.
    #[inline]
    fn from(class: ClassId) -> Self {
        Self(class.0)
    }
}

/// Finds and applies the matches at a root.
pub type CompiledRound = for<'a> fn(&mut Search<'a>, &'a Entry);

/// A plan as generated code.
#[derive(Clone, Copy, Debug)]
pub struct CompiledPlan {
    /// The plan's tables.
    pub tables: &'static StaticTables,
    /// The search of each round, if it has rules.
    pub rounds: [Option<CompiledRound>; ROUNDS],
}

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

/// What a search hands back.
pub struct Outcome {
    /// What each rule did.
    pub agenda: Agenda,
    /// Whether it searched all its roots.
    pub is_complete: bool,
}

/// A search for the rules of one part, in one snapshot.
pub struct Search<'a> {
    pub(super) inputs: Inputs<'a>,
    pub(super) index: &'a Index,
    rows: RowsView<'a>,
    pub(super) store: Store<'a>,
    pub(super) agenda: Agenda,
    pub(super) log: &'a mut Log,
    /// The length of the log at which it is next flushed.
    batch: usize,
    fuel: usize,
    /// Whether steps skip the log. That is faster while the graph fits in the cache.
    is_direct: bool,
    root: NodeId,
    /// The origin of the root, if steps skip the log.
    origin: u32,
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
    /// If matches are only to be listed: the rule and root of each.
    pub(super) listed: Option<Vec<(usize, NodeId)>>,
    pub(super) has_stopped: bool,
    error: Option<Error>,
}

/// For whoever runs the search.
impl<'a> Search<'a> {
    /// A search in which each rule of the part may do what its tally says.
    pub fn new(inputs: Inputs<'a>, store: Store<'a>, agenda: Agenda, log: &'a mut Log) -> Self {
        log.clear();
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
            fuel: FUEL,
            root: NodeId::default(),
            origin: 0,
            planned: 0,
            place: Place::default(),
            ready: Cell::new(0),
            rule: 0,
            general_root: 0,
            created: Vec::new(),
            is_rewriting: false,
            listed: None,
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

    /// Ends the search. Unless the store is shared, all that was logged has then been applied.
    pub fn finish(mut self) -> Result<Outcome, Error> {
        self.flush();
        let outcome = Outcome { agenda: self.agenda, is_complete: !self.has_stopped };
        self.error.map_or(Ok(outcome), Err)
    }

    /// Has general matchers list their matches instead of applying them.
    pub fn list_matches(&mut self) -> &mut Vec<(usize, NodeId)> {
        self.listed.get_or_insert_default()
    }

    /// Ends the search with an error, which is blamed on the rule that is being applied.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        let blame = |error| self.inputs.rules[self.rule].blame(error);
        self.error = self.error.take().or_else(|| Some(blame(error)));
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
            None => self.poll(),
        }
    }

    #[cold]
    fn poll(&mut self) {
        self.fuel = FUEL;
        if let Some(stop) = self.inputs.budget.poll() {
            if let Store::Exclusive(.., applier) = &mut self.store {
                applier.halt(stop);
            }
            self.stop();
        }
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

/// For plans.
impl<'a> Search<'a> {
    /// Stands for the stamp of a partial match that further loops may still make new.
    pub const OPEN: Stamp = BANNED - 1;

    /// Whether a node has a shape.
    #[inline]
    pub fn has_shape(&self, node: &Entry, shape: usize) -> bool {
        self.rows.has_shape(node.head, shape)
    }

    /// What a slot of a node's head holds.
    #[inline]
    pub fn slot(&self, node: &Entry, slot: usize) -> Id {
        self.rows.slot(node.head, slot)
    }

    /// The constant with this number.
    #[inline]
    pub fn constant(&self, constant: usize) -> Id {
        self.inputs.rows.constants[constant]
    }

    /// The type of a class.
    #[inline]
    pub fn type_of(&self, class: ClassId) -> Id {
        Id(self.index.type_of(class).0)
    }

    /// The result type of a head.
    pub fn type_of_head(&self, head: HeadId) -> Id {
        Id(self.heads().type_of(head).0)
    }

    /// The bits of the kinds of a class's nodes.
    #[inline]
    pub fn kinds(&self, class: ClassId) -> u64 {
        self.index.kinds(class)
    }

    /// Whether a class may have a node of a kind.
    #[inline]
    pub fn holds(&self, class: ClassId, kind: Kind) -> bool {
        self.kinds(class) & kind.bit() != 0
    }

    /// The nodes for a loop to visit. `newest` is the latest stamp of the nodes around it.
    #[inline(never)]
    pub fn members(&mut self, id: usize, class: ClassId, kind: Kind, newest: Stamp) -> &'a [Entry] {
        if newest.max(self.index.newest(class)) < self.agenda.floors[id] {
            return &[];
        }
        let members = self.index.members_of_kind(class, kind);
        self.burn(members.len());
        members
    }

    /// Like [`members`](Self::members), for a loop that a join key narrows.
    #[inline(never)]
    pub fn probe(
        &mut self,
        (id, key): (usize, usize),
        class: ClassId,
        wanted: [ClassId; 2],
        newest: Stamp,
    ) -> &'a [Entry] {
        if newest.max(self.index.newest(class)) < self.agenda.floors[id] {
            return &[];
        }
        let key = &self.inputs.tables.keys[key];
        let members = self.index.narrow(self.index.members_of_kind(class, key.kind), key, wanted);
        self.burn(members.len());
        members
    }

    /// Whether a planned rule has yet to see a match whose latest stamp is `newest`.
    #[inline]
    pub fn is_new(&self, planned: usize, newest: Stamp) -> bool {
        newest >= self.agenda.since[planned]
    }

    /// Whether to apply a planned rule to a new match of these nodes.
    #[inline]
    pub fn accept(&mut self, planned: usize, nodes: &[&Entry]) -> bool {
        self.planned = planned;
        self.is_direct || self.begin_planned(nodes)
    }

    #[inline(never)]
    fn begin_planned(&mut self, nodes: &[&Entry]) -> bool {
        self.begin(self.inputs.tables.rules[self.planned].rule.index(), Some(self.planned), nodes)
    }

    /// Adds a node to the class `into`, or to one of its own. The class that it returns is good
    /// for the rest of this right-hand side.
    #[inline(never)]
    pub fn add(&mut self, head: HeadId, left: ClassId, right: ClassId, into: ClassId) -> ClassId {
        if self.is_direct {
            return self.add_now(head, left, right, into);
        }
        self.log.steps.push(Step { head, children: [left, right], into, root: self.root });
        Step::result(self.log.steps.len() - 1)
    }

    #[inline(never)]
    fn add_now(&mut self, head: HeadId, left: ClassId, right: ClassId, into: ClassId) -> ClassId {
        let Store::Exclusive(.., applier) = &mut self.store else {
            unreachable!("only a search that has the graph to itself is direct")
        };
        let step = Step { head, children: [left, right], into, root: self.root };
        let class = applier.perform_now(step, self.origin);
        if applier.is_check_due() {
            self.check();
        }
        class
    }

    #[cold]
    fn check(&mut self) {
        if let Store::Exclusive(.., applier) = &mut self.store {
            let must_stop = applier.check();
            self.is_direct = !applier.graph().is_large();
            if must_stop {
                self.stop();
            }
        }
    }

    /// Unites two classes.
    #[inline]
    pub fn union(&mut self, classes: [ClassId; 2]) {
        self.add(Step::UNION, classes[0], classes[1], ClassId::NONE);
    }
}
