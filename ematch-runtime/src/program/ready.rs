//! How early each value of a unit can be computed.
//!
//! A node waits for all its operands and a class op for the first, so this is a shortest-path
//! search in which a path is as long as its latest position.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::outline::{Outline, Role};
use crate::egraph::Array;
use crate::hash::HashMap;
use crate::ir::{Module, OpId};

/// For each op in a scope, the first position before which its results can be computed.
///
/// That matters only to inner scopes and to ops that may trap. So unless `rules_may_trap`, the pure
/// ops of an innermost scope count as ready at its end.
pub(super) fn positions(
    module: &Module,
    outline: &Outline,
    anchored: &[bool],
    rules_may_trap: bool,
) -> Array<u32> {
    let sites = &outline.sites;
    let matters = |scope| rules_may_trap || !outline.tree.is_innermost(scope);
    let defines = |&position: &usize| {
        sites[position].role != Role::End
            && sites[position].scope.is_some_and(|scope| anchored[position] || matters(scope))
    };
    let definers: Vec<_> = (0..sites.len()).filter(defines).collect();
    let position_of: HashMap<OpId, usize> = definers.iter().map(|&at| (sites[at].op, at)).collect();
    let earliest = |position: usize| match sites[position].role {
        Role::Opaque | Role::Capturing => sites[position].after,
        _ if anchored[position] => position as u32,
        _ => 0,
    };

    // The users of each op are a linked list in `uses`.
    let (mut uses, mut first_use) = (Vec::new(), Array::filled(usize::MAX, sites.len()));
    let mut missing = Array::filled(0u32, sites.len());
    // Most ops are ready from the start, or as soon as their last operand is. They skip the queue.
    let (mut queue, mut due) = (BinaryHeap::new(), Vec::new());
    for user in definers {
        let (operands, before) = (&module[sites[user].op].operands, uses.len());
        if !matches!(sites[user].role, Role::Opaque | Role::Capturing) {
            let sources =
                operands.iter().filter_map(|&it| position_of.get(&module.defining_op(it)?));
            for &source in sources {
                let next = std::mem::replace(&mut first_use[source], uses.len());
                uses.push((user, next));
            }
        }
        missing[user] = match sites[user].role {
            Role::Class => u32::from(uses.len() - before == operands.len()),
            _ => (uses.len() - before) as u32,
        };
        match (missing[user], earliest(user)) {
            (0, 0) => due.push(Reverse((0, user))),
            (0, time) => queue.push(Reverse((time, user))),
            _ => {}
        }
    }

    let mut ready = Array::filled(u32::MAX, sites.len());
    while let Some(Reverse((time, source))) = due.pop().or_else(|| queue.pop()) {
        ready[source] = time;
        let mut next = first_use[source];
        while let Some(&(user, after)) = uses.get(next) {
            if missing[user] == 1 && earliest(user) <= time {
                due.push(Reverse((time, user)));
            } else if missing[user] == 1 {
                queue.push(Reverse((earliest(user), user)));
            }
            (missing[user], next) = (missing[user].saturating_sub(1), after);
        }
    }
    // What is never ready, being cyclic, counts as ready at the end of its scope.
    for (ready, site) in ready.iter_mut().zip(sites) {
        *ready = site.scope.map_or(0, |scope| outline.scopes[scope.index()].end.min(*ready));
    }
    ready
}
