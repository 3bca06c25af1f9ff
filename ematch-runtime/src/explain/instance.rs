//! The left-hand side of a match, as a term.
//!
//! A match binds classes, and a proof needs terms. Each class that is a variable gets one term for
//! the whole match: the operand that the node above it was made with, which keeps proofs direct.

use super::closure::{TermId, TermShape};
use super::proofs::Proofs;
use super::trace::TracedNode;
use crate::egraph::{ClassId, HeadId};
use crate::engine::Heads;
use crate::hash::HashMap;

/// Below this depth, which only a matcher written by hand reaches, a match is not looked into.
const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy, Default)]
struct MatchedSlot {
    /// The matched nodes under it.
    below: [Option<usize>; 2],
    is_started: bool,
    term: Option<TermId>,
    /// The next matched node of its class.
    next: Option<usize>,
}

/// Rebuilds the left-hand side of one match. It is reused across matches to save allocations.
#[derive(Default)]
pub(super) struct Instance<'t> {
    nodes: &'t [TracedNode],
    is_planned: bool,
    slots: Vec<MatchedSlot>,
    /// The first matched node of each class.
    members: HashMap<ClassId, usize>,
    variables: HashMap<ClassId, TermId>,
}

impl<'t> Instance<'t> {
    /// Starts on a match, whose root is the first node, and adds the term of its left-hand side.
    pub(super) fn start(
        &mut self,
        (nodes, is_planned): (&'t [TracedNode], bool),
        proofs: &mut Proofs<'_>,
        heads: &Heads,
    ) {
        if self.members.capacity() > 16 * (nodes.len() + 4) {
            // Clearing costs as much as the largest match did.
            *self = Self::default();
        }
        (self.nodes, self.is_planned) = (nodes, is_planned);
        self.members.clear();
        self.variables.clear();
        self.slots.clear();
        self.slots.resize(nodes.len(), MatchedSlot::default());
        for (index, node) in nodes.iter().enumerate().rev() {
            self.slots[index].next = self.members.insert(node.class, index);
            if let Some((parent, side)) = node.parent {
                self.slots[usize::from(parent)].below[side as usize] = Some(index);
            }
        }
        self.node(0, 0, proofs, heads);
    }

    /// The term of a class that the right-hand side uses.
    pub(super) fn used(
        &mut self,
        class: ClassId,
        proofs: &mut Proofs<'_>,
        heads: &Heads,
    ) -> TermId {
        let known = self.variables.get(&class).copied();
        let known = known.or_else(|| self.member(class, 0, proofs, heads));
        known.unwrap_or_else(|| proofs.class(class))
    }

    /// The term of the root or of one of its results, if that is in this class.
    pub(super) fn replaced(
        &mut self,
        class: ClassId,
        proofs: &mut Proofs<'_>,
        heads: &Heads,
    ) -> Option<TermId> {
        let root = self.nodes[0];
        let is_result = |index: usize| match root.head.is_hidden() {
            true => self.nodes[index].children[0] == root.class,
            false => index == 0,
        };
        let result = self.members_of(class).find(|&index| is_result(index))?;
        Some(self.node(result, 0, proofs, heads))
    }

    fn members_of(&self, class: ClassId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.members.get(&class).copied(), |&index| self.slots[index].next)
    }

    /// The term of a matched node in a class. `None` if all are being built, as on a cycle.
    fn member(
        &mut self,
        class: ClassId,
        depth: usize,
        proofs: &mut Proofs<'_>,
        heads: &Heads,
    ) -> Option<TermId> {
        let is_free = |it: MatchedSlot| it.term.is_some() || (!it.is_started && depth < MAX_DEPTH);
        let member = self.members_of(class).find(|&index| is_free(self.slots[index]))?;
        Some(self.node(member, depth, proofs, heads))
    }

    fn node(
        &mut self,
        index: usize,
        depth: usize,
        proofs: &mut Proofs<'_>,
        heads: &Heads,
    ) -> TermId {
        if let Some(term) = self.slots[index].term {
            return term;
        }
        self.slots[index].is_started = true;
        let TracedNode { node, head, children, .. } = self.nodes[index];
        let mut terms = proofs.closure.children(proofs.node(node));
        for side in (0..2).filter(|&side| children[side] != ClassId::NONE) {
            terms[side] = match self.below(index, side, depth) {
                Some(below) => self.node(below, depth + 1, proofs, heads),
                None => self.variable(children[side], terms[side], depth + 1, proofs, heads),
            };
        }
        let term = proofs.add(TermShape::Node(head, terms), heads);
        self.slots[index].term = Some(term);
        term
    }

    /// The matched node in a child's class. A general matcher only lists the nodes, in the order in
    /// which it met them, so each is taken to lie where its class first turns up.
    fn below(&self, index: usize, side: usize, depth: usize) -> Option<usize> {
        let is_free = |&below: &usize| {
            let slot = self.slots[below];
            !slot.is_started || (self.is_planned && slot.term.is_some())
        };
        if self.is_planned {
            return self.slots[index].below[side].filter(is_free);
        }
        let members = self.members_of(self.nodes[index].children[side]);
        let is_in_reach =
            |&below: &usize| depth < MAX_DEPTH || self.nodes[below].head == HeadId::PAIR;
        members.filter(is_in_reach).find(is_free)
    }

    /// A pattern may use an op's result twice, and the second use looks like a variable. So a class
    /// with a matched node stands for that node.
    fn variable(
        &mut self,
        class: ClassId,
        operand: TermId,
        depth: usize,
        proofs: &mut Proofs<'_>,
        heads: &Heads,
    ) -> TermId {
        if let Some(&term) = self.variables.get(&class) {
            return term;
        }
        let term = self.member(class, depth, proofs, heads).unwrap_or(operand);
        *self.variables.entry(class).or_insert(term)
    }
}
