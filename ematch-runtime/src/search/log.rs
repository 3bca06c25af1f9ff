//! The changes that a search asks for, before they are made.

use std::hint::select_unpredictable;

use crate::egraph::{ClassId, Graph, HeadId, Key, NodeId, Place};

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
    /// The steps before this one have been sifted.
    sifted: usize,
    dropped: usize,
    sieve: Sieve,
}

/// The buffers of [`Log::drop_known`]. Steps are numbered from the first that is being sifted.
#[derive(Clone, Debug, Default)]
struct Sieve {
    /// The class that each step is known to give, or `NONE`.
    results: Vec<ClassId>,
    /// The steps with a child that is not known yet.
    waiting: Vec<u32>,
    asked: Vec<u32>,
    keys: Vec<Key>,
    answers: Vec<ClassId>,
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
        (self.sifted, self.dropped) = (0, 0);
    }

    /// Drops new steps that would find their node in the graph and change nothing. Replaying the
    /// rest has the same effect, and finds the memory that it needs in the cache. This only reads
    /// the graph, so threads can do it side by side. Unless `is_stale`, all class ids are canonical.
    pub(super) fn drop_known(&mut self, graph: &Graph, is_stale: bool) {
        debug_assert!(self.notes.is_empty(), "notes count steps");
        let (first, count) = (self.sifted, self.steps.len() - self.sifted);
        if is_stale {
            let find =
                |class| if Step::source(class).is_some() { class } else { graph.find(class) };
            for step in &mut self.steps[first..] {
                (step.children, step.into) =
                    ([find(step.children[0]), find(step.children[1])], find(step.into));
            }
        }
        self.sieve.look_up(&self.steps[first..], first, graph);

        let results = &mut self.sieve.results;
        for number in 0..count {
            let Step { head, children: [left, right], into, root } = self.steps[first + number];
            let (left, right) = (resolve(left, results, first), resolve(right, results, first));
            let into = resolve(into, results, first);
            let step = match results[number] {
                ClassId::NONE => {
                    results[number] = Step::result(self.sifted);
                    Step { head, children: [left, right], into, root }
                }
                class if into == ClassId::NONE || into == class => continue,
                class => {
                    Step { head: Step::UNION, children: [into, class], into: ClassId::NONE, root }
                }
            };
            self.steps[self.sifted] = step;
            self.sifted +=
                usize::from(step.head != Step::UNION || step.children[0] != step.children[1]);
        }
        self.dropped += self.steps.len() - self.sifted;
        self.steps.truncate(self.sifted);
    }
}

/// A class id, or what is known of the result that it stands for.
#[inline(always)]
fn resolve(class: ClassId, results: &[ClassId], first: usize) -> ClassId {
    let step = class.0.wrapping_sub(PENDING + first as u32) as usize;
    select_unpredictable(step < results.len(), results[step.min(results.len() - 1)], class)
}

impl Sieve {
    /// Looks up all steps whose children are known, then those whose children that has found, and
    /// so on.
    fn look_up(&mut self, steps: &[Step], first: usize, graph: &Graph) {
        let Self { results, waiting, asked, keys, answers } = self;
        results.clear();
        results.resize(steps.len(), ClassId::NONE);
        waiting.clear();
        waiting.extend(0..steps.len() as u32);
        if keys.len() < steps.len() {
            keys.resize(steps.len(), (Step::UNION, [ClassId::NONE; 2]));
            asked.resize(steps.len(), 0);
        }
        let (results, asked, keys) = (&mut results[..], &mut asked[..], &mut keys[..]);
        let mut waiting = &mut waiting[..];
        while !waiting.is_empty() {
            // Each step is written to both lists, and counted in one.
            let (mut ready, mut left_over) = (0, 0);
            for index in 0..waiting.len() {
                let number = waiting[index];
                let Step { head, children: [left, right], .. } = steps[number as usize];
                let children = [resolve(left, results, first), resolve(right, results, first)];
                let is_unknown = |old, new| (new == ClassId::NONE) & (old != ClassId::NONE);
                let must_wait = is_unknown(left, children[0]) | is_unknown(right, children[1]);
                (asked[ready], keys[ready], waiting[left_over]) =
                    (number, (head, children), number);
                ready += usize::from(!must_wait & (head != Step::UNION));
                left_over += usize::from(must_wait);
            }
            graph.lookup_many(&keys[..ready], answers);
            for (&number, &class) in asked.iter().zip(&*answers) {
                results[number as usize] = class;
            }
            waiting = &mut waiting[..if ready == 0 { 0 } else { left_over }];
        }
    }
}
