//! The headers of loops, and the other irregular syntax of ops with regions.

use super::shaped::{mixed_list, print_mixed_list};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::assembly::parse::Argument;
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Region, Result};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, Span, Type, TypeKind, ValueId};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "ArrowTypes",
        parameters: &[Result],
        parse: |op, slots| arrow_types(op, slots[0]).map(drop),
        print: print_arrow_types,
    },
    Directive {
        name: "ArrowTypeList",
        parameters: &[Result],
        parse: |op, slots| arrow_types(op, slots[0]).map(drop),
        print: |op, slots| print_arrow_type_list(op, slots[0]),
    },
    Directive {
        name: "WholeRegion",
        parameters: &[Region],
        parse: |op, slots| op.region(slots[0]),
        print: |op, slots| op.list(op.view.regions(slots[0]), |op, &it| op.whole_region(it)),
    },
    Directive {
        name: "ForHeader",
        parameters: &[Operand, Operand, Operand, Operand, Result, Region],
        parse: parse_for_header,
        print: print_for_header,
    },
    Directive {
        name: "InitialValues",
        parameters: &[Operand, Result, Region],
        parse: parse_initial_values,
        print: print_initial_values,
    },
    Directive {
        name: "InductionVariables",
        parameters: &[Region],
        parse: parse_induction_variables,
        print: print_induction_variables,
    },
    Directive {
        name: "ForallBounds",
        parameters: &[Operand, Property, Operand, Property, Operand, Property],
        parse: parse_forall_bounds,
        print: print_forall_bounds,
    },
    Directive {
        name: "SharedOutputs",
        parameters: &[Operand, Result, Region],
        parse: |op, slots| carried_values(op, "shared_outs", slots[0], slots[1]),
        print: |op, slots| print_carried_values(op, " shared_outs", slots),
    },
    Directive {
        name: "IndexCases",
        parameters: &[Property, Region],
        parse: parse_index_cases,
        print: print_index_cases,
    },
];

/// The name of a region's argument whose type comes later.
pub(super) type Untyped<'a> = (Span, &'a str);

pub(super) fn untyped<'a>(op: &mut OpParser<'_, 'a>) -> Parsed<Untyped<'a>> {
    Ok((op.reader().span(), op.reader().parse_value_name()?))
}

pub(super) fn argument<'a>((span, name): Untyped<'a>, ty: Type) -> Argument<'a> {
    Argument { name, span, ty, location: None }
}

/// An optional `-> type` or `-> (type, …)`.
pub(super) fn arrow_types(op: &mut OpParser<'_, '_>, results: Slot) -> Parsed<Vec<Type>> {
    let types = if op.reader().eat("->") { op.reader().parse_result_types()? } else { Vec::new() };
    op.add_types(results, types.iter().cloned());
    Ok(types)
}

pub(super) fn print_arrow_types(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if op.is_present(slots[0]) {
        let types = op.view.types(slots[0]);
        op.push(" -> ");
        op.out().result_types(types);
    }
}

fn print_arrow_type_list(op: &mut OpPrinter<'_, '_>, results: Slot) {
    if op.is_present(results) {
        op.push(" -> (");
        op.types(&[results]);
        op.push(")");
    }
}

/// `(%argument = %value, …)`.
pub(super) fn assignments<'a>(op: &mut OpParser<'_, 'a>, values: Slot) -> Parsed<Vec<Untyped<'a>>> {
    op.list("(", ")", |op| {
        let name = untyped(op)?;
        op.reader().expect("=")?;
        op.operand(values).map(|()| name)
    })
}

/// Makes the names of assignments arguments of the next region.
pub(super) fn declare<'a>(
    op: &mut OpParser<'_, 'a>,
    names: Vec<Untyped<'a>>,
    types: &[Type],
) -> Parsed<()> {
    let (values, wanted) = (names.len(), types.len());
    if values != wanted {
        return Err(op.error(format_args!("carries {values} values, but has {wanted} types")));
    }
    op.arguments.extend(names.into_iter().zip(types).map(|(name, ty)| argument(name, ty.clone())));
    Ok(())
}

pub(super) fn entry_arguments<'a>(op: &OpPrinter<'_, 'a>, region: Slot) -> &'a [ValueId] {
    op.view.entry(region).map_or(&[], |entry| op.view.module.arguments(entry))
}

/// Prints `prefix(%argument = %value, …)` for the last arguments of a region, if there are values.
pub(super) fn print_assignments(
    op: &mut OpPrinter<'_, '_>,
    prefix: &str,
    values: Slot,
    region: Slot,
) {
    let (values, arguments) = (op.view.values(values), entry_arguments(op, region));
    op.has_printed_arguments = true;
    if values.is_empty() {
        return;
    }
    write!(op.out(), "{prefix}(");
    let arguments = &arguments[arguments.len().saturating_sub(values.len())..];
    op.list(arguments.iter().zip(values), |op, (&argument, &value)| {
        op.values(&[argument]);
        op.push(" = ");
        op.values(&[value]);
    });
    op.push(")");
}

