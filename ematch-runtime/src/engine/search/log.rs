//! The changes that a search asks for, before they are made.

use super::lookahead::Lookahead;
use crate::egraph::{ClassId, Graph, HeadId, NodeId, Place};

/// Marks a class id that is the number of an earlier step, and stands for the class of its node.
const PENDING: u32 = 1 << 31;

/// Adds a node, or unites two classes.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The node's head, or [`Step::UNION`].
    pub head: HeadId,
    /// The node's children, or the classes to unite.
    pub children: [ClassId; 2],
    /// The class that the node joins, or [`ClassId::NONE`].
    pub into: ClassId,
    /// The root of the match.
    pub root: NodeId,
}

impl Step {
    /// The head of a step that adds no node.
    pub const UNION: HeadId = HeadId(u32::MAX - 1);

    /// The class of the node that the step with this number adds.
    #[inline]
    pub fn result(number: usize) -> ClassId {
        ClassId(number as u32 | PENDING)
    }

    /// The number of the step whose result a class id is, if it is one.
    #[inline]
    pub fn source(class: ClassId) -> Option<usize> {
        (class.0 & PENDING != 0).then_some((class.0 & !PENDING) as usize)
    }
}

/// A match, for a search that counts them or keeps track of places.
#[derive(Clone, Copy, Debug)]
pub(super) struct Note {
    pub(super) first_step: usize,
    pub(super) rule: usize,
    pub(super) place: Place,
}

/// Steps in order.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub(super) steps: Vec<Step>,
    pub(super) notes: Vec<Note>,
    /// The steps before this one have been through [`Self::drop_known`].
    sifted: usize,
    dropped: usize,
    /// The class ids of the steps are canonical after so many rebuilds of this iteration.
    pub(super) rebuilds: usize,
    pub(super) lookahead: Lookahead,
}

impl Log {
    /// How many steps there are.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether there is no step.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// How many steps have been logged, dropped ones included.
    pub(super) fn logged(&self) -> usize {
        self.steps.len() + self.dropped
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.notes.clear();
        self.lookahead.found.clear();
        (self.sifted, self.dropped, self.rebuilds) = (0, 0, 0);
    }

    /// Finds the nodes of the new steps that a graph has, which has been rebuilt so many times.
    pub(super) fn look_ahead(&mut self, graph: &Graph, rebuilds: usize) {
        debug_assert!(self.notes.is_empty(), "notes count steps");
        self.lookahead.run(&mut self.steps[self.sifted..], self.sifted, graph, rebuilds > 0);
        self.rebuilds = rebuilds;
    }

    /// Drops the steps that [`Self::look_ahead`] has shown to change nothing. Replaying the rest
    /// has the same effect. Neither changes the graph, so threads can do both side by side.
    pub(super) fn drop_known(&mut self) {
        let (first, results) = (self.sifted, &mut self.lookahead.found);
        for number in 0..results.len() {
            let Step { head, children: [left, right], into, root } = self.steps[first + number];
            let resolve = |class| Step::source(class).map_or(class, |step| results[step - first]);
            let (children, into) = ([resolve(left), resolve(right)], resolve(into));
            self.steps[self.sifted] = match results[number] {
                ClassId::NONE if head == Step::UNION && children[0] == children[1] => continue,
                ClassId::NONE => {
                    results[number] = Step::result(self.sifted);
                    Step { head, children, into, root }
                }
                class if into == ClassId::NONE || into == class => continue,
                class => {
                    Step { head: Step::UNION, children: [into, class], into: ClassId::NONE, root }
                }
            };
            self.sifted += 1;
        }
        results.clear();
        self.dropped += self.steps.len() - self.sifted;
        self.steps.truncate(self.sifted);
    }
}
