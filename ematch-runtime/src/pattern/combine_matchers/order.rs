//! The one order in which every matcher takes its steps: shallow first, then the most shared.

use std::cmp::Reverse;
use std::mem::discriminant;

use crate::hash::HashMap;
use crate::pattern::Test;
use crate::pattern::matcher::Step;

use super::pool::{Pool, StepId};

/// The place of each step in the order, or `None` if the dependencies form a cycle.
pub(super) fn ranks(pool: &Pool, defer_loops: bool) -> Option<Vec<usize>> {
    let depths = depths(pool)?;
    let questions = questions(pool);
    let scores = scores(pool, &questions);
    let mut order: Vec<StepId> = (0..pool.steps.len()).collect();
    order.sort_by_cached_key(|&id| (depths[id], Reverse(scores[questions[id]]), questions[id]));
    if defer_loops {
        let last_loops = last_loops(pool, &order);
        order.sort_by_key(|&id| last_loops[id]);
    }
    let mut ranks = vec![0; order.len()];
    for (rank, id) in order.into_iter().enumerate() {
        ranks[id] = rank;
    }
    Some(ranks)
}

/// The length of the longest chain of dependencies that ends at each step.
fn depths(pool: &Pool) -> Option<Vec<usize>> {
    let mut dependents = vec![Vec::new(); pool.steps.len()];
    for (id, step) in pool.steps.iter().enumerate() {
        step.dependencies.iter().for_each(|&dependency| dependents[dependency].push(id));
    }
    let mut waiting: Vec<usize> = pool.steps.iter().map(|step| step.dependencies.len()).collect();
    let mut ready: Vec<StepId> = (0..waiting.len()).filter(|&id| waiting[id] == 0).collect();
    let mut depths = vec![0; waiting.len()];
    while let Some(id) = ready.pop() {
        for &dependent in &dependents[id] {
            depths[dependent] = depths[dependent].max(depths[id] + 1);
            waiting[dependent] -= 1;
            if waiting[dependent] == 0 {
                ready.push(dependent);
            }
        }
    }
    waiting.iter().all(|&count| count == 0).then_some(depths)
}

/// The question that each step asks, named by the first step that asks it. Tests of one variable
/// against different constants ask the same question.
fn questions(pool: &Pool) -> Vec<StepId> {
    let mut first = HashMap::default();
    let steps = pool.steps.iter().enumerate();
    let questions = steps.map(|(id, step)| match &step.step.node {
        Step::Test(
            test @ (Test::Name(subject, _)
            | Test::Type(subject, _)
            | Test::Types(subject, _)
            | Test::Attribute(subject, _)
            | Test::OperandCount(subject, _)
            | Test::ResultCount(subject, _)),
        ) => *first.entry((discriminant(test), *subject)).or_insert(id),
        _ => id,
    });
    questions.collect()
}

/// How much is gained by asking a question early. The fields are in order of importance.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// How many matchers ask it.
    frequency: u128,
    /// Over those matchers, the squared frequencies of all their questions.
    weight: u128,
    /// How many steps ask it.
    answers: usize,
}

fn scores(pool: &Pool, questions: &[StepId]) -> Vec<Score> {
    let mut scores = vec![Score::default(); questions.len()];
    for &question in questions {
        scores[question].answers += 1;
    }
    let mut last_asker = vec![usize::MAX; questions.len()];
    let mut asked = vec![Vec::new(); pool.paths.len()];
    for (asker, path) in pool.paths.iter().enumerate() {
        for &id in &path.steps {
            if std::mem::replace(&mut last_asker[questions[id]], asker) != asker {
                asked[asker].push(questions[id]);
                scores[questions[id]].frequency += 1;
            }
        }
    }
    for asked in &asked {
        let weight: u128 = asked.iter().map(|&question| scores[question].frequency.pow(2)).sum();
        asked.iter().for_each(|&question| scores[question].weight += weight);
    }
    scores
}

/// For each step, the number of the last loop in `order` that it needs, counted from 1, or 0.
fn last_loops(pool: &Pool, order: &[StepId]) -> Vec<usize> {
    let mut last_loops = vec![0; order.len()];
    let mut loops = 0;
    for &id in order {
        let step = &pool.steps[id];
        last_loops[id] = if step.is_loop() {
            loops += 1;
            loops
        } else {
            step.dependencies.iter().map(|&dependency| last_loops[dependency]).max().unwrap_or(0)
        };
    }
    last_loops
}
