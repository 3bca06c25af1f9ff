//! The `plan` stage: from an e-matching `match` tree to a search that is specialised for the e-graph.
//!
//! Each path from the root to a success is read as a query: ops, and equalities among
//! their operands. The query's ops are then ordered so that a loop becomes a probe where a
//! variable is already bound, and all queries are merged into one [tree](Step). What depends on an
//! op's head alone moves to [`Tables`], which the e-graph evaluates once per head.
//!
//! A plan covers the rules whose ops each have a name, a fixed number of operands and one result.
//! The others stay with the general matcher.

mod build;
mod order;
mod query;
mod read;
mod rewrite;
mod scalars;
mod static_tables;
mod tables;
mod tree;

pub use read::{MAX_ACTIONS, MAX_NODES};
pub use static_tables::StaticTables;
pub use tables::{
    Edge, Filling, PlannedRule, Shape, Site, Slot, Sort, Source, Tables, Template, TemplateResult,
};
pub use tree::{
    Action, Argument, Class, Condition, Loop, Operand, ROUNDS, Rewrite, Root, Step, Term,
};

use super::matcher::{self, Program, Scope};
use super::{Success, Test};
use crate::ir::Dialects;
use query::Query;
use read::Fact;

/// A search for some of a program's rules.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// What the steps refer to by number.
    pub tables: Tables,
    /// The steps for each round and kind of root, in that order.
    pub roots: Vec<Root>,
}

/// Plans each rule for which every way to match it can be planned.
pub fn plan(program: &Program, dialects: &Dialects) -> Plan {
    let mut queries = Vec::new();
    let mut general = vec![false; program.rewriters.len()];
    for matcher in &program.matchers {
        visit_paths(&matcher.body, &mut Vec::new(), &mut |facts, success| {
            let rewriter = &program.rewriters[success.rewriter.index()];
            match Query::read(matcher, facts, success, rewriter, dialects) {
                Some(query) => queries.push(query),
                None => general[success.rewriter.index()] = true,
            }
        });
    }
    queries.retain(|query| !general[query.rule.index()]);
    queries.sort_by_key(|query| (std::cmp::Reverse(query.benefit), query.rule));
    let mut builder = build::Builder::default();
    for query in &queries {
        builder.add(query);
    }
    builder.finish()
}

/// Calls `visit` with all that holds at each success.
fn visit_paths<'a>(
    scope: &'a Scope,
    facts: &mut Vec<Fact<'a>>,
    visit: &mut impl FnMut(&[Fact<'a>], &Success),
) {
    let outer = facts.len();
    let nested = |facts: &mut Vec<Fact<'a>>, fact: Option<Fact<'a>>, body, visit: &mut _| {
        let before = facts.len();
        facts.extend(fact);
        visit_paths(body, facts, visit);
        facts.truncate(before);
    };
    for step in scope {
        match &step.node {
            matcher::Step::Do(instruction) => facts.push(Fact::Did(instruction)),
            matcher::Step::Test(test) => facts.push(Fact::Passed(test.clone(), step.span)),
            matcher::Step::Try(body) => nested(facts, None, body, visit),
            matcher::Step::ForEach { element, range, body } => {
                nested(facts, Some(Fact::Element(*element, *range)), body, visit);
            }
            matcher::Step::Switch(switch) => {
                for (index, (case, body)) in switch.cases.iter().enumerate() {
                    if switch.cases[..index].iter().all(|(earlier, _)| earlier != case) {
                        let test: Test = case.test(switch.subject);
                        nested(facts, Some(Fact::Passed(test, step.span)), body, visit);
                    }
                }
            }
            matcher::Step::Success(success) => visit(facts, success),
        }
    }
    facts.truncate(outer);
}
