//! Looking up the nodes of many steps at once, before they are replayed.
//!
//! In a large graph nearly every lookup misses the cache. One after another the misses add up, but
//! here they overlap: first for all steps whose children are known, then for those whose children
//! that has found, and so on. A step that is not found has had its slots fetched.
//!
//! What is found follows no pattern, so the loops here select and count where others would branch.

use std::hint::select_unpredictable;

use super::LoggedStep;
use crate::egraph::{ClassId, Graph};

/// The work space of a lookahead.
#[derive(Clone, Debug, Default)]
pub(super) struct Lookahead {
    /// For each step, the last child that is its result: twice the number of that child's step, plus
    /// its side. Without one it is the step's own left child.
    users: Vec<u32>,
    /// The steps whose children are known, in the order in which they are looked up.
    queue: Vec<u32>,
}

impl Lookahead {
    /// Sets the class of each step whose node it finds, and writes it into a step that uses it. It may
    /// overlook some.
    pub(super) fn run(&mut self, steps: &mut [LoggedStep], graph: &Graph, found: &mut [ClassId]) {
        let length = steps.len();
        if self.users.len() < length {
            self.users.resize(length, 0);
            self.queue.resize(length + 1, 0);
        }
        let (users, found) = (&mut self.users[..length], &mut found[..length]);
        let (queue, mut start, mut end) = (&mut self.queue[..], 0, 0);
        for (number, step) in steps.iter().enumerate() {
            let [left, right] = step.children.map(|child| LoggedStep::source_or(child, number));
            let own = 2 * number as u32;
            [users[left], users[right], users[number], queue[end]] = [own, own + 1, own, own / 2];
            end += usize::from(step.is_ready());
        }
        let mut keys = [(LoggedStep::UNION, [ClassId::NONE; 2]); Graph::OVERLAP];
        let mut classes = [ClassId::NONE; Graph::OVERLAP];
        while start < end {
            let keys = &mut keys[..Graph::OVERLAP.min(end - start)];
            for (key, &number) in keys.iter_mut().zip(&queue[start..]) {
                *key = (steps[number as usize].head, steps[number as usize].children);
            }
            if graph.has_many_stale_classes() {
                keys.iter_mut()
                    .for_each(|key| key.1 = key.1.map(|it| graph.find_unpredictable(it)));
            }
            graph.lookup_many(keys, &mut classes);
            for &class in &classes[..keys.len()] {
                let number = queue[start] as usize;
                let (user, side) = (users[number] as usize / 2, users[number] as usize % 2);
                let (step, is_passed_on) =
                    (&mut steps[user], (class != ClassId::NONE) & (user != number));
                step.children[side] =
                    select_unpredictable(is_passed_on, class, step.children[side]);
                (found[number], queue[end]) = (class, user as u32);
                end += usize::from(is_passed_on & step.is_ready());
                start += 1;
            }
        }
    }
}
