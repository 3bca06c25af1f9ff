//! The changes that a search asks for, before they are made.

use crate::egraph::{Array, ClassId, Graph, HeadId, Reach, prefetch};

/// Marks a class id that is the number of an earlier step, and stands for the class of its node.
const PENDING: u32 = 1 << 31;
/// The memory for a step is fetched this many steps ahead.
const PREFETCH_DISTANCE: usize = 16;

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

    /// The step with the result of each earlier one in the place of its number.
    #[inline(always)]
    pub(super) fn resolved(self, results: &[ClassId]) -> Self {
        let resolve = |class| Self::source(class).map_or(class, |step| results[step]);
        let [left, right] = self.children;
        Self { children: [resolve(left), resolve(right)], into: resolve(self.into), ..self }
    }

    /// Whether neither child is the result of a step.
    #[inline(always)]
    fn is_ready(&self) -> bool {
        (self.children[0].0 | self.children[1].0) & PENDING == 0
    }
}

/// Starts to fetch what the lookup of a later step than this one will need.
///
/// In a large graph nearly every lookup misses the cache, and this lets the misses overlap. A step that
/// uses the result of another is left out: most such results are new, and their slots are at hand.
#[inline(always)]
pub(super) fn prefetch_after(steps: &[LoggedStep], number: usize, graph: &Graph) {
    prefetch(steps, number + 4 * PREFETCH_DISTANCE);
    if let Some(later) = steps.get(number + PREFETCH_DISTANCE).filter(|it| it.is_ready()) {
        graph.prefetch((later.head, later.children));
    }
}

/// Steps in order.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub(super) steps: Array<LoggedStep>,
    /// While the steps are gone through: what each has given.
    pub(super) results: Array<ClassId>,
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
    }

    /// Drops the steps that would change nothing from the log of a search that had no graph.
    /// Replaying the rest has the same effect. This only reads the graph, so threads can do it side
    /// by side.
    pub fn sift(&mut self, graph: &Graph) {
        self.results.resize(self.steps.len(), ClassId::NONE);
        let (steps, results, mut kept) = (&mut self.steps[..], &mut self.results[..], 0);
        let canonical = |it| if LoggedStep::source(it).is_some() { it } else { graph.find(it) };
        let is_visible =
            |&node: &_| graph.places().is_none_or(|it| it.reach(node) != Reach::Hidden);
        for number in 0..steps.len() {
            prefetch_after(steps, number, graph);
            let mut step = steps[number].resolved(results);
            step.children = [canonical(step.children[0]), canonical(step.children[1])];
            if step.head != LoggedStep::UNION
                && step.is_ready()
                && let Some(node) = graph.lookup(step.head, step.children).filter(is_visible)
            {
                let class = graph.class_of(node);
                let other = if step.into == ClassId::NONE { class } else { canonical(step.into) };
                results[number] = class;
                (step.head, step.children) = (LoggedStep::UNION, [other, class]);
            } else {
                results[number] = LoggedStep::result(kept);
            }
            if step.head != LoggedStep::UNION || step.children[0] != step.children[1] {
                steps[kept] = step;
                kept += 1;
            }
        }
        self.steps.truncate(kept);
    }
}