/// An optional `keyword(%argument = %value, …) -> (type, …)`.
pub(super) fn carried_values(
    op: &mut OpParser<'_, '_>,
    keyword: &str,
    values: Slot,
    results: Slot,
) -> Parsed<()> {
    let names =
        if op.reader().eat_keyword(keyword) { assignments(op, values)? } else { Vec::new() };
    let types = arrow_types(op, results)?;
    declare(op, names, &types)
}

/// The slots are the values, the results and the region.
pub(super) fn print_carried_values(op: &mut OpPrinter<'_, '_>, keyword: &str, slots: &[Slot]) {
    print_assignments(op, keyword, slots[0], slots[2]);
    print_arrow_type_list(op, slots[1]);
}

/// `%i = %low to %high step %step iter_args(…) -> (…) : type`. The type defaults to `index`.
fn parse_for_header(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let variable = untyped(op)?;
    op.reader().expect("=")?;
    op.operand(slots[0])?;
    for (keyword, &bound) in ["to", "step"].into_iter().zip(&slots[1..]) {
        op.reader().expect_keyword(keyword)?;
        op.operand(bound)?;
    }
    carried_values(op, "iter_args", slots[3], slots[4])?;
    let ty = if op.reader().eat(":") { op.ty()? } else { op.reader().ty(TypeKind::Index) };
    op.add_types(slots[0], [ty.clone()]);
    op.arguments.insert(0, argument(variable, ty));
    Ok(())
}

fn print_for_header(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let arguments = entry_arguments(op, slots[5]);
    op.values(arguments.get(..1).unwrap_or_default());
    for (word, &bound) in [" = ", " to ", " step "].into_iter().zip(slots) {
        op.push(word);
        op.group(bound);
    }
    print_carried_values(op, " iter_args", &slots[3..]);
    if op.view.types(slots[0]).any(|ty| *ty.kind() != TypeKind::Index) {
        op.push("  : ");
        op.types(&slots[..1]);
    }
}

/// `(%argument = %value, …) : (types) -> (types)`, where the assignments are optional.
fn parse_initial_values(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let names = if op.reader().at("(") { assignments(op, slots[0])? } else { Vec::new() };
    op.reader().expect(":")?;
    let ty = op.ty()?;
    let (inputs, results) = ty.as_signature().ok_or_else(|| op.error("expected function type"))?;
    op.add_types(slots[0], inputs.iter().cloned());
    op.add_types(slots[1], results.iter().cloned());
    declare(op, names, inputs)
}

fn print_initial_values(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    print_assignments(op, " ", slots[0], slots[2]);
    op.push(" : ");
    op.out().function_type(view.types(slots[0]), view.types(slots[1]));
}

/// `(%i, %j)`: the arguments of type `index` that a region begins with.
fn parse_induction_variables(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    let index = op.reader().ty(TypeKind::Index);
    op.arguments = op.list("(", ")", |op| Ok(argument(untyped(op)?, index.clone())))?;
    Ok(())
}

fn print_induction_variables(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let arguments = entry_arguments(op, slots[0]);
    let count = op.view.types_of(arguments).take_while(|ty| *ty.kind() == TypeKind::Index).count();
    op.push("(");
    op.values(&arguments[..count]);
    op.push(")");
    op.has_printed_arguments = true;
}

/// `= (low, …) to (high, …) step (step, …)`, or `in (high, …)` from 0 in steps of 1.
fn parse_forall_bounds(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if op.reader().eat_keyword("in") {
        let rank = mixed_list(op, ["(", ")"], &slots[2..])?;
        op.set_property(slots[1], Attribute::dense_array(Type::integer(64), vec![0; rank]));
        op.set_property(slots[5], Attribute::dense_array(Type::integer(64), vec![1; rank]));
        return Ok(());
    }
    op.reader().expect("=")?;
    mixed_list(op, ["(", ")"], slots)?;
    op.reader().expect_keyword("to")?;
    mixed_list(op, ["(", ")"], &slots[2..])?;
    op.reader().expect_keyword("step")?;
    mixed_list(op, ["(", ")"], &slots[4..]).map(drop)
}

fn print_forall_bounds(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let all_are = |slot, value| op.view.integers(slot).iter().all(|&it| it == value);
    if all_are(slots[1], 0) && all_are(slots[5], 1) {
        return print_mixed_list(op, ["in (", ")"], &slots[2..]);
    }
    for (open, slots) in ["= (", " to (", " step ("].into_iter().zip(slots.chunks(2)) {
        print_mixed_list(op, [open, ")"], slots);
    }
}

/// Any number of `case 7 { … }`, each on a new line.
fn parse_index_cases(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut values = Vec::new();
    while op.reader().eat_keyword("case") {
        values.push(op.reader().parse_integer::<i64>()?.into());
        op.region(slots[1])?;
    }
    op.set_property(slots[0], Attribute::dense_array(Type::integer(64), values));
    Ok(())
}

fn print_index_cases(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    for (value, &region) in op.view.integers(slots[0]).iter().zip(op.view.regions(slots[1])) {
        op.newline();
        write!(op.out(), "case {value} ");
        op.whole_region(region);
    }
}
