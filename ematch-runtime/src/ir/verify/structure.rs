//! Checking one op against its description.

use super::Verdict;
use crate::ir::dialect::SlotKind;
use crate::ir::dialect::view::{OpView, op_error};
use crate::ir::{Arity, BlockId, Diagnostic, Module, Name, Op, OpId, RegionId, Trait};

pub(super) fn unregistered(module: &Module, op: &Op) -> Verdict {
    let (name, dialect, dialects) = (&op.name, op.name.dialect(), module.dialects());
    if !dialects.is_complete(dialect) || name.is_opaque() {
        return Ok(());
    }
    let advice = dialects.similar_op(name).map(|it| format!("; did you mean '{it}'?"));
    let fault = format!("unregistered operation '{name}' found in dialect ('{dialect}')");
    let message =
        format!("{fault} that does not allow unknown operations{}", advice.unwrap_or_default());
    Err(Diagnostic::error(op.span, message))
}

/// Checks an op's successors, whether or not it has a description.
pub(super) fn control_flow(module: &Module, id: OpId) -> Verdict {
    let op = &module[id];
    let region = op.block().filter(|_| !op.successors().is_empty()).map(|it| module.region_of(it));
    let Some(region) = region else { return Ok(()) };
    let fault = if op.next().is_some() {
        "with block successors must terminate its parent block"
    } else if op.successors().iter().any(|&block| module.region_of(block) != region) {
        "branches to a block of a different region"
    } else if op.successors().contains(&module.blocks(region)[0]) {
        "branches to the entry block, and the entry block of a region may not have predecessors"
    } else {
        return Ok(());
    };
    Err(op_error(op, fault))
}

/// Checks all of an op but its properties, which must be valid.
pub(super) fn described(view: &OpView<'_>) -> Verdict {
    let description = view.description;
    types(view)?;
    placement(view)?;
    for slot in description.slots(SlotKind::Region) {
        let may_be_empty = description.group(slot).arity == Arity::Optional;
        view.regions(slot).iter().try_for_each(|&it| region(view, it, may_be_empty))?;
    }
    Ok(())
}

/// Checks the types of operands and results, one by one and against each other.
pub(super) fn types(view: &OpView<'_>) -> Verdict {
    let description = view.description;
    value_types(view)?;
    if let Some(broken) = description.type_rules.iter().find(|rule| !rule.holds(view)) {
        return Err(view.error(broken.complaint(description)));
    }
    if description.has_trait(Trait::Elementwise) {
        elementwise(view)?;
    }
    Ok(())
}

fn value_types(view: &OpView<'_>) -> Verdict {
    for (kind, noun) in [(SlotKind::Operand, "operand"), (SlotKind::Result, "result")] {
        let mut number = 0;
        for slot in view.description.slots(kind) {
            let constraint = &view.description.group(slot).constraint;
            for ty in view.types(slot) {
                let message = format_args!("{noun} #{number} must be {constraint}, but got '{ty}'");
                view.require(constraint.admits(ty), message)?;
                number += 1;
            }
        }
    }
    Ok(())
}

fn elementwise(view: &OpView<'_>) -> Verdict {
    let mut shaped = view.types_of(&view.op.operands).filter(|ty| ty.as_shaped().is_some());
    let Some(first) = shaped.next() else { return Ok(()) };
    view.require(
        shaped
            .chain(view.types_of(view.op.results()))
            .all(|ty| super::checks::shapes_agree(first, ty)),
        "all non-scalar operands/results must have the same shape and base type",
    )
}

fn placement(view: &OpView<'_>) -> Verdict {
    let OpView { module, op, description, .. } = *view;
    if description.has_trait(Trait::Terminator) && op.next().is_some() {
        return Err(view.error("must be the last operation in the parent block"));
    }
    let parents = &description.parents;
    let may_hold = |name: &Name| parents.contains(name) || name.is_opaque();
    if parents.is_empty() || module.parent(view.id).is_some_and(|it| may_hold(&module[it].name)) {
        return Ok(());
    }
    let names: Vec<&str> = parents.iter().map(|name| name.as_str()).collect();
    let choice = if names.len() > 1 { "to be one of " } else { "" };
    Err(view.error(format_args!("expects parent op {choice}'{}'", names.join(", "))))
}

fn region(view: &OpView<'_>, region: RegionId, may_be_empty: bool) -> Verdict {
    let OpView { module, op, description, .. } = *view;
    let fault = |fault: &str| {
        let number = op.regions().iter().position(|&it| it == region).unwrap_or_default();
        Err(view.error(format_args!("region #{number} {fault}")))
    };
    match *module.blocks(region) {
        [] if !may_be_empty => fault("must have a block"),
        [_, _, ..] if description.has_trait(Trait::SingleBlock) => fault("must have 0 or 1 blocks"),
        [entry, ..]
            if description.has_trait(Trait::NoRegionArguments)
                && !module.arguments(entry).is_empty() =>
        {
            fault("should have no arguments")
        }
        [_] if description.has_trait(Trait::NoTerminator) => Ok(()),
        ref blocks => blocks.iter().try_for_each(|&block| terminator(view, block)),
    }
}

fn terminator(view: &OpView<'_>, block: BlockId) -> Verdict {
    let Some(last) = view.module.last_op(block).map(|last| &view.module[last]) else {
        return Err(view.error("has an empty block: expect at least a terminator"));
    };
    if let Some(wanted) =
        view.description.implicit_terminator.as_ref().filter(|it| **it != last.name.as_written())
    {
        let found = &last.name;
        return Err(
            view.error(format_args!("expects regions to end with '{wanted}', found '{found}'"))
        );
    }
    match view.module.dialects().op(&last.name) {
        Some(description) if !description.has_trait(Trait::Terminator) => Err(Diagnostic::error(
            last.span,
            format!("block with no terminator, has '{}' last", last.name),
        )),
        _ => Ok(()),
    }
}
