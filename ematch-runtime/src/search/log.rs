//! The changes that a search asks for, before they are made.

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

    /// Whether a right-hand side may end with this step.
    #[inline]
    pub(super) fn is_last(&self) -> bool {
        self.into != ClassId::NONE || self.head == Self::UNION
    }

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

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.notes.clear();
    }

    /// Drops the steps that would find their node in the graph and change nothing. It only reads
    /// the graph, so threads can do it side by side, and replaying the rest has the same effect.
    /// It returns how many it dropped.
    pub fn drop_known(&mut self, graph: &Graph) -> usize {
        debug_assert!(self.notes.is_empty(), "notes count steps");
        let mut results = Vec::with_capacity(self.steps.len());
        let mut kept = 0;
        for number in 0..self.steps.len() {
            let mut step = self.steps[number];
            let resolve =
                |class| Step::source(class).map_or_else(|| graph.find(class), |it| results[it]);
            (step.children, step.into) = (step.children.map(resolve), resolve(step.into));
            let mut result = Step::result(kept);
            let is_ready = step.children.iter().all(|&child| Step::source(child).is_none());
            if step.head != Step::UNION
                && is_ready
                && let Some(node) = graph.lookup(step.head, step.children)
            {
                result = graph.class_of(node);
                let into = if step.into == ClassId::NONE { result } else { step.into };
                step = Step {
                    head: Step::UNION,
                    children: [into, result],
                    into: ClassId::NONE,
                    ..step
                };
            }
            results.push(result);
            if step.head != Step::UNION || step.children[0] != step.children[1] {
                self.steps[kept] = step;
                kept += 1;
            }
        }
        self.steps.truncate(kept);
        results.len() - kept
    }
}
