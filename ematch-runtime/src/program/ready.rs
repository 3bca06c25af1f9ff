//! How early each value of a unit can be computed.
//!
//! A node waits for all its operands and a class op for the first, so this is a shortest-path
//! search in which a path is as long as its latest position.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::outline::{Outline, Role};
use crate::hash::HashMap;
use crate::ir::{Module, OpId};

/// For each op in a scope, the first position before which its results can be computed.
pub(super) fn positions(module: &Module, outline: &Outline, anchored: &[bool]) -> Vec<u32> {
    let sites = &outline.sites;
    let defines =
        |position: &usize| sites[*position].scope.is_some() && sites[*position].role != Role::End;
    let position_of: HashMap<OpId, usize> =
        (0..sites.len()).filter(defines).map(|position| (sites[position].op, position)).collect();
    let earliest = |position: usize| match sites[position].role {
        Role::Opaque | Role::Capturing => sites[position].after,
        _ if anchored[position] => position as u32,
        _ => 0,
    };

    let mut uses = Vec::new();
    let mut missing = vec![0; sites.len()];
    let mut queue = BinaryHeap::new();
    for user in (0..sites.len()).filter(defines) {
        let (operands, before) = (&module[sites[user].op].operands, uses.len());
        if !matches!(sites[user].role, Role::Opaque | Role::Capturing) {
            let sources =
                operands.iter().filter_map(|&it| position_of.get(&module.defining_op(it)?));
            uses.extend(sources.map(|&source| (source, user)));
        }
        missing[user] = match sites[user].role {
            Role::Class => usize::from(uses.len() - before == operands.len()),
            _ => uses.len() - before,
        };
        if missing[user] == 0 {
            queue.push(Reverse((earliest(user), user)));
        }
    }
    uses.sort_unstable();

    let mut ready = vec![u32::MAX; sites.len()];
    while let Some(Reverse((time, source))) = queue.pop() {
        ready[source] = time;
        let users = uses[uses.partition_point(|it| it.0 < source)..].iter();
        for &(_, user) in users.take_while(|it| it.0 == source) {
            if missing[user] == 1 {
                queue.push(Reverse((time.max(earliest(user)), user)));
            }
            missing[user] = missing[user].saturating_sub(1);
        }
    }
    // What is never ready, being cyclic, counts as ready at the end of its scope.
    for (ready, site) in ready.iter_mut().zip(sites) {
        *ready = site.scope.map_or(0, |scope| outline.scopes[scope.index()].end.min(*ready));
    }
    ready
}
