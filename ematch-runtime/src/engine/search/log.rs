//! The changes that a search asks for, before they are made.

use std::hint::select_unpredictable;

use super::lookahead::Lookahead;
use crate::egraph::{ClassId, Graph, HeadId, NodeId};

/// Marks a class id that is the number of an earlier step, and stands for the class of its node.
const PENDING: u32 = 1 << 31;

/// Adds a node, or unites two classes.
#[derive(Clone, Copy, Debug)]
pub struct LoggedStep {
    /// The node's head, or [`LoggedStep::UNION`].
    pub head: HeadId,
    /// The node's children, or the classes to unite.
    pub children: [ClassId; 2],
    /// The class that the node joins, or [`ClassId::NONE`].
    pub into: ClassId,
    /// The position in the program of the match's root.
    pub origin: u32,
    /// The rule among those of all parts, if the search is tracked.
    pub rule: u32,
}

impl LoggedStep {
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

    /// Whether neither child is the result of a step.
    #[inline(always)]
    pub(super) fn is_ready(&self) -> bool {
        (self.children[0].0 | self.children[1].0) & PENDING == 0
    }

    /// Like [`source`](Self::source), but gives `user`, the number of the step that has the id, if that is no result.
    #[inline(always)]
    pub(super) fn source_or(class: ClassId, user: usize) -> usize {
        ((class.0 ^ PENDING) as usize).min(user)
    }

    /// The class that an id in the step `user` stands for, given the class of each earlier step.
    #[inline(always)]
    pub(super) fn resolve(class: ClassId, user: usize, results: &[ClassId]) -> ClassId {
        select_unpredictable(class.0 & PENDING == 0, class, results[Self::source_or(class, user)])
    }
}

/// Steps in order.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub(super) steps: Vec<LoggedStep>,
    /// The class of each step's node, or `NONE` while that is not known.
    pub(super) results: Vec<ClassId>,
    /// The numbers of the steps that may change the graph.
    pub(super) due: Vec<u32>,
    /// Whether another core may have found those, so that this one has fetched nothing for them.
    pub(super) is_cold: bool,
    lookahead: Lookahead,
}

impl Log {
    /// How many steps there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether there is no step.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.is_cold = false;
    }

    /// Makes every step due.
    pub(super) fn keep_all(&mut self) {
        self.results.clear();
        self.results.resize(self.steps.len(), ClassId::NONE);
        self.due.clear();
        self.due.extend(0..self.steps.len() as u32);
    }

    /// Makes only those steps due that are not known to change nothing. Replaying them has the same
    /// effect as replaying all.
    pub(super) fn drop_known(&mut self, graph: &Graph) {
        self.keep_all();
        self.lookahead.run(&mut self.steps, graph, &mut self.results);
        let (due, mut count) = (&mut self.due[..], 0);
        for ((step, &found), number) in self.steps.iter().zip(&self.results).zip(0..) {
            let is_in_place = (step.into == ClassId::NONE) | (step.into == found);
            due[count] = number;
            count += usize::from((found == ClassId::NONE) | !is_in_place);
        }
        self.due.truncate(count);
    }

    /// Like [`drop_known`](Self::drop_known), for the log of a search that had no graph. It does not
    /// change the graph, so threads can do it side by side.
    ///
    /// Each step's origin is the id of its root, and becomes that root's position.
    pub fn sift(&mut self, graph: &Graph) {
        self.drop_known(graph);
        for &number in &self.due {
            let step = &mut self.steps[number as usize];
            step.origin = graph.origin(NodeId(step.origin));
        }
        self.is_cold = true;
    }
}
