//! Looking nodes up, adding them, and asking for unions.
//!
//! Unions wait in a queue until the next rebuild. Between rebuilds `find` therefore gives fixed
//! answers, and every live node's children are canonical. That is what lets threads look nodes up
//! ahead of time and still get the graph that one thread would.

use std::hint::select_unpredictable;

use super::hash_cons::Probe;
use super::{ClassId, Graph, HeadId, Key, Node, NodeId, PrefetchedSlots, TableSlot, fold_operands};

/// What a graph has of a node that is to be added.
#[derive(Clone, Copy)]
pub enum Lookup {
    /// The node, in the wanted class.
    Present(NodeId, ClassId),
    /// The node, in what is likely to be another class.
    InOtherClass(NodeId, ClassId),
    /// No such node, and the slot for one.
    Missing(TableSlot),
}

impl Graph {
    /// The node with this head and these canonical children.
    #[inline(always)]
    pub fn lookup(&self, head: HeadId, children: [ClassId; 2]) -> Option<NodeId> {
        self.table.find(&self.nodes, (head, children)).1
    }

    /// What adding a node to the class `into` would take. Its children should be
    /// [refreshed](Self::refresh). Those of a live node are canonical, so only a failed lookup leaves
    /// a doubt.
    #[inline(always)]
    pub fn look_up_for(&self, key: Key, into: ClassId) -> Lookup {
        self.outcome_of(self.table.find(&self.nodes, key), into)
    }

    /// Whether [`look_up_at_once`](Self::look_up_at_once) nearly always has an answer.
    #[inline(always)]
    pub fn has_sparse_table(&self) -> bool {
        self.table.is_sparse()
    }

    /// Like [`look_up_for`](Self::look_up_for), if the first slot that it tries settles it.
    #[inline(always)]
    pub fn look_up_at_once(&self, key: Key, into: ClassId) -> Option<Lookup> {
        Some(self.outcome_of(self.table.find_at_once(&self.nodes, key)?, into))
    }

    #[inline(always)]
    fn outcome_of(&self, (slot, found): Probe, into: ClassId) -> Lookup {
        let Some(id) = found else { return Lookup::Missing(slot) };
        let class = self.nodes[id.index()].class;
        if self.is_plainly_in(class, into) {
            Lookup::Present(id, class)
        } else {
            Lookup::InOtherClass(id, class)
        }
    }

    /// Ids of the same classes that are nearly always canonical. An id beyond all classes, as a log
    /// that is being sifted has for the results of its steps, stays as it is.
    #[inline(always)]
    pub fn refresh(&self, classes: [ClassId; 2]) -> [ClassId; 2] {
        let refresh =
            |it: ClassId| if it.index() < self.classes.len() { self.likely_find(it) } else { it };
        [refresh(classes[0]), refresh(classes[1])]
    }

    /// Whether two ids are canonical.
    #[inline(always)]
    pub fn are_canonical(&self, classes: [ClassId; 2]) -> bool {
        self.classes.are_roots(classes)
    }

    /// Starts to fetch the memory that a lookup will need. The key need not be valid.
    #[inline]
    pub fn prefetch(&self, key: Key) -> PrefetchedSlots {
        self.table.prefetch(key)
    }

    /// Starts to fetch the node that such a lookup is likely to find, once its slots have come, and
    /// gives a guess at its id.
    #[inline(always)]
    pub fn prefetch_node(&self, slots: PrefetchedSlots) -> NodeId {
        self.table.prefetch_node(&self.nodes, slots)
    }

    /// The class of a guess, which may be any number, if that is the node with this key and adding it
    /// to the class `into` is plainly no change.
    #[inline(always)]
    pub fn confirm(&self, guess: NodeId, key: Key, into: ClassId) -> Option<ClassId> {
        let node = self.nodes.get(guess.index()).filter(|it| it.has_key(key))?;
        self.is_plainly_in(node.class, into).then_some(node.class)
    }

    /// Whether no class is wanted, or a class is the wanted one by a test that seldom misses that.
    /// The wanted one need not exist yet.
    #[inline(always)]
    fn is_plainly_in(&self, class: ClassId, into: ClassId) -> bool {
        into == ClassId::NONE
            || matches!(self.refresh([class, into]), [found, wanted] if found == wanted)
    }

    /// Finds or adds a node. A new one joins the class `into`, or gets a class of its own if that is
    /// [`ClassId::NONE`]. Returns the node and its canonical class.
    #[inline(always)]
    pub fn add(
        &mut self,
        head: HeadId,
        children: [ClassId; 2],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        let (node, class) = self.add_loosely(head, children, into, origin);
        (node, self.find(class))
    }

    /// Like [`add`](Self::add), but the class need not be canonical. That spares a right-hand side a
    /// wait for memory between one of its nodes and the next.
    #[inline(always)]
    pub fn add_loosely(
        &mut self,
        head: HeadId,
        mut children: [ClassId; 2],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        if !self.classes.are_roots(children) {
            children = [self.find(children[0]), self.find(children[1])];
        }
        let (slot, found) = self.table.find(&self.nodes, (head, children));
        let Some(id) = found else { return self.add_new(slot, head, children, into, origin) };
        let class = self.nodes[id.index()].class;
        if select_unpredictable(into == ClassId::NONE, class, into) != class {
            self.union(into, class);
        }
        (id, class)
    }

    /// Adds a node with canonical children, where a lookup has just failed to find it.
    #[inline(always)]
    pub fn add_new(
        &mut self,
        slot: TableSlot,
        head: HeadId,
        children: [ClassId; 2],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        let id = NodeId(self.nodes.len() as u32);
        let class =
            if into == ClassId::NONE { self.add_class() } else { self.find_often_stale(into) };
        self.nodes.push(Node { head, children, class });
        self.origins.push(origin);
        self.live_nodes += 1;
        self.version += 1;
        if head.is_hidden() {
            self.note_hidden(head, children, class);
        }
        self.table.insert(slot, id, &self.nodes, self.live_nodes);
        (id, class)
    }

    #[inline]
    fn note_hidden(&mut self, head: HeadId, children: [ClassId; 2], class: ClassId) {
        self.hidden_nodes += 1;
        if head == HeadId::PAIR {
            self.pairs.insert(class, children);
        }
    }

    /// Like [`add`](Self::add), for an op with any number of operands.
    pub fn add_op(
        &mut self,
        head: HeadId,
        operands: &[ClassId],
        into: ClassId,
        origin: u32,
    ) -> (NodeId, ClassId) {
        let mut pair = |children| self.add(HeadId::PAIR, children, ClassId::NONE, origin).1;
        let children = fold_operands(operands, ClassId::NONE, &mut pair);
        self.add(head, children, into, origin)
    }

    /// Adds a node that equals no other.
    pub fn add_leaf(&mut self, head: HeadId, into: ClassId, origin: u32) -> (NodeId, ClassId) {
        self.table.add_class();
        let identity = self.classes.add();
        self.add(head, [identity, ClassId::NONE], into, origin)
    }

    /// A class without nodes, which must get one before the next snapshot.
    #[inline]
    pub fn add_class(&mut self) -> ClassId {
        self.live_classes += 1;
        self.table.add_class();
        self.classes.add()
    }

    /// Has the next rebuild unite two classes.
    #[inline]
    pub fn union(&mut self, a: ClassId, b: ClassId) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.pending.push([a, b]);
            self.requested_unions += 1;
        }
    }
}
