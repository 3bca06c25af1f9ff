//! `match-combine-matchers`: merges straight-line matchers into one decision tree.
//!
//! Equal steps are pooled, the pool is put in one order with the most shared steps first, and the
//! matchers, each in that order, form a trie. So any test may move ahead of any other: only a
//! native constraint can rely on the structural tests that were written before it.

mod order;
mod pool;
mod trie;

use crate::hash::IndexMap;
use crate::ir::{Diagnostic, Name};

use super::matcher::{Matcher, Step};
use super::{Test, sink};
use pool::{Pool, Sharing};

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
            let mut combined = trie::emit(pool, &ranks, matchers[0].span)?;
            sink::sink_navigation(&mut combined);
            return Ok(combined);
        }
    }
    unreachable!("every cycle of dependencies passes through a shared constraint's result")
}
