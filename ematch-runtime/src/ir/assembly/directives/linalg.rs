//! The syntax of structured ops: those of `linalg`, and `vector.contract`.

use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::SlotKind::{Operand, Region};
use crate::ir::dialect::body::{BodyOp, TermBody};
use crate::ir::dialect::format::Style;
use crate::ir::dialect::{Slot, SlotKind};
use crate::ir::text::Parsed;
use crate::ir::{AffineMap, Attribute, AttributeKind, Name, Op, Type};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "InsOuts",
        parameters: &[Operand, Operand],
        parse: parse_ins_outs,
        print: print_ins_outs,
    },
    Directive {
        name: "AttributesInsOuts",
        parameters: &[Operand, Operand],
        parse: parse_ins_outs,
        print: print_attributes_ins_outs,
    },
    Directive {
        name: "ImpliedBody",
        parameters: &[Region],
        parse: parse_implied_body,
        print: print_implied_body,
    },
    Directive {
        name: "IterationSpace",
        parameters: &[],
        parse: parse_iteration_space,
        print: print_iteration_space,
    },
    Directive {
        name: "ExtraAttributes",
        parameters: &[],
        parse: parse_extra_attributes,
        print: print_extra_attributes,
    },
    Directive {
        name: "IdentityMaps",
        parameters: &[],
        parse: parse_identity_maps,
        print: print_identity_maps,
    },
    Directive {
        name: "Payload",
        parameters: &[Operand, Operand, Region],
        parse: parse_with_payload,
        print: print_with_payload,
    },
];

/// A cache of what an op's name implies, which MLIR's verifier adds and its printer leaves out.
const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// `ins(%a : type) outs(%b : type)`. Either may be missing, and attributes may stand on both sides.
fn parse_ins_outs(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    op.properties()?;
    op.attributes(false)?;
    for (keyword, &slot) in ["ins", "outs"].into_iter().zip(slots) {
        if op.reader().eat_keyword(keyword) {
            op.reader().expect("(")?;
            op.group(slot)?;
            op.reader().expect(":")?;
            op.written_types(&[slot])?;
            op.reader().expect(")")?;
        }
    }
    // Braces after the operands of an op without an implied body begin its region.
    if op.description.body.is_some() { op.attributes(false) } else { Ok(()) }
}

fn print_ins_outs(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    for (opening, &slot) in [" ins(", " outs("].into_iter().zip(slots) {
        if op.is_present(slot) {
            op.push(opening);
            op.group(slot);
            op.push(" : ");
            op.types(&[slot]);
            op.push(")");
        }
    }
}

fn print_attributes_ins_outs(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    op.elided.push(MEMOIZED_MAPS);
    op.attributes(false);
    print_ins_outs(op, slots);
}

/// The types of all operands that have been read.
fn operand_types(op: &OpParser<'_, '_>) -> Vec<Type> {
    op.description.slots(SlotKind::Operand).flat_map(|slot| op.types(slot)).cloned().collect()
}

/// No text: the region is the one that the description's `body` gives.
fn parse_implied_body(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let body = op.description.implied_body(&operand_types(op), &op.all_attributes());
    let body =
        body.ok_or_else(|| op.error("has no body for operands of this number and these types"))?;
    op.add_body(slots[0], body);
    Ok(())
}

fn print_implied_body(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let body = view.description.implied_body(view.types_of(&view.op.operands), &view.op.properties);
    if !body.is_some_and(|body| holds(op, slots[0], &body)) {
        op.give_up();
    }
}

fn holds(op: &OpPrinter<'_, '_>, region: Slot, body: &TermBody) -> bool {
    let terminator = op.view.description.implicit_terminator.as_deref().unwrap_or_default();
    matches!(*op.view.regions(region), [region] if body.is_in(op.view.module, region, terminator))
}

