//! Where in a program with regions, branches or effects each node may be used.
//!
//! Positions number a function's ops in order, an op before its regions and a block after its
//! dominators. A node is *visible* from a scope if it has a place in that scope, or one in an
//! enclosing scope that is ready before the inner scope starts. A place that is visible from another
//! makes the other redundant. A graph of one scope without effects needs none of this.
//!
//! Most nodes are made in one innermost scope, such as the body of a loop. That is the graph's
//! *home* scope. A node whose only place is there, at its origin, has no list of places, so rules
//! run in that scope as fast as in a graph without scopes.

use smallvec::SmallVec;

use super::{Array, Graph, HeadId, NodeId};

/// A scope: one `equivalence.graph`. Scopes are numbered in order of position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub(crate) u32);

impl ScopeId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The forest of scopes.
#[derive(Clone, Debug, Default)]
pub struct Scopes(SmallVec<[ScopeExtent; 2]>);

#[derive(Clone, Debug)]
struct ScopeExtent {
    /// The position of its first op.
    start: u32,
    /// The last scope that it encloses, or itself.
    last: ScopeId,
}

impl Scopes {
    /// Starts a scope. Its parent is the innermost of those that have not been closed.
    pub fn open(&mut self, start: u32) -> ScopeId {
        self.0.push(ScopeExtent { start, last: ScopeId(u32::MAX) });
        ScopeId(self.0.len() as u32 - 1)
    }

    /// Ends a scope: those opened later lie outside it.
    pub fn close(&mut self, scope: ScopeId) {
        self.0[scope.index()].last = ScopeId(self.0.len() as u32 - 1);
    }

    /// The position of the first op of a scope.
    pub fn start(&self, scope: ScopeId) -> u32 {
        self.0[scope.index()].start
    }

    /// The place at the very start of a scope.
    pub fn entry(&self, scope: ScopeId) -> Place {
        Place { scope, position: self.start(scope), ..Place::default() }
    }

    /// The scopes that no other encloses.
    pub fn outermost(&self) -> impl Iterator<Item = ScopeId> {
        let next = |scope: &ScopeId| Some(ScopeId(self.0[scope.index()].last.0 + 1));
        let exists = |scope: &ScopeId| scope.index() < self.0.len();
        std::iter::successors(Some(ScopeId(0)).filter(exists), move |it| next(it).filter(exists))
    }

    /// Whether `inner` is `outer` or lies within it.
    pub fn encloses(&self, outer: ScopeId, inner: ScopeId) -> bool {
        outer <= inner && inner <= self.0[outer.index()].last
    }

    /// Whether a scope encloses no other.
    pub fn is_innermost(&self, scope: ScopeId) -> bool {
        self.0[scope.index()].last == scope
    }

    fn shows(&self, place: &Place, scope: ScopeId) -> bool {
        place.scope == scope
            || (self.encloses(place.scope, scope) && place.ready <= self.start(scope))
    }
}

/// One occurrence of a node in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The scope that it is in.
    pub scope: ScopeId,
    /// The position of its op, or of the op before which a rule put it.
    pub position: u32,
    /// The first position before which it can be computed.
    pub ready: u32,
    /// Whether the op at `position` is this node.
    pub original: bool,
    /// Whether it must not run before `position`'s preceding effects.
    pub anchored: bool,
}

/// Places in order of scope.
pub type PlaceList = SmallVec<[Place; 1]>;

const UNLISTED: u32 = u32::MAX;

/// The places of all nodes.
#[derive(Clone, Debug, Default)]
pub struct Places {
    scopes: Scopes,
    home: Option<ScopeId>,
    /// For each node up to the last that has a list, where that is in `lists`.
    list_of: Array<u32>,
    lists: Array<List>,
    /// For the same nodes, what their lists say about the home scope.
    reaches: Array<Reach>,
}

/// How a node relates to the home scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Its only place is there.
    AtHome,
    /// It has another place, and is visible from there.
    Visible,
    /// It is not visible from there, or there is no home scope.
    Hidden,
}

