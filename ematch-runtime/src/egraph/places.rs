//! Where in a program with regions, branches or effects each node may be used.
//!
//! Positions number a function's ops in order, an op before its regions and a block after its
//! dominators. A node is *visible* from a scope if it has a place in that scope, or one in an
//! enclosing scope that is ready before the inner scope starts. A place that is visible from another
//! makes the other redundant. A graph of one scope without effects needs none of this.

use smallvec::SmallVec;

use super::{Graph, NodeId};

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
pub struct Scopes(Vec<Scope>);

#[derive(Clone, Debug)]
struct Scope {
    /// The position of its first op.
    start: u32,
    /// The last scope that it encloses, or itself.
    last: ScopeId,
}

impl Scopes {
    /// Starts a scope. Its parent is the innermost of those that have not been closed.
    pub fn open(&mut self, start: u32) -> ScopeId {
        self.0.push(Scope { start, last: ScopeId(u32::MAX) });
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

/// The places of all nodes.
#[derive(Clone, Debug, Default)]
pub struct Places {
    scopes: Scopes,
    lists: Vec<List>,
}

#[derive(Clone, Debug, Default)]
struct List {
    /// In order of scope.
    places: SmallVec<[Place; 1]>,
    /// Whether one place may enclose another. If not, only the nearest can be visible.
    nested: bool,
}

impl Places {
    /// The forest of scopes.
    pub fn scopes(&self) -> &Scopes {
        &self.scopes
    }

    /// The places of a node, in order of scope. A pair node has none.
    pub fn of(&self, node: NodeId) -> &[Place] {
        self.lists.get(node.index()).map_or(&[], |list| &list.places)
    }

    /// The place through which a node is visible from a scope.
    pub fn visible(&self, node: NodeId, scope: ScopeId) -> Option<&Place> {
        let list = self.lists.get(node.index())?;
        let before = &list.places[..list.places.partition_point(|place| place.scope <= scope)];
        let candidates = if list.nested { before.len() } else { 1 };
        before.iter().rev().take(candidates).find(|place| self.scopes.shows(place, scope))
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
        if self.lists.len() <= node.index() {
            self.lists.resize_with(node.index() + 1, List::default);
        }
        let (scopes, list) = (&self.scopes, &mut self.lists[node.index()]);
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
    /// Starts to keep track of places. Every node but the pairs must then be given one.
    pub fn track_places(&mut self, scopes: Scopes) {
        self.places = Some(Box::new(Places { scopes, lists: Vec::new() }));
    }

    /// The places of the nodes, if the graph keeps track of them.
    #[inline]
    pub fn places(&self) -> Option<&Places> {
        self.places.as_deref()
    }

    /// Records an occurrence of a node, if the graph keeps track of places.
    pub fn add_place(&mut self, node: NodeId, place: Place) {
        if self.places.as_mut().is_some_and(|places| places.insert(node, place)) {
            self.version += 1;
            self.note_change(node);
        }
    }

    #[inline]
    pub(super) fn inherit_places(&mut self, heir: NodeId, dead: NodeId) {
        let Some(list) = self.places.as_mut().and_then(|it| it.lists.get_mut(dead.index())) else {
            return;
        };
        for place in std::mem::take(list).places {
            self.add_place(heir, place);
        }
    }
}
