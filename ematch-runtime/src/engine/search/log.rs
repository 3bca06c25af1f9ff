//! The changes that a search asks for, before they are made.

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
}

/// Steps in order.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub(super) steps: Vec<LoggedStep>,
    /// Whether it has been through [`Self::drop_known`], perhaps on another core.
    pub(super) is_sifted: bool,
    dropped: usize,
    /// The class ids of the steps are canonical after so many rebuilds of this iteration.
    pub(super) rebuilds: usize,
    pub(super) lookahead: Lookahead,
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

    /// How many steps have been logged, dropped ones included.
    pub(super) fn logged(&self) -> usize {
        self.steps.len() + self.dropped
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.lookahead.found.clear();
        (self.is_sifted, self.dropped, self.rebuilds) = (false, 0, 0);
    }

    /// Finds the nodes of the steps that a graph has, which has been rebuilt so many times.
    pub(super) fn look_ahead(&mut self, graph: &Graph, rebuilds: usize) {
        self.lookahead.run(&mut self.steps, graph, rebuilds > 0);
        self.rebuilds = rebuilds;
    }

    /// Drops the steps that [`Self::look_ahead`] has shown to change nothing. Replaying the rest
    /// has the same effect. Neither changes the graph, so threads can do both side by side.
    ///
    /// Each step's origin is the id of its root, and becomes that root's position.
    pub(super) fn drop_known(&mut self, graph: &Graph) {
        let (mut kept, results) = (0, &mut self.lookahead.found);
        for number in 0..results.len() {
            let step @ LoggedStep { head, children: [left, right], into, .. } = self.steps[number];
            let resolve = |class| LoggedStep::source(class).map_or(class, |step| results[step]);
            let (children, into) = ([resolve(left), resolve(right)], resolve(into));
            self.steps[kept] = match results[number] {
                ClassId::NONE if head == LoggedStep::UNION && children[0] == children[1] => {
                    continue;
                }
                ClassId::NONE => {
                    results[number] = LoggedStep::result(kept);
                    LoggedStep { children, into, origin: graph.origin(NodeId(step.origin)), ..step }
                }
                class if into == ClassId::NONE || into == class => continue,
                class => {
                    let (head, children) = (LoggedStep::UNION, [into, class]);
                    LoggedStep { head, children, into: ClassId::NONE, ..step }
                }
            };
            kept += 1;
        }
        results.clear();
        (self.dropped, self.is_sifted) = (self.steps.len() - kept, true);
        self.steps.truncate(kept);
    }
}