#[derive(Clone, Debug, Default)]
struct List {
    places: PlaceList,
    /// Whether one place may enclose another. If not, only the nearest can be visible.
    nested: bool,
}

impl Places {
    /// The forest of scopes.
    pub fn scopes(&self) -> &Scopes {
        &self.scopes
    }

    /// The home scope, if there is one.
    #[inline]
    pub fn home(&self) -> Option<ScopeId> {
        self.home
    }

    /// How a node relates to the home scope.
    #[inline]
    pub fn reach(&self, node: NodeId) -> Reach {
        self.reaches.get(node.index()).copied().unwrap_or(Reach::AtHome)
    }

    fn update_reach(&mut self, node: NodeId) {
        self.reaches[node.index()] = match (self.list(node).map(|it| &it.places[..]), self.home) {
            (None, _) => Reach::AtHome,
            (Some([only]), Some(home)) if only.scope == home => Reach::AtHome,
            (_, Some(home)) if self.visible(node, home).is_some() => Reach::Visible,
            _ => Reach::Hidden,
        };
    }

    fn list(&self, node: NodeId) -> Option<&List> {
        self.lists.get(*self.list_of.get(node.index())? as usize)
    }

    /// The places of a node with this head and origin. A pair node has none.
    pub(super) fn of(&self, node: NodeId, head: HeadId, position: u32) -> PlaceList {
        let at_home = || self.at_home(position).filter(|_| head != HeadId::PAIR);
        self.list(node).map_or_else(|| at_home().into_iter().collect(), |it| it.places.clone())
    }

    /// A position in the home scope. That encloses no other, so it never matters when it is ready.
    pub fn at_home(&self, position: u32) -> Option<Place> {
        self.home.map(|scope| Place { scope, position, ready: u32::MAX, ..Place::default() })
    }

    /// When a node is ready, if it is visible from a scope.
    pub fn ready(&self, node: NodeId, scope: ScopeId) -> Option<u32> {
        match self.list(node) {
            Some(_) => self.visible(node, scope).map(|place| place.ready),
            None => (self.home == Some(scope)).then_some(0),
        }
    }

    /// The place through which a node is visible from a scope other than the home scope.
    pub fn visible(&self, node: NodeId, scope: ScopeId) -> Option<&Place> {
        let list = self.list(node)?;
        let before = &list.places[..list.places.partition_point(|place| place.scope <= scope)];
        let candidates = if list.nested { before.len() } else { 1 };
        before.iter().rev().take(candidates).find(|place| self.scopes.shows(place, scope))
    }

    fn start_list(&mut self, node: NodeId, places: PlaceList) {
        let listed = self.list_of.len().max(node.index() + 1);
        self.list_of.resize(listed, UNLISTED);
        self.reaches.resize(listed, Reach::AtHome);
        self.list_of[node.index()] = self.lists.len() as u32;
        self.lists.push(List { places, nested: false });
    }

    /// Gives a node a lower id, when the graph is compacted in order of id.
    pub(super) fn renumber(&mut self, old: usize, new: usize) {
        if new < self.list_of.len() {
            self.list_of[new] = self.list_of.get(old).copied().unwrap_or(UNLISTED);
            self.reaches[new] = self.reach(NodeId::at(old));
        }
    }

    pub(super) fn truncate(&mut self, nodes: usize) {
        self.list_of.truncate(nodes);
        self.reaches.truncate(nodes);
    }

