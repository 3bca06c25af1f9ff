//! The syntax of functions, and of other ops that name their region's arguments.

use super::{Directive, OpParser, OpPrinter};
use crate::ir::assembly::parse::Argument;
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Property, Region};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, AttributeKind, Dictionary, Type, TypeKind};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "Visibility",
        parameters: &[],
        parse: parse_visibility,
        print: print_visibility,
    },
    Directive {
        name: "Arguments",
        parameters: &[Region],
        parse: parse_arguments,
        print: print_arguments,
    },
    Directive {
        name: "Signature",
        parameters: &[Property, Property, Property, Region],
        parse: parse_signature,
        print: print_signature,
    },
];

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

/// An optional `private`, `public` or `nested`, which is the attribute `sym_visibility`.
fn parse_visibility(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    if let Some(word) = VISIBILITIES.into_iter().find(|word| op.reader().eat_keyword(word)) {
        op.set_attribute("sym_visibility".into(), Attribute::string(word));
    }
    Ok(())
}

fn print_visibility(op: &mut OpPrinter<'_, '_>, _: &[Slot]) {
    let word = op.view.op.attribute("sym_visibility").and_then(Attribute::as_str);
    if let Some(word) = word.filter(|word| VISIBILITIES.contains(word)) {
        write!(op.out(), " {word}");
        op.elided.push("sym_visibility");
    }
}

/// `(%a: i32, %b: f32)`: the arguments of the region that follows.
fn parse_arguments(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    op.arguments = op.list("(", ")", OpParser::argument)?;
    Ok(())
}

fn print_arguments(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    op.push("(");
    print_entry_arguments(op, slots[0], usize::MAX, None);
    op.push(")");
}

/// The types of a function's arguments or results, and the attributes of each.
type Parameters = Vec<(Type, Dictionary)>;

/// `(%a: i32 {attributes}, …) -> (f32 {attributes}, …)`. A declaration names no arguments.
pub(super) fn parse_signature(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let inputs = op.list("(", ")", parse_parameter)?;
    let results = parse_results(op)?;
    let (input_types, result_types) = (split(op, inputs, slots[1]), split(op, results, slots[2]));
    if !op.arguments.is_empty() && op.arguments.len() != input_types.len() {
        return Err(op.error("must name all of its arguments, or none"));
    }
    let ty = op.reader().ty(TypeKind::Function(input_types, result_types));
    op.set_property(slots[0], ty.into());
    Ok(())
}

/// Reads `%name: type {attributes} loc(…)`, or the same without the name.
pub(super) fn parse_parameter(op: &mut OpParser<'_, '_>) -> Parsed<(Type, Dictionary)> {
    let (span, is_named) = (op.reader().span(), op.reader().at("%"));
    let name = if is_named { Some(op.reader().parse_value_name()?) } else { None };
    if is_named {
        op.reader().expect(":")?;
    }
    let (ty, attributes) = parse_result(op)?;
    let location = op.reader().parse_optional_location()?;
    op.arguments.extend(name.map(|name| Argument { name, span, ty: ty.clone(), location }));
    Ok((ty, attributes))
}

pub(super) fn parse_result(op: &mut OpParser<'_, '_>) -> Parsed<(Type, Dictionary)> {
    Ok((op.ty()?, op.reader().parse_optional_dictionary()?))
}

/// Reads an optional `-> type` or `-> (type {attributes}, …)`.
pub(super) fn parse_results(op: &mut OpParser<'_, '_>) -> Parsed<Parameters> {
    if !op.reader().eat("->") {
        Ok(Vec::new())
    } else if op.reader().at("(") {
        op.list("(", ")", parse_result)
    } else {
        Ok(vec![(op.ty()?, Dictionary::default())])
    }
}

/// Keeps the attributes of parameters in a property, if any has some, and returns their types.
pub(super) fn split(op: &mut OpParser<'_, '_>, parameters: Parameters, slot: Slot) -> Vec<Type> {
    let (types, attributes): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
    if attributes.iter().any(|attributes| !attributes.is_empty()) {
        let each = attributes.into_iter().map(AttributeKind::Dictionary).map(Attribute::new);
        op.set_property(slot, Attribute::array(each));
    }
    types
}

pub(super) fn print_signature(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let Some((inputs, results)) = view.property(slots[0]).and_then(Attribute::as_signature) else {
        return;
    };
    op.push("(");
    print_parameters(op, inputs, view.property(slots[1]), slots[3]);
    op.push(")");
    print_results(op, results, view.property(slots[2]));
}

/// Prints a function's arguments without parentheses: by name if it has a body.
pub(super) fn print_parameters(
    op: &mut OpPrinter<'_, '_>,
    types: &[Type],
    attributes: Option<&Attribute>,
    body: Slot,
) {
    let view = op.view;
    match view.entry(body) {
        // Even custom syntax can give a body other arguments than the type has, by not naming them.
        Some(entry) if !view.types_of(view.module.arguments(entry)).take(types.len()).eq(types) => {
            op.give_up();
        }
        Some(_) => print_entry_arguments(op, body, types.len(), attributes),
        None => print_types(op, types, attributes),
    }
}

pub(super) fn print_results(
    op: &mut OpPrinter<'_, '_>,
    types: &[Type],
    attributes: Option<&Attribute>,
) {
    if types.is_empty() {
        return;
    }
    op.push(" -> ");
    if attributes_of(attributes, 0).is_none() && types.len() == 1 {
        return op.out().result_types(types);
    }
    op.push("(");
    print_types(op, types, attributes);
    op.push(")");
}

pub(super) fn print_types(
    op: &mut OpPrinter<'_, '_>,
    types: &[Type],
    attributes: Option<&Attribute>,
) {
    op.list(types.iter().enumerate(), |op, (number, ty)| {
        op.out().ty(ty);
        print_attributes(op, attributes, number);
    });
}

fn print_entry_arguments(
    op: &mut OpPrinter<'_, '_>,
    region: Slot,
    count: usize,
    attributes: Option<&Attribute>,
) {
    let Some(entry) = op.view.entry(region) else { return };
    op.list(
        op.view.module.arguments(entry).iter().take(count).enumerate(),
        |op, (number, &argument)| {
            op.typed_value(argument);
            print_attributes(op, attributes, number);
            op.argument_location(argument, entry);
        },
    );
    op.has_printed_arguments = true;
}

pub(super) fn print_attributes(op: &mut OpPrinter<'_, '_>, all: Option<&Attribute>, number: usize) {
    if let Some(attributes) = attributes_of(all, number) {
        op.push(" ");
        op.out().dictionary(attributes.iter());
    }
}

/// The attributes of one parameter, if it has any.
fn attributes_of(all: Option<&Attribute>, number: usize) -> Option<&Dictionary> {
    match all?.as_array()?.get(number)?.kind() {
        AttributeKind::Dictionary(attributes) if !attributes.is_empty() => Some(attributes),
        _ => None,
    }
}