/// `{indexing_maps = […], iterator_types = ["parallel"]}`, or an alias: all of the op's properties,
/// with the kinds of iterators as strings.
fn parse_iteration_space(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    let written = op.attribute(None)?;
    let AttributeKind::Dictionary(entries) = written.kind() else {
        return Err(op.error("expected a dictionary with 'indexing_maps' and 'iterator_types'"));
    };
    let mut entries = entries.clone();
    if let Some(kinds) = entries.get("iterator_types").and_then(Attribute::as_array) {
        let dialect = op.description.name.dialect();
        let as_case = |kind: &Attribute| match kind.as_str() {
            Some(name @ ("parallel" | "reduction")) => {
                Ok(Attribute::dialect(&format!("{dialect}.iterator_type<{name}>")))
            }
            Some(name) => Err(op.error(format_args!("unexpected iterator_type ({name})"))),
            None => Ok(kind.clone()),
        };
        let kinds = kinds.iter().map(as_case).collect::<Parsed<Vec<_>>>()?;
        entries.insert("iterator_types", Attribute::array(kinds));
    }
    op.add_attributes(entries);
    Ok(())
}

fn print_iteration_space(op: &mut OpPrinter<'_, '_>, _: &[Slot]) {
    let as_string = |kind: &Attribute| match kind.kind() {
        AttributeKind::Dialect(text, _) if text.ends_with(".iterator_type<parallel>") => {
            "parallel".into()
        }
        AttributeKind::Dialect(text, _) if text.ends_with(".iterator_type<reduction>") => {
            "reduction".into()
        }
        _ => kind.clone(),
    };
    op.shows_defaults = true;
    let entries: Vec<_> = (op.unspelled_properties().into_iter())
        .map(|(name, value)| match value.as_array().filter(|_| *name == "iterator_types") {
            Some(kinds) => (name, Attribute::array(kinds.iter().map(as_string))),
            None => (name, value.clone()),
        })
        .collect();
    op.out().dictionary(entries.iter().map(|(name, value)| (*name, value)));
    op.has_printed_properties = true;
}

/// An optional `attrs = {…}`.
fn parse_extra_attributes(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    if !op.reader().eat_keyword("attrs") {
        return Ok(());
    }
    op.reader().expect("=")?;
    op.attributes(false)
}

fn print_extra_attributes(op: &mut OpPrinter<'_, '_>, _: &[Slot]) {
    if !op.remaining_attributes().is_empty() {
        op.push(" attrs = ");
        op.attributes(false);
    }
}

/// For each operand, the identity map of the last one's rank.
fn identity_maps<'t>(operands: impl ExactSizeIterator<Item = &'t Type>) -> Option<Attribute> {
    let (count, rank) = (operands.len(), operands.last()?.shape()?.len());
    let map = Attribute::new(AttributeKind::AffineMap(AffineMap::minor_identity(rank, rank)));
    Some(Attribute::array(vec![map; count]))
}

/// An optional `indexing_maps = […]`, whose default is the identity for each operand.
fn parse_identity_maps(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    if op.reader().eat_keyword("indexing_maps") {
        op.reader().expect("=")?;
        let maps = op.attribute(None)?;
        op.set_attribute("indexing_maps".into(), maps);
    }
    op.afterwards = Some(|op| {
        let is_missing = op.all_attributes().get("indexing_maps").is_none();
        if let Some(maps) = identity_maps(operand_types(op).iter()).filter(|_| is_missing) {
            op.set_attribute("indexing_maps".into(), maps);
        }
    });
    Ok(())
}

fn print_identity_maps(op: &mut OpPrinter<'_, '_>, _: &[Slot]) {
    let view = op.view;
    let default = identity_maps(view.types_of(&view.op.operands));
    if let Some(maps) =
        view.op.properties.get("indexing_maps").filter(|&it| Some(it) != default.as_ref())
    {
        op.push(" indexing_maps = ");
        op.out().attribute(maps);
    }
    op.elided.push("indexing_maps");
}

