//! Choosing a member of each class op, and writing the choice as its `min_cost_index`.
//!
//! The index counts operands, so the one after the last member's chooses the leader.

use super::model::{Model, Unpriced};
use super::unit::{Unit, is_constant};
use crate::extract::{Selection, Trees};
use crate::ir::{Error, Module, OpId, ValueId};
use crate::program::Costs;
use crate::program::stored::{Class, select};

/// Gives each class the member with the cheapest tree among those that are available in time.
///
/// A class without a member of known cost is left as it is.
pub fn select_greedy(module: &mut Module, costs: &Costs) -> Result<(), Error> {
    for owner in Unit::owners(module) {
        let model = Model::new(module, &Unit::new(module, owner), costs, Unpriced::Spreads);
        let trees = Trees::new(&model.graph);
        check_order(module, &model, trees.selection())?;
        for &(op, class) in &model.classes {
            if let Some(node) = trees.cost(class).and(trees.selection().node(class)) {
                select(module, op, Some(model.operand_number(node)));
            }
        }
    }
    Ok(())
}

/// Gives each class without a choice its first constant, or else a leader that stands for one.
pub fn select_constants(module: &mut Module) {
    let mut constant_classes = crate::hash::HashSet::<ValueId>::default();
    for op in outer_ops_first(module) {
        let Some(class) = Class::of(module, op) else { continue };
        let stands_for_constant = |value: &ValueId| {
            constant_classes.contains(value)
                || module.defining_op(*value).is_some_and(|op| is_constant(module, op))
        };
        let (operands, result) = (&module[op].operands, class.result());
        let chosen = match class.selected() {
            Some(index) => usize::try_from(index).ok(),
            None => operands.iter().position(stands_for_constant),
        };
        if chosen.and_then(|index| operands.get(index)).is_some_and(stands_for_constant) {
            constant_classes.insert(result);
            select(module, op, chosen);
        }
    }
}

/// Breadth first, so that a leader comes before the classes of inner graphs.
fn outer_ops_first(module: &Module) -> Vec<OpId> {
    let mut ops = vec![module.root()];
    let mut next = 0;
    while let Some(&op) = ops.get(next) {
        ops.extend(module.children(op));
        next += 1;
    }
    ops
}

fn check_order(module: &Module, model: &Model, selection: &Selection) -> Result<(), Error> {
    let Some(op) = model.first_stuck_op(selection) else { return Ok(()) };
    let message = format!(
        "'{}' keeps its place among the ops with effects, but no choice of members makes its \
         operands available there; if those ops have no effects, say so with {}",
        module[op].name,
        crate::advice::ASSUME_ANY_PURE
    );
    Err(module.error_at(op, message))
}
