//! Which of the ops that are no nodes must stay, given the terms that were chosen.

use super::candidates::Candidates;
use super::head_facts::Hazard;
use super::selection::Need;
use crate::extract::Selection;
use crate::hash::HashSet;
use crate::ir::Effects;
use crate::program::outline::Role;

/// For each position, whether its op is no node and stays: it has effects, or a term needs it.
pub(super) fn live_sites(
    candidates: &Candidates<'_>,
    selection: &Selection,
    needs: &[Need],
) -> Vec<bool> {
    let (module, unit, graph) = (candidates.module, candidates.unit, &candidates.graph);
    let sites = &unit.outline.sites;
    let mut is_live = vec![false; sites.len()];
    let mut is_needed = vec![false; graph.class_count()];
    // A load that is a node goes if it is unused, so it is no reason to keep the op around it.
    let originals = candidates.input.computed.iter();
    let loads: HashSet<_> = originals
        .filter(|&&it| candidates.facts(candidates.node_of(it)).hazard == Hazard::Load)
        .map(|&it| candidates.op_of(it))
        .collect();
    // The ops directly in a range of positions, but for those that may go.
    let must_stay = |positions: std::ops::Range<u32>| {
        let next = |&position: &u32| Some(sites.get(position as usize)?.after);
        let direct = std::iter::successors(Some(positions.start), next)
            .take_while(move |&it| it < positions.end);
        direct.filter(|&position| match sites[position as usize] {
            site if site.role == Role::End || site.scope.is_none() => true,
            site => {
                !matches!(site.role, Role::Node(_))
                    && module.effects_apart_from(site.op, |it| loads.contains(&it))
                        == Effects::Ordered
            }
        })
    };
    let site_of_leaf = |original: usize| {
        let position = candidates.position_of(original);
        (module.defining_op(candidates.leaf(original)?) == Some(sites[position as usize].op))
            .then_some(position)
    };

    let (mut positions, mut classes) =
        (Vec::from_iter(must_stay(0..sites.len() as u32)), Vec::new());
    while let Some(position) = positions.pop() {
        if std::mem::replace(&mut is_live[position as usize], true) {
            continue;
        }
        positions.extend(must_stay(position + 1..sites[position as usize].after));
        for need in &needs[unit.uses_at(position)] {
            match need.keeps_leaf {
                true => positions.extend(site_of_leaf(need.original)),
                false => classes.push(candidates.class_of(need.original)),
            }
        }
        while let Some(class) = classes.pop() {
            if !std::mem::replace(&mut is_needed[class.index()], true) {
                let node = selection.node(class).expect("each need is served");
                classes.extend(graph.children(node));
                positions.extend(candidates.nodes[node.index()].original.and_then(site_of_leaf));
            }
        }
    }
    is_live
}