/// The body that applies one op to the inputs, and for a reduction first to the accumulator.
fn payload_body(
    mut body: TermBody,
    name: Name,
    attributes: Vec<(Name, Attribute)>,
    is_reduction: bool,
) -> Option<TermBody> {
    let (last, ty) = (body.arguments.len().checked_sub(1)?, body.arguments.last()?.clone());
    let operands = is_reduction.then_some(last).into_iter().chain(0..last).collect();
    body.yielded = body.push(BodyOp { name, operands, ty, attributes });
    Some(body)
}

/// `{ arith.addf } ins(…) outs(…) {attributes}`, or the same with `(%in: f32, …) { … }` at the end
/// in place of the first braces. An op with the property `dimensions` is a reduction, and has
/// `dimensions = […]` after its operands.
fn parse_with_payload(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut payload = None;
    if op.reader().eat("{") {
        let (name, attributes) =
            (op.reader().parse_name("the name of an op")?, op.optional_dictionary()?);
        payload =
            Some((name, attributes.iter().map(|(name, it)| (name.clone(), it.clone())).collect()));
        op.reader().expect("}")?;
    }
    parse_ins_outs(op, slots)?;
    let dimensions = op.description.slot("dimensions").filter(|it| it.kind == SlotKind::Property);
    if let Some(dimensions) = dimensions {
        op.reader().expect_keyword("dimensions")?;
        op.reader().expect("=")?;
        op.spelled_property(dimensions, Style::Short)?;
    }
    op.attributes(false)?;
    let Some((name, attributes)) = payload else {
        op.arguments = op.list("(", ")", OpParser::argument)?;
        return op.region(slots[2]);
    };
    let body =
        payload_body(TermBody::new(&operand_types(op)), name, attributes, dimensions.is_some());
    op.add_body(slots[2], body.ok_or_else(|| op.error("needs an operand"))?);
    Ok(())
}

/// The attributes of a payload that MLIR prints: all but `fastmath` without flags.
fn payload_attributes(payload: &Op) -> Vec<(Name, Attribute)> {
    let plain = Attribute::dialect("arith.fastmath<none>");
    let entries =
        payload.properties.iter().chain(payload.attributes.iter()).filter(|it| *it.1 != plain);
    let mut entries: Vec<_> = entries.map(|(name, value)| (name.clone(), value.clone())).collect();
    entries.sort_by(|left, right| left.0.cmp(&right.0));
    entries
}

fn print_with_payload(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let Some(entry) = view.entry(slots[2]) else { return op.give_up() };
    let dimensions = view.description.slot("dimensions").filter(|it| it.kind == SlotKind::Property);
    let payload = view.module.first_op(entry).map(|first| &view.module[first]).filter(|first| {
        let body = TermBody::new(view.types_of(&view.op.operands));
        let body =
            payload_body(body, first.name.clone(), payload_attributes(first), dimensions.is_some());
        !first.name.is_opaque() && body.is_some_and(|body| holds(op, slots[2], &body))
    });
    if let Some(payload) = payload {
        let attributes = payload_attributes(payload);
        op.push(" { ");
        op.out().name(&payload.name);
        if !attributes.is_empty() {
            op.push(" ");
            op.out().dictionary(attributes.iter().map(|(name, value)| (name, value)));
        }
        op.push(" }");
    }
    print_ins_outs(op, slots);
    if let Some(dimensions) = dimensions {
        op.push(" dimensions = ");
        op.property(dimensions, Style::Short);
        op.push(" ");
        op.elided.push("dimensions");
    }
    op.attributes(false);
    if payload.is_none() {
        op.indented(|op| {
            op.newline();
            op.push("(");
            op.list(view.module.arguments(entry), |op, &argument| {
                op.typed_value(argument);
                op.argument_location(argument, entry);
            });
            op.push(") ");
            op.has_printed_arguments = true;
            op.list(view.regions(slots[2]), |op, &region| op.whole_region(region));
        });
    }
}
