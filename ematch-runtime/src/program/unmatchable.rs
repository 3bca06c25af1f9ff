//! Warnings about ops that a rule looks for, and that are no nodes of the e-graph.

use super::OpaqueOp;
use crate::hash::{HashSet, IndexSet};
use crate::ir::Name;

/// `matched` gives the names that the rules look for. Most programs never need it.
pub(crate) fn warnings<'a>(
    ops: impl IntoIterator<Item = &'a OpaqueOp>,
    matched: impl FnOnce() -> HashSet<Name>,
) -> Vec<String> {
    let ops: IndexSet<&OpaqueOp> = ops.into_iter().collect();
    let matched = if ops.is_empty() { HashSet::default() } else { matched() };
    let names = |is_unknown: bool| {
        let ops = ops.iter().filter(|op| op.is_unknown == is_unknown && matched.contains(&op.name));
        Some(ops.map(|op| op.name.as_str()).collect::<Vec<_>>()).filter(|names| !names.is_empty())
    };
    let unknown = names(true).map(|names| {
        format!(
            "no rule matches an unregistered op, since it may have effects; \
             if it has none, say so with {}",
            crate::advice::assume_pure(&names.join(","))
        )
    });
    let others = names(false).map(|names| {
        format!(
            "no rule matches '{}' in an e-graph, which holds no op with effects, with control flow or \
             without results; ematch-apply-pdl-interp can rewrite those",
            names.join("', '")
        )
    });
    unknown.into_iter().chain(others).collect()
}