    /// Returns whether the node became visible anywhere new.
    fn insert(&mut self, node: NodeId, mut new: Place) -> bool {
        if let Some(&old) = self.visible(node, new.scope) {
            if old.scope != new.scope {
                return false;
            }
            // An op of the program is kept for its location, unless it may trap and stands later.
            let rank = |place: Place| (place.anchored.then_some(place.ready), !place.original);
            let stays = rank(old) < rank(new)
                || (rank(old) == rank(new) && (!old.original || old.position <= new.position));
            new = Place { ready: old.ready.min(new.ready), ..if stays { old } else { new } };
            if new == old {
                return false;
            }
        }
        let (scopes, list) = (&self.scopes, &mut self.lists[self.list_of[node.index()] as usize]);
        if list.places.is_empty() {
            list.places.push(new);
            return true;
        }
        let start = list.places.partition_point(|place| place.scope < new.scope);
        let inside =
            list.places[start..].partition_point(|it| scopes.encloses(new.scope, it.scope));
        let mut kept: SmallVec<[Place; 2]> = list.places.drain(start..start + inside).collect();
        kept.retain(|place| !scopes.shows(&new, place.scope));
        let outer = start.checked_sub(1).map(|index| list.places[index].scope);
        list.nested |= !kept.is_empty() || outer.is_some_and(|it| scopes.encloses(it, new.scope));
        kept.insert(0, new);
        list.places.insert_from_slice(start, &kept);
        true
    }
}

impl Graph {
    /// Whether the graph has scopes, and its home scope cannot see a node.
    #[inline(always)]
    pub fn is_hidden_at_home(&self, node: NodeId) -> bool {
        self.places().is_some_and(|it| it.reach(node) == Reach::Hidden)
    }

    /// Starts to keep track of places. Every node but the pairs must then be given one.
    pub fn track_places(&mut self, scopes: Scopes) {
        self.places = Some(Box::new(Places { scopes, ..Places::default() }));
    }

    /// The places of the nodes, if the graph keeps track of them.
    #[inline]
    pub fn places(&self) -> Option<&Places> {
        self.places.as_deref()
    }

    /// Makes the innermost scope with the most nodes the home scope. From then on no anchored node
    /// may be added, since that would need to know when its operands are ready.
    pub fn choose_home_scope(&mut self) {
        let Some(places) = self.places.as_deref_mut().filter(|it| it.home.is_none()) else {
            return;
        };
        let mut sizes = vec![0; places.scopes.0.len()];
        places.lists.iter().flat_map(|it| &it.places).for_each(|it| sizes[it.scope.index()] += 1);
        let all = (0..sizes.len() as u32).map(ScopeId);
        let innermost = all.filter(|&it| places.scopes.is_innermost(it));
        places.home = innermost.max_by_key(|it| sizes[it.index()]);
        (0..places.reaches.len()).for_each(|node| places.update_reach(NodeId::at(node)));
    }

    /// The places of a node, if the graph keeps track of them.
    pub fn places_of(&self, node: NodeId) -> Option<PlaceList> {
        Some(self.places()?.of(node, self.nodes[node.index()].head, self.origin(node)))
    }

    /// Says that the node that was just added is not in the home scope.
    pub fn start_places(&mut self, node: NodeId) {
        self.places.iter_mut().for_each(|places| places.start_list(node, PlaceList::new()));
    }

    /// Records an occurrence of a node, if the graph keeps track of places.
    pub fn add_place(&mut self, node: NodeId, place: Place) {
        let Some(places) = self.places.as_deref_mut() else { return };
        if places.list(node).is_none() {
            places
                .start_list(node, places.at_home(self.origins[node.index()]).into_iter().collect());
        }
        if places.insert(node, place) {
            places.update_reach(node);
            self.version += 1;
            self.note_change(node);
        }
    }

    /// The dead node keeps its places, since the search that is under way may still ask for them.
    #[inline(always)]
    pub(super) fn inherit_places(&mut self, heir: NodeId, dead: NodeId) {
        if self.places().is_some_and(|it| it.list(heir).or(it.list(dead)).is_some()) {
            self.copy_places(dead, heir);
        }
    }

    #[inline(never)]
    fn copy_places(&mut self, from: NodeId, to: NodeId) {
        self.places_of(from).into_iter().flatten().for_each(|it| self.add_place(to, it));
    }
}
