//! The irregular syntax of `memref`, `tensor` and `vector`.

use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Region};
use crate::ir::text::Parsed;
use crate::ir::{
    AffineMap, Attribute, AttributeKind, Diagnostic, OpId, PropertyKind, Type, ValueId,
    shaped_types,
};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "DynamicIndexList",
        parameters: &[Operand, Property],
        parse: |op, slots| mixed_list(op, ["[", "]"], slots).map(drop),
        print: |op, slots| print_mixed_list(op, ["[", "]"], slots),
    },
    Directive {
        name: "GlobalMemory",
        parameters: &[Property, Property],
        parse: parse_global_memory,
        print: print_global_memory,
    },
    Directive {
        name: "ShowDefaults",
        parameters: &[],
        parse: |_, _| Ok(()),
        print: |op, _| op.shows_defaults = true,
    },
    Directive {
        name: "TransferDefaults",
        parameters: &[],
        parse: |op, _| {
            op.afterwards = Some(add_transfer_defaults);
            Ok(())
        },
        print: |op, _| elide_transfer_defaults(op),
    },
    Directive {
        name: "ParenthesizedIndexList",
        parameters: &[Operand, Property],
        parse: |op, slots| mixed_list(op, ["(", ")"], slots).map(drop),
        print: |op, slots| print_mixed_list(op, ["(", ")"], slots),
    },
    Directive {
        name: "MaskedOp",
        parameters: &[Region],
        parse: |op, slots| op.inline_region(slots[0]),
        print: print_masked_op,
    },
];

/// Reads `[%a, 4]` into a group of operands and a dense array, and tells its length.
pub(super) fn mixed_list(
    op: &mut OpParser<'_, '_>,
    [open, close]: [&str; 2],
    slots: &[Slot],
) -> Parsed<usize> {
    let ty = match &op.description.properties[slots[1].index].kind {
        PropertyKind::DenseArray(ty) => ty.clone(),
        _ => Type::integer(64),
    };
    let dynamic = shaped_types::dynamic_marker(&ty);
    let items = op.list(open, close, |op| {
        if op.reader().at("%") {
            return op.operand(slots[0]).map(|()| dynamic);
        }
        let (span, value) = (op.reader().span(), op.reader().parse_integer::<i128>()?);
        let fits = dynamic < value && value <= -(dynamic + 1);
        fits.then_some(value).ok_or_else(|| Diagnostic::error(span, "integer value too large"))
    })?;
    let length = items.len();
    let list = op.reader().attribute(AttributeKind::DenseArray(ty, items));
    op.set_property(slots[1], list);
    Ok(length)
}

pub(super) fn print_mixed_list(
    op: &mut OpPrinter<'_, '_>,
    [open, close]: [&str; 2],
    slots: &[Slot],
) {
    let list = op.view.property(slots[1]).map(Attribute::kind);
    let Some(AttributeKind::DenseArray(ty, items)) = list else { return };
    op.push(open);
    op.list(mixed_entries(items, ty, op.view.values(slots[0])), print_mixed_entry);
    op.push(close);
}

/// Pairs each item with the operand that stands for it, if it is dynamic.
pub(super) fn mixed_entries(
    items: &[i128],
    ty: &Type,
    operands: &[ValueId],
) -> impl Iterator<Item = (i128, Option<ValueId>)> {
    let (dynamic, mut operands) = (shaped_types::dynamic_marker(ty), operands.iter().copied());
    items.iter().map(move |&item| (item, if item == dynamic { operands.next() } else { None }))
}

pub(super) fn print_mixed_entry(op: &mut OpPrinter<'_, '_>, entry: (i128, Option<ValueId>)) {
    match entry {
        (_, Some(operand)) => op.values(&[operand]),
        (item, None) => write!(op.out(), "{item}"),
    }
}

/// `memref<…>`, and an optional `= uninitialized` or `= dense<…>`.
fn parse_global_memory(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let ty = op.ty()?;
    let tensor = shaped_types::content_of(&ty).ok_or_else(|| {
        op.error(format_args!("type should be static shaped memref, but got '{ty}'"))
    })?;
    op.set_property(slots[0], ty.into());
    if op.reader().eat("=") {
        let is_blank = op.reader().eat_keyword("uninitialized");
        let value = if is_blank { Attribute::unit() } else { op.attribute(Some(&tensor))? };
        op.set_property(slots[1], value);
    }
    Ok(())
}

fn print_global_memory(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if let Some(ty) = op.view.property(slots[0]) {
        op.out().attribute(ty);
    }
    if let Some(value) = op.view.property(slots[1]) {
        op.push(" = ");
        match value.kind() {
            AttributeKind::Unit => op.push("uninitialized"),
            _ => op.out().attribute_without_type(value),
        }
    }
}

/// The map that a transfer has unless it says otherwise.
fn default_map(base: &Type, vector: &Type) -> Option<AffineMap> {
    let element_rank = base.element_type().shape().map_or(0, <[_]>::len);
    let (rank, results) = (base.shape()?.len(), vector.shape()?.len().checked_sub(element_rank)?);
    (results <= rank).then(|| AffineMap::minor_identity(rank, results))
}

fn add_transfer_defaults(op: &mut OpParser<'_, '_>) {
    let type_of = |name| op.types(op.description.value_slot(name)?).first();
    let default =
        || Some(AttributeKind::AffineMap(default_map(type_of("base")?, type_of("vector")?)?));
    let written = op.dictionary().get("permutation_map").cloned();
    let Some(map) = written.clone().or_else(|| default().map(Attribute::new)) else { return };
    if let (AttributeKind::AffineMap(map), None) = (map.kind(), op.dictionary().get("in_bounds")) {
        let unknown = vec![Attribute::bool(false); map.result_count()];
        op.set_attribute("in_bounds".into(), Attribute::array(unknown));
    }
    if written.is_none() {
        op.set_attribute("permutation_map".into(), map);
    }
}

fn elide_transfer_defaults(op: &mut OpPrinter<'_, '_>) {
    let view = op.view;
    let map = view.op.properties.get("permutation_map").map(Attribute::kind);
    let Some(AttributeKind::AffineMap(map)) = map else { return };
    let type_of = |name| view.types_of(view.named(name)).next();
    let default = type_of("base").zip(type_of("vector")).and_then(|it| default_map(it.0, it.1));
    if default.as_ref() == Some(map) {
        op.elided.push("permutation_map");
    }
    let unknown = Attribute::array(vec![Attribute::bool(false); map.result_count()]);
    if view.op.properties.get("in_bounds") == Some(&unknown) {
        op.elided.push("in_bounds");
    }
}

/// `{ op }` on one line, for a region of one op whose results its terminator takes.
fn print_masked_op(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let module = op.view.module;
    let Some(block) = op.view.entry(slots[0]).filter(|&it| module.arguments(it).is_empty()) else {
        return op.give_up();
    };
    let is_implied = |inner: OpId, last: OpId| {
        module[last].operands[..] == *module[inner].results()
            && module[last].attributes.is_empty()
            && Some(&module[last].name) == op.view.description.implicit_terminator.as_ref()
    };
    let inner = match module.ops(block).take(3).collect::<Vec<_>>()[..] {
        [only] => only,
        [inner, last] if is_implied(inner, last) => inner,
        _ => return op.give_up(),
    };
    op.push("{ ");
    op.inline_op(inner);
    op.push(" }");
}
