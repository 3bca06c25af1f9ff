//! Ordering joins: from e-matching `match` trees to one straight line of plan steps for each rule.
//!
//! Each path from the root to a success is read as a conjunctive query: ops, and equalities among
//! their operands. The ops are then ordered so that a loop becomes a probe where a variable is
//! already bound. That works if every op has a name and a fixed number of operands and results.
//! Whether it works never depends on the right-hand side: one that cannot be inlined is called.

mod equalities;
mod line;
mod order;
mod preparation;
mod query;
mod read;
mod rewrite;
mod scalars;
mod ties;
mod written;

use super::matcher::{self, Program, Scope};
use super::pipeline::{Layout, RightSides};
use super::plan::{Plan, Step, Text};
use super::{Instruction, RewriterId, Success, Test};
use crate::ir::Dialects;
use query::{JoinQuery, RightSide};
use read::PathFact;

/// A plan that has its tables and no steps yet, and the line of each of its rules.
pub(super) struct OrderedRules {
    pub(super) plan: Plan,
    pub(super) lines: Vec<Vec<Step>>,
}

/// Takes out of a program each rule whose every path is a query, and orders the joins of those.
pub(super) fn order_joins(
    program: &mut Program,
    right_sides: RightSides,
    layout: Layout,
    dialects: &Dialects,
) -> OrderedRules {
    let mut queries = Vec::new();
    let mut is_general = vec![false; program.rewriters.len()];
    for matcher in &program.matchers {
        visit_paths(&matcher.body, &mut Vec::new(), &mut |facts, success| {
            let rewriter = &program.rewriters[success.rewriter.index()];
            match JoinQuery::read(matcher, facts, success, (rewriter, right_sides), dialects) {
                Some(query) => queries.push(query),
                None => is_general[success.rewriter.index()] = true,
            }
        });
    }
    queries.retain(|query| !is_general[query.rule.index()]);
    queries.sort_by_key(|query| (std::cmp::Reverse(query.benefit), query.rule));

    let mut is_inlined = vec![None; program.rewriters.len()];
    for query in &queries {
        *is_inlined[query.rule.index()].get_or_insert(true) &=
            !matches!(query.right_side, RightSide::Rewriter(_));
    }
    let has_rewriter = |rule: RewriterId| is_inlined[rule.index()] != Some(true);
    let mut ordered = line::lines(&queries, layout);
    ordered.plan.tables.created = created_ops(program, has_rewriter).map(Into::into);
    program.retain_matches(&|rule| is_inlined[rule.index()].is_none());
    program.retain_rewriters(&has_rewriter);
    ordered
}

/// A native that gives results to an inlined right-hand side only computes. Any other may create ops.
fn created_ops(program: &Program, has_rewriter: impl Fn(RewriterId) -> bool) -> Option<Vec<Text>> {
    let mut names = std::collections::BTreeSet::new();
    for (rule, rewriter) in (0..).map(RewriterId).zip(&program.rewriters) {
        for instruction in &rewriter.body {
            match &instruction.node {
                Instruction::CreateOperation(_, new) => drop(names.insert(new.name.as_str())),
                Instruction::Rewrite(call) if has_rewriter(rule) || call.results.is_empty() => {
                    return None;
                }
                _ => {}
            }
        }
    }
    Some(names.into_iter().map(text).collect())
}

fn text(name: &str) -> Text {
    name.to_owned().into()
}

/// Calls `visit` with all that holds at each success.
fn visit_paths<'a>(
    scope: &'a Scope,
    facts: &mut Vec<PathFact<'a>>,
    visit: &mut impl FnMut(&[PathFact<'a>], &Success),
) {
    let outer = facts.len();
    let nested =
        |facts: &mut Vec<PathFact<'a>>, fact: Option<PathFact<'a>>, body, visit: &mut _| {
            let before = facts.len();
            facts.extend(fact);
            visit_paths(body, facts, visit);
            facts.truncate(before);
        };
    for step in scope {
        match &step.node {
            matcher::Step::Do(instruction) => facts.push(PathFact::Did(instruction)),
            matcher::Step::Test(test) => facts.push(PathFact::Passed(test.clone(), step.span)),
            matcher::Step::Try(body) => nested(facts, None, body, visit),
            matcher::Step::ForEach { element, range, body } => {
                nested(facts, Some(PathFact::Element(*element, *range)), body, visit);
            }
            matcher::Step::Switch(switch) => {
                for (index, (case, body)) in switch.cases.iter().enumerate() {
                    if switch.cases[..index].iter().all(|(earlier, _)| earlier != case) {
                        let test: Test = case.test(switch.subject);
                        nested(facts, Some(PathFact::Passed(test, step.span)), body, visit);
                    }
                }
            }
            matcher::Step::Success(success) => visit(facts, success),
        }
    }
    facts.truncate(outer);
}
