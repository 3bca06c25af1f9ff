//! The changes that a search asks for, before they are made.

use std::mem::replace;

use crate::egraph::{Array, ClassId, Graph, HeadId, PrefetchedSlots};

/// Marks a class id that is the number of an earlier step, and stands for the class of its node.
pub(super) const PENDING: u32 = 1 << 31;
/// Repeats are looked for among about two to the power of this many steps.
const RECENT_BITS: u32 = 11;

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

    /// The step with a replacement for each of its class ids.
    #[inline(always)]
    pub(super) fn map(self, f: impl Fn(ClassId) -> ClassId) -> Self {
        let [left, right] = self.children;
        Self { children: [f(left), f(right)], into: f(self.into), ..self }
    }

    /// The step with the result of each earlier one in the place of its number.
    #[inline(always)]
    pub(super) fn resolved(self, results: &[ClassId]) -> Self {
        self.map(|class| Self::source(class).map_or(class, |step| results[step]))
    }

    /// Whether it needs the result of no step.
    #[inline(always)]
    fn is_ready(self) -> bool {
        (self.children[0].0 | self.children[1].0 | self.into.0) & PENDING == 0
    }

    /// Starts to fetch the memory for its lookup, unless it needs the result of a step. A stale child
    /// would lead to other slots, so it first gets the current ids.
    #[inline(always)]
    pub(super) fn prepare(&mut self, graph: &Graph) -> Option<PrefetchedSlots> {
        if !self.is_ready() {
            return None;
        }
        self.children = graph.refresh(self.children);
        Some(graph.prefetch((self.head, self.children)))
    }
}

/// Batches of steps, and then steps that are taken in order.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub(super) steps: Array<LoggedStep>,
    pub(super) batch_ends: Vec<usize>,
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
        self.batch_ends.clear();
    }

    /// Makes a batch of the steps since the last one.
    pub(super) fn end_batch(&mut self) {
        self.batch_ends.push(self.steps.len());
    }

    /// Drops most of the steps that need no result, join no class and repeat an earlier one:
    /// neighbouring matches share many inner nodes. The others keep their batches and their levels,
    /// so replaying them has the same effect. It pays only on a thread that would otherwise wait.
    pub fn drop_repeats(&mut self) {
        let (steps, mut kept, mut start) = (&mut self.steps[..], 0, 0);
        let (mut results, mut recent) =
            (vec![ClassId::NONE; steps.len()], [0_u32; 1 << RECENT_BITS]);
        let mut all = steps.len();
        for end in self.batch_ends.iter_mut().chain([&mut all]) {
            for number in replace(&mut start, *end)..*end {
                let step = steps[number].resolved(&results);
                let ([left, right], mut first) = (step.children, kept);
                steps[kept] = step;
                if step.into == ClassId::NONE && step.is_ready() && step.head != LoggedStep::UNION {
                    let mixed = left.0 ^ right.0.rotate_left(13) ^ step.head.0.rotate_left(24);
                    let recent = &mut recent
                        [(mixed.wrapping_mul(0x9e37_79b1) >> (u32::BITS - RECENT_BITS)) as usize];
                    let other = &steps[*recent as usize];
                    let is_repeat = (other.head, other.children, other.into)
                        == (step.head, step.children, step.into);
                    first = if is_repeat { *recent as usize } else { kept };
                    *recent = first as u32;
                }
                results[number] = LoggedStep::result(first);
                kept += usize::from(first == kept);
            }
            *end = kept;
        }
        self.steps.truncate(kept);
    }
}
