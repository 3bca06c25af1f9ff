//! The rules of ops on memrefs, tensors and vectors.

use smallvec::SmallVec;

use super::{Check, OpView, Symbols, Verdict};
use crate::ir::dialect::body::TermBody;
use crate::ir::dialect::format::Element;
use crate::ir::dialect::{Slot, SlotKind};
use crate::ir::{
    Attribute, AttributeKind, Container, Dimension, Shaped, Type, shaped_types, shapes,
};

pub(super) const CHECKS: &[Check] = &[
    Check { name: "Indices", run: |op, _| indices(op) },
    Check { name: "DynamicSizes", run: |op, _| dynamic_sizes(op) },
    Check { name: "ElementCount", run: |op, _| element_count(op) },
    Check { name: "SameElements", run: |op, _| same_elements(op) },
    Check { name: "MixedLists", run: |op, _| mixed_lists(op) },
    Check { name: "IndexingMaps", run: |op, _| indexing_maps(op) },
    Check { name: "ElementArguments", run: |op, _| element_arguments(op) },
    Check { name: "MapArguments", run: |op, _| map_arguments(op) },
    Check { name: "IndexArguments", run: |op, _| index_arguments(op) },
    Check { name: "ElementYields", run: |op, _| element_yields(op) },
    Check { name: "Global", run: |op, _| global(op) },
    Check { name: "GlobalReference", run: global_reference },
];

/// The group `indices` has one index for each dimension of the operand before it.
fn indices(op: &OpView<'_>) -> Verdict {
    let Some(slot) = op.description.value_slot("indices").filter(|slot| slot.index > 0) else {
        return Ok(());
    };
    let base = op.types(Slot { index: slot.index - 1, ..slot }).next();
    let rank = base.and_then(Type::shape).ok_or_else(|| op.error("needs a known rank"))?.len();
    let count = op.values(slot).len();
    op.require(
        count == rank,
        format_args!("incorrect number of indices: expected {rank}, got {count}"),
    )
}

fn result<'a>(op: &OpView<'a>) -> Option<&'a Shaped> {
    op.types_of(op.op.results()).next()?.as_shaped()
}

fn dynamic_sizes(op: &OpView<'_>) -> Verdict {
    let shape = result(op).and_then(|shaped| shaped.shape.as_ref());
    let shape = shape.ok_or_else(|| op.error("needs a result of known rank"))?;
    let wanted = shape.iter().filter(|&&size| size == Dimension::Dynamic).count();
    let count = op.named("dynamicSizes").len();
    let message = format_args!("incorrect number of dynamic sizes, has {count}, expected {wanted}");
    op.require(count == wanted, message)
}

fn element_count(op: &OpView<'_>) -> Verdict {
    op.require(
        result(op).and_then(Shaped::element_count) == Some(op.op.operands.len() as u64),
        "expects one operand for each element of its result",
    )
}

/// The first operand has the elements of the result, or else of the second operand.
fn same_elements(op: &OpView<'_>) -> Verdict {
    let mut operands = op.types_of(&op.op.operands);
    let pair = operands.next().zip(op.types_of(op.op.results()).chain(operands).next());
    op.require(
        pair.is_none_or(|(from, to)| from.element_type() == to.element_type()),
        "requires the same element type for its source and its result",
    )
}

/// In each list of operands and constants that the format has, each operand has its marker.
fn mixed_lists(op: &OpView<'_>) -> Verdict {
    let elements = op.description.format.iter().flat_map(|format| &format.elements);
    let pairs = elements.flat_map(|element| match element {
        Element::Custom(_, slots) => slots.windows(2),
        _ => [].windows(2),
    });
    for pair in
        pairs.filter(|it| (it[0].kind, it[1].kind) == (SlotKind::Operand, SlotKind::Property))
    {
        if let Some(AttributeKind::DenseArray(ty, items)) =
            op.property(pair[1]).map(Attribute::kind)
        {
            let marker = shaped_types::dynamic_marker(ty);
            let wanted = items.iter().filter(|&&item| item == marker).count();
            let message =
                format_args!("expected {wanted} values for '{}'", op.description.name_of(pair[0]));
            op.require(op.values(pair[0]).len() == wanted, message)?;
        }
    }
    Ok(())
}

