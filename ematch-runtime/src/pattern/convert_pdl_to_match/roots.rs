//! The order in which the roots of a pattern are matched.
//!
//! Going down from an op to its operands is free. Going up from a value to its users is a loop, so
//! the roots are joined by the spanning tree that goes up the fewest times.

use crate::hash::IndexMap;
use crate::ir::Diagnostic;
use crate::pattern::pdl::{Pattern, Statement};
use crate::pattern::{MAX_ROOTS, Var};

use super::branching::{Edge, cheapest_branching};
use super::{Definitions, ListSlot, result_place};

/// Where matching starts, and how it gets to the other roots.
pub(super) struct Route {
    pub(super) start: Var,
    pub(super) climbs: Vec<Climb>,
}

/// The way up from a variable that an earlier root binds to another root.
pub(super) struct Climb {
    pub(super) root: Var,
    pub(super) connector: Var,
    /// Each next variable: a result and its place on the op before it, or an op and the place of
    /// the value before it among its operands.
    pub(super) path: Vec<(Var, ListSlot)>,
}

/// How a search down from a root first reached a variable.
#[derive(Clone, Copy)]
struct Visit {
    from: Option<(Var, ListSlot)>,
    depth: usize,
}

type Search = IndexMap<Var, Visit>;

pub(super) fn route(pattern: &Pattern, definitions: &Definitions<'_>) -> Result<Route, Diagnostic> {
    let error = |message: &str| Diagnostic::error(pattern.span, message);
    let roots = candidates(pattern, definitions);
    let named = pattern.root.map(|named| {
        let index = roots.iter().position(|&root| root == named);
        index.ok_or_else(|| error("the root of the rewrite must be a matched operation"))
    });
    let named = named.transpose()?;
    match roots[..] {
        [] => return Err(error("the pattern must match at least one operation")),
        [start] => return Ok(Route { start, climbs: Vec::new() }),
        _ if roots.len() > MAX_ROOTS => {
            return Err(error(&format!("a pattern may have at most {MAX_ROOTS} roots")));
        }
        _ => {}
    }
    let searches: Vec<_> = roots.iter().map(|&root| search(root, pattern, definitions)).collect();
    let (edges, connectors) = connections(&searches);
    let (start, tree) = (0..roots.len())
        .filter(|&start| named.is_none_or(|named| named == start))
        .filter_map(|start| Some((start, cheapest_branching(roots.len(), &edges, start)?)))
        .min_by_key(|(_, tree)| tree.iter().map(|&edge| edges[edge].cost).sum::<usize>())
        .ok_or_else(|| error("the operations must form a connected component"))?;
    let climbs = breadth_first(start, tree, &edges).into_iter().map(|edge| {
        let (target, connector) = (edges[edge].target, connectors[edge]);
        let up = |var: Var| searches[target][&var].from;
        let path = std::iter::successors(up(connector), |&(var, _)| up(var)).collect();
        Climb { root: roots[target], connector, path }
    });
    Ok(Route { start: roots[start], climbs: climbs.collect() })
}

/// The ops that feed no other, and the named root, in the order written.
fn candidates(pattern: &Pattern, definitions: &Definitions<'_>) -> Vec<Var> {
    let mut ops = Vec::new();
    let mut feeds_another = vec![false; pattern.vars.len()];
    for statement in &pattern.matching {
        let Statement::Operation(var, op) = &statement.node else { continue };
        ops.push(*var);
        for &operand in &op.operands {
            if let Some((parent, _)) =
                definitions.get(operand).and_then(|it| result_place(&it.node))
            {
                feeds_another[parent.index()] = true;
            }
        }
    }
    ops.retain(|&op| !feeds_another[op.index()] || pattern.root == Some(op));
    ops
}

/// All that lies below a root, breadth first. The map is its own queue.
fn search(root: Var, pattern: &Pattern, definitions: &Definitions<'_>) -> Search {
    let mut visits = Search::default();
    visits.insert(root, Visit { from: None, depth: 0 });
    let mut next = 0;
    while let Some((&var, &Visit { depth, .. })) = visits.get_index(next) {
        next += 1;
        let Some(statement) = definitions.get(var) else { continue };
        let mut visit = |below, place, depth| {
            visits.entry(below).or_insert(Visit { from: Some((var, place)), depth });
        };
        if let Statement::Operation(_, op) = &statement.node {
            for (operand, place) in ListSlot::of_each(&op.operands, &pattern.vars) {
                visit(operand, place, depth + 1);
            }
        } else if let Some((parent, place)) = result_place(&statement.node) {
            visit(parent, place, depth);
        }
    }
    visits
}

/// An edge for each ordered pair of roots that share a variable, and the cheapest such variable.
fn connections(searches: &[Search]) -> (Vec<Edge>, Vec<Var>) {
    let mut reached_from = IndexMap::<Var, Vec<(usize, usize)>>::default();
    for (root, search) in searches.iter().enumerate() {
        for (&var, visit) in search {
            reached_from.entry(var).or_default().push((root, visit.depth));
        }
    }
    let mut cheapest = IndexMap::<(usize, usize), (usize, Var)>::default();
    for (&var, roots) in &reached_from {
        for &(source, _) in roots {
            for &(target, cost) in roots.iter().filter(|&&(target, _)| target != source) {
                let best = cheapest.entry((source, target)).or_insert((cost, var));
                if cost < best.0 {
                    *best = (cost, var);
                }
            }
        }
    }
    let split = |((source, target), (cost, var))| (Edge { source, target, cost }, var);
    cheapest.into_iter().map(split).unzip()
}

/// The edges of a tree level by level, those from one root in order of their targets.
fn breadth_first(start: usize, mut tree: Vec<usize>, edges: &[Edge]) -> Vec<usize> {
    tree.sort_by_key(|&edge| edges[edge].target);
    let leaving = |root| tree.iter().copied().filter(move |&edge| edges[edge].source == root);
    let mut order: Vec<usize> = leaving(start).collect();
    for next in 0..tree.len() {
        order.extend(leaving(edges[order[next]].target));
    }
    order
}
