//! Looking up the nodes of many steps at once, before they are replayed.
//!
//! In a large graph nearly every lookup misses the cache. One after another the misses add up, but
//! here they overlap: first for all steps whose children are known, then for those whose children
//! that has found, and so on. A step that is not found has had its slot fetched.

use super::LoggedStep;
use crate::egraph::{ClassId, Graph, Key};

const NOBODY: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Lookahead {
    /// The class of each step's node, or `NONE` if it was not found.
    pub(super) found: Vec<ClassId>,
    /// For each step, a later one that uses its result.
    users: Vec<u32>,
    asked: Vec<u32>,
    woken: Vec<u32>,
    keys: Vec<Key>,
    answers: Vec<ClassId>,
}

impl Lookahead {
    /// If `is_stale`, the class ids of the steps are made canonical.
    pub(super) fn run(&mut self, steps: &mut [LoggedStep], graph: &Graph, is_stale: bool) {
        let Self { found, users, asked, woken, keys, answers } = self;
        found.clear();
        found.resize(steps.len(), ClassId::NONE);
        users.clear();
        users.resize(steps.len(), NOBODY);
        asked.clear();
        keys.clear();
        for (step, number) in steps.iter_mut().zip(0..) {
            let mut is_ready = step.head != LoggedStep::UNION;
            for child in &mut step.children {
                match LoggedStep::source(*child) {
                    Some(source) => (users[source], is_ready) = (number, false),
                    None if is_stale => *child = graph.find(*child),
                    None => {}
                }
            }
            if is_stale && LoggedStep::source(step.into).is_none() {
                step.into = graph.find(step.into);
            }
            if is_ready {
                asked.push(number);
                keys.push((step.head, step.children));
            }
        }
        while !asked.is_empty() {
            graph.lookup_many(keys, answers);
            keys.clear();
            for (&number, &class) in asked.iter().zip(&*answers).filter(|it| *it.1 != ClassId::NONE)
            {
                found[number as usize] = class;
                let user = users[number as usize];
                if let Some(key) = steps.get(user as usize).and_then(|it| key(it, found)) {
                    woken.push(user);
                    keys.push(key);
                }
            }
            std::mem::swap(asked, woken);
            woken.clear();
        }
    }
}

/// The key of a step's node, if all its children have been found.
#[inline]
fn key(step: &LoggedStep, found: &[ClassId]) -> Option<Key> {
    let resolve = |child| match LoggedStep::source(child) {
        Some(source) => Some(found[source]).filter(|&class| class != ClassId::NONE),
        None => Some(child),
    };
    let children = [resolve(step.children[0])?, resolve(step.children[1])?];
    (step.head != LoggedStep::UNION).then_some((step.head, children))
}
