//! A congruence closure on shared terms that remembers why it merged them.
//!
//! Each merge adds one edge between the two terms that it was asked for, so a class is a tree and
//! the path between two terms never changes once it exists. The operands of a congruence are
//! joined by older edges than its own, which is why explaining them comes to an end.
//! (Nieuwenhuis and Oliveras call this a proof forest.)

use smallvec::SmallVec;

use crate::egraph::{ClassId, HeadId, NodeId};
use crate::hash::{HashMap, IndexSet};
use crate::ir::Span;

/// A term. Its children have lower ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TermId(pub(super) u32);

impl TermId {
    /// The child that a term lacks.
    pub(crate) const NONE: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TermShape {
    /// Laid out as a node is, with pairs for more than two operands.
    Node(HeadId, [TermId; 2]),
    Leaf(HeadId, NodeId),
    /// A value that the program uses before it defines it, as on a cycle.
    Promised(ClassId),
}

/// Why two terms were merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    Congruence,
    Rule(u32),
    /// The number of an addition in the trace.
    Analysis(u32),
    /// The number of an assumption in the trace.
    Assumption(u32),
    Program(Span),
    DroppedFlags,
}

/// Leads from a term toward the root of its tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProofEdge {
    pub(super) to: TermId,
    pub(super) cause: Cause,
    /// Whether the cause was given the two terms the other way round.
    pub(super) is_backward: bool,
}

/// The data of a class, stored at the index of its representative term.
#[derive(Debug)]
struct TermClass {
    size: u32,
    constant: TermId,
    /// The terms in `signatures` that have a child in the class.
    users: SmallVec<[TermId; 4]>,
}

#[derive(Debug, Default)]
pub(super) struct Closure {
    shapes: IndexSet<TermShape>,
    /// A union-find by size.
    parents: Vec<TermId>,
    classes: Vec<TermClass>,
    /// One term for each head and pair of classes.
    signatures: HashMap<(HeadId, [TermId; 2]), TermId>,
    pub(super) edges: Vec<Option<ProofEdge>>,
    /// The pairs of constants that came into one class, in order.
    pub(super) meetings: Vec<[TermId; 2]>,
}

impl Closure {
    pub(super) fn new() -> Self {
        let mut closure = Self::default();
        closure.add(TermShape::Promised(ClassId::NONE), || false);
        closure
    }

    pub(super) fn shape(&self, term: TermId) -> TermShape {
        self.shapes[term.index()]
    }

    pub(super) fn children(&self, term: TermId) -> [TermId; 2] {
        match self.shape(term) {
            TermShape::Node(_, children) => children,
            TermShape::Leaf(..) | TermShape::Promised(_) => [TermId::NONE; 2],
        }
    }

    /// The operands of a term: its children, with each pair node replaced by what it holds.
    pub(super) fn operands(&self, term: TermId) -> SmallVec<[TermId; 4]> {
        let mut operands = SmallVec::new();
        let mut stack: SmallVec<[_; 8]> = self.children(term).into_iter().rev().collect();
        while let Some(child) = stack.pop() {
            match self.shape(child) {
                TermShape::Node(HeadId::PAIR, [left, right]) => stack.extend([right, left]),
                _ => operands.extend((child != TermId::NONE).then_some(child)),
            }
        }
        operands
    }

    pub(super) fn find(&self, mut term: TermId) -> TermId {
        while self.parents[term.index()] != term {
            term = self.parents[term.index()];
        }
        term
    }

    /// A constant that a term is equal to.
    pub(super) fn constant(&self, term: TermId) -> Option<TermId> {
        Some(self.classes[self.find(term).index()].constant).filter(|&it| it != TermId::NONE)
    }

    /// Finds or adds a term.
    pub(super) fn add(&mut self, shape: TermShape, is_constant: impl FnOnce() -> bool) -> TermId {
        let (index, is_new) = self.shapes.insert_full(shape);
        let term = TermId(u32::try_from(index).expect("memory ends before ids do"));
        if !is_new {
            return term;
        }
        let constant = if is_constant() { term } else { TermId::NONE };
        self.parents.push(term);
        self.classes.push(TermClass { size: 1, constant, users: SmallVec::new() });
        self.edges.push(None);
        match self.twin(term) {
            Some(twin) => self.merge([term, twin], Cause::Congruence),
            None => {
                for child in self.children(term).into_iter().filter(|&it| it != TermId::NONE) {
                    let class = self.find(child);
                    self.classes[class.index()].users.push(term);
                }
            }
        }
        term
    }

    /// Finds another term congruent to this one, or else enters this one in `signatures`.
    fn twin(&mut self, term: TermId) -> Option<TermId> {
        let TermShape::Node(head, children) = self.shape(term) else { return None };
        let signature = (head, children.map(|child| self.find(child)));
        Some(*self.signatures.entry(signature).or_insert(term)).filter(|&twin| twin != term)
    }

    /// Makes two terms equal, and all that follows from that.
    pub(super) fn merge(&mut self, terms: [TermId; 2], cause: Cause) {
        let mut queue: SmallVec<[_; 4]> = [(terms, cause)].into_iter().collect();
        let mut next = 0;
        while let Some(&([mut near, mut far], cause)) = queue.get(next) {
            next += 1;
            let [mut loser, mut winner] = [near, far].map(|term| self.find(term));
            if loser == winner {
                continue;
            }
            let is_backward = self.classes[loser.index()].size > self.classes[winner.index()].size;
            if is_backward {
                (near, far, loser, winner) = (far, near, winner, loser);
            }
            self.hang(near, ProofEdge { to: far, cause, is_backward });
            for user in self.absorb(winner, loser) {
                match self.twin(user) {
                    Some(twin) => queue.push(([user, twin], Cause::Congruence)),
                    None => self.classes[winner.index()].users.push(user),
                }
            }
        }
    }

    /// Reverses the edges from a term to its tree's root, then links the term by a new edge.
    fn hang(&mut self, mut term: TermId, mut edge: ProofEdge) {
        while let Some(old) = self.edges[term.index()].replace(edge) {
            (edge, term) = (ProofEdge { to: term, is_backward: !old.is_backward, ..old }, old.to);
        }
    }

    /// Merges the loser's class into the winner's, and returns the terms that use the loser.
    fn absorb(&mut self, winner: TermId, loser: TermId) -> SmallVec<[TermId; 4]> {
        self.parents[loser.index()] = winner;
        let TermClass { size, constant, .. } = self.classes[loser.index()];
        let class = &mut self.classes[winner.index()];
        class.size += size;
        if class.constant == TermId::NONE {
            class.constant = constant;
        } else if constant != TermId::NONE {
            self.meetings.push([class.constant.min(constant), class.constant.max(constant)]);
        }
        std::mem::take(&mut self.classes[loser.index()].users)
    }
}
