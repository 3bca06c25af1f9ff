//! Extraction: replacing each class by its chosen member, and each graph by its contents.
//!
//! The choices may come from any tool, so nothing about them is taken on trust. One that cannot be
//! emitted in order is an error.

mod forwarding;
mod liveness;
mod schedule;

use forwarding::Forwarding;
use liveness::Liveness;

use super::id_map::{IdMap, IdSet};
use super::unit::{Placement, Unit};
use crate::ir::{CREATED, Error, Module, OpId, Position};
use crate::program::stored::{Class, Graph, set_operands};
use crate::program::strip_costs;

/// What becomes of a graph that has no class left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graphs {
    /// It stays.
    Keep,
    /// Its ops take its place, in an order in which they can run.
    Remove,
}

/// Replaces each class that has a `min_cost_index` by that member, and erases what becomes dead.
///
/// After an error the module may be partly changed.
pub fn extract(module: &mut Module, graphs: Graphs) -> Result<(), Error> {
    // Inner units go first, as an outer one may erase them.
    let mut owners = Unit::owners(module);
    while let Some(owner) = owners.pop() {
        if module.contains(owner) {
            let unit = Unit::new(module, owner);
            extract_unit(module, &unit, graphs)?;
            for site in
                unit.sites.iter().filter(|it| it.is_code && it.placement != Placement::Outside)
            {
                if module.contains(site.op) {
                    strip_costs(module, site.op);
                }
            }
        }
    }
    Ok(())
}

fn extract_unit(module: &mut Module, unit: &Unit, graphs: Graphs) -> Result<(), Error> {
    let operands = unit.ops().flat_map(|op| &module[op].operands);
    let used: IdSet<OpId> = operands.filter_map(|&value| module.defining_op(value)).collect();
    chosen_members(module, unit)?.apply(module, unit.ops())?;
    let Liveness { live, kept_graphs } = Liveness::new(module, unit, &used, graphs);
    let is_removed = |&op: &OpId| Graph::of(module, op).is_some() && !kept_graphs.contains(op);
    let removed: Vec<OpId> =
        unit.ops().filter(|&op| live.contains(op)).filter(is_removed).collect();
    let live_ops = unit.ops().filter(|&op| live.contains(op));
    yielded_values(module, &removed)?.apply(module, live_ops)?;
    for site in &unit.sites {
        if !live.contains(site.op) {
            module.erase(site.op);
        } else if Class::of(module, site.op).is_some() {
            demote_extracted_leader(module, site.op);
        }
    }
    let placements: IdMap<_, _> = unit.sites.iter().map(|it| (it.op, it.placement)).collect();
    removed.into_iter().try_for_each(|graph| inline(module, graph, &placements))?;
    // While a choice is open, an op that a rule created may yet have to go.
    if !unit.ops().any(|op| module.contains(op) && Class::of(module, op).is_some()) {
        for op in unit.ops().filter(|&op| live.contains(op)) {
            if module.contains(op) && module[op].attributes.get(CREATED).is_some() {
                module[op].attributes.remove(CREATED);
            }
        }
    }
    Ok(())
}

fn chosen_members(module: &Module, unit: &Unit) -> Result<Forwarding, Error> {
    let mut forwarding = Forwarding::default();
    for class in unit.ops().filter_map(|op| Class::of(module, op)) {
        let Some(index) = class.selected() else { continue };
        let operands = &module[class.op()].operands;
        let Some(&member) = usize::try_from(index).ok().and_then(|it| operands.get(it)) else {
            let last = operands.len().saturating_sub(1);
            let message = format!("min_cost_index is {index}, but must be from 0 to {last}");
            return Err(module.error_at(class.op(), message));
        };
        forwarding.insert(class.result(), member);
    }
    Ok(forwarding)
}

fn yielded_values(module: &Module, graphs: &[OpId]) -> Result<Forwarding, Error> {
    let mut forwarding = Forwarding::default();
    for &op in graphs {
        let (results, yielded) =
            (module[op].results(), Graph::of(module, op).map_or(&[][..], Graph::yielded));
        let type_of = |&value| module.type_of(value);
        if !results.iter().map(type_of).eq(yielded.iter().map(type_of)) {
            let message = "cannot remove a graph whose results differ in number or type from \
                           the values that it yields";
            return Err(module.error_at(op, message));
        }
        results.iter().zip(yielded).for_each(|(&from, &to)| forwarding.insert(from, to));
    }
    Ok(forwarding)
}

/// A leader must be a class. One that has become a plain value is a member like any other.
fn demote_extracted_leader(module: &mut Module, op: OpId) {
    let leader = Class::of(module, op).and_then(Class::leader);
    if leader.is_some_and(|leader| Class::defining(module, leader).is_none()) {
        let members = module[op].operands.clone();
        set_operands(module, op, &members, None);
    }
}

/// Replaces a graph, whose results have no use left, by its contents.
fn inline(module: &mut Module, op: OpId, placements: &IdMap<OpId, Placement>) -> Result<(), Error> {
    let graph = Graph::of(module, op).expect("only graphs are inlined");
    let terminator = graph.terminator();
    let mut ops: Vec<_> = module.ops(graph.body()).filter(|&op| Some(op) != terminator).collect();
    // In another graph, a use may still precede its definition.
    if module.parent(op).is_none_or(|parent| Graph::of(module, parent).is_none()) {
        ops = schedule::in_running_order(module, &ops, placements)?;
    }
    for inner in ops {
        module.move_op(inner, Position::Before(op));
    }
    module.erase(op);
    Ok(())
}