/// If all sizes are static and none is 0: the axes that `indexing_maps` gives one loop are equally long.
fn indexing_maps(op: &OpView<'_>) -> Verdict {
    let maps = op.op.properties.get("indexing_maps").and_then(Attribute::as_array);
    let Some(maps) = maps.filter(|maps| !maps.is_empty()) else { return Ok(()) };
    op.require(maps.len() == op.op.operands.len(), "expects one indexing map for each operand")?;
    let types = || op.types_of(&op.op.operands);
    if types().any(|ty| ty.as_shaped().is_some_and(|it| it.element_count().is_none_or(|n| n == 0)))
    {
        return Ok(());
    }
    let mut loops = SmallVec::<[(i64, Dimension); 8]>::new();
    for (map, ty) in maps.iter().zip(types()) {
        // A vector is a single element.
        let shaped = ty.as_shaped().filter(|it| it.container != Container::Vector);
        let Some((shape, axes)) = shaped.and(ty.shape()).zip(shapes::map_results(map)) else {
            continue;
        };
        op.require(
            axes.len() == shape.len(),
            format_args!("expects {map} to have the rank of '{ty}'"),
        )?;
        loops.extend(axes.into_iter().zip(shape.iter().copied()));
    }
    loops.sort_by_key(|&(axis, _)| axis);
    match loops.windows(2).find(|it| it[0].0 == it[1].0 && it[0].1 != it[1].1) {
        Some(pair) => {
            Err(op.error(format_args!("has operands that differ in the size of d{}", pair[0].0)))
        }
        None => Ok(()),
    }
}

/// The region has an argument for one element of each operand.
fn element_arguments(op: &OpView<'_>) -> Verdict {
    let Some(block) = op.module.body(op.id) else { return Ok(()) };
    let wanted = TermBody::new(op.types_of(&op.op.operands)).arguments;
    op.require(
        op.types_of(op.module.arguments(block)).eq(&wanted),
        "expects its region to have one argument for the elements of each operand",
    )
}

/// As [`element_arguments`]. Before MLIR 22 the last operand had no argument, so an op of a program
/// may lack that one. An op that a rule creates, which is checked outside any block, may not.
fn map_arguments(op: &OpView<'_>) -> Verdict {
    let Some(block) = op.module.body(op.id) else { return Ok(()) };
    let wanted = TermBody::new(op.types_of(&op.op.operands)).arguments;
    let is_older_form = op.op.block().is_some()
        && wanted.split_last().is_some_and(|it| op.types_of(op.module.arguments(block)).eq(it.1));
    if is_older_form { Ok(()) } else { element_arguments(op) }
}

/// The region has an `index` argument for each dimension of the result.
fn index_arguments(op: &OpView<'_>) -> Verdict {
    let shape = op.types_of(op.op.results()).next().and_then(Type::shape);
    let Some((block, shape)) = op.module.body(op.id).zip(shape) else { return Ok(()) };
    op.require(
        op.types_of(op.module.arguments(block)).eq(&vec![Type::index(); shape.len()]),
        "expects its region to have one index argument for each dimension of the result",
    )
}

/// The region yields an element of each destination, or of each result if the op has no destinations.
fn element_yields(op: &OpView<'_>) -> Verdict {
    let last = op.module.body(op.id).and_then(|block| op.module.last_op(block));
    let Some(last) = last else { return Ok(()) };
    let outputs = op.module.destinations(op.id).unwrap_or(op.op.results());
    op.require(
        op.types_of(&op.module[last].operands).eq(&TermBody::new(op.types_of(outputs)).arguments),
        "expects its region to yield one element of each output",
    )
}

fn global(op: &OpView<'_>) -> Verdict {
    let content = match op.op.properties.get("type").map(Attribute::kind) {
        Some(AttributeKind::Type(ty)) => shaped_types::content_of(ty),
        _ => None,
    };
    let content = content.ok_or_else(|| op.error("type should be static shaped memref"))?;
    let fits = |value: &Attribute| match value.kind() {
        AttributeKind::Unit => true,
        AttributeKind::Dense(..) | AttributeKind::Sparse(..) | AttributeKind::Resource(..) => {
            value.ty().is_some_and(|ty| {
                ty.shape() == content.shape() && ty.element_type() == content.element_type()
            })
        }
        _ => false,
    };
    op.require(
        op.op.properties.get("initial_value").is_none_or(fits),
        format_args!("initial value should be a unit, or elements of type '{content}'"),
    )
}

fn global_reference(op: &OpView<'_>, symbols: &Symbols<'_>) -> Verdict {
    let Some(name) = op.op.properties.get("name") else { return Ok(()) };
    let global = symbols.resolve(op.id, name).map(|global| &op.module[global]);
    let Some(AttributeKind::Type(ty)) =
        global.and_then(|it| it.attribute("type")).map(Attribute::kind)
    else {
        return Err(op.error(format_args!("'{name}' does not reference a valid global memref")));
    };
    op.require(
        op.types_of(op.op.results()).all(|result| result == ty),
        format_args!("result type does not match type '{ty}' of the global memref {name}"),
    )
}
