//! `match-combine-matchers`: merges straight-line matchers into one decision tree.
//!
//! The lines form a [`Trie`], so that a common prefix runs once. A line from `order_joins` keeps
//! its order. Any other is first put in one order that all share, with the most common steps
//! first. So any test may move ahead of any other: only a native constraint can rely on the
//! structural tests that were written before it.

mod order;
mod pool;
mod scopes;
mod trie;

use crate::hash::IndexMap;
use crate::ir::{Diagnostic, Name};

use super::matcher::{Matcher, Step};
use super::order_joins::OrderedRules;
use super::plan::{self, Plan};
use super::{Test, sink};
use pool::{Pool, Sharing};
pub use trie::{Branch, Trie};

/// The options of [`combine_matchers`].
#[derive(Clone, Copy, Debug, Default)]
pub struct CombineOptions {
    /// Makes one matcher per root name instead of one in all.
    pub group_by_root: bool,
    /// Enters a loop only after all the steps that do not need it.
    pub defer_loops: bool,
}

/// Matchers that together record the same matches as these, which must be straight lines.
pub fn combine_matchers(
    matchers: &[Matcher],
    options: CombineOptions,
) -> Result<Vec<Matcher>, Diagnostic> {
    let mut groups = IndexMap::<Option<&Name>, Vec<&Matcher>>::default();
    for matcher in matchers {
        let key = if options.group_by_root { root_name(matcher) } else { None };
        groups.entry(key).or_default().push(matcher);
    }
    let combine_group = |(root_name, group): (Option<&Name>, Vec<&Matcher>)| {
        let name = match (&group[..], root_name) {
            ([lone], _) => lone.name.clone(),
            (_, Some(root_name)) => Some(format!("combined_{root_name}").into()),
            (_, None) => Some("combined".into()),
        };
        Ok(Matcher { name, ..combine(&group, options.defer_loops)? })
    };
    groups.into_iter().map(combine_group).collect()
}

/// One plan for the rules whose joins have been ordered. A loop is named by its branch.
pub(super) fn combine_ordered(OrderedRules { mut plan, lines }: OrderedRules) -> Plan {
    for (line, rule) in lines.into_iter().zip(plan.tables.rules.to_mut()) {
        let is_loop: Vec<_> = line.iter().map(|it| matches!(it, plan::Step::Each(_))).collect();
        let loops = plan.steps.add(line).into_iter().zip(is_loop).filter(|it| it.1);
        rule.nodes.to_mut().iter_mut().zip(loops).for_each(|(node, it)| node.loop_id = it.0.0);
    }
    plan
}

fn root_name(matcher: &Matcher) -> Option<&Name> {
    matcher.body.iter().find_map(|step| match &step.node {
        Step::Test(Test::Name(op, name)) if *op == matcher.root => Some(name),
        _ => None,
    })
}

fn combine(matchers: &[&Matcher], defer_loops: bool) -> Result<Matcher, Diagnostic> {
    // Two matchers may need the results of two shared constraints in opposite orders.
    for sharing in [Sharing::All, Sharing::NoConstraintWithResults] {
        let pool = Pool::new(matchers, sharing)?;
        if let Some(ranks) = order::ranks(&pool, defer_loops) {
            let mut combined = scopes::emit(pool, &ranks, matchers[0].span)?;
            sink::sink_navigation(&mut combined);
            return Ok(combined);
        }
    }
    unreachable!("every cycle of dependencies passes through a shared constraint's result")
}
