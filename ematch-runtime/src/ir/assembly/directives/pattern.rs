//! The irregular syntax of `pdl`, `pdl_interp` and `match`.

use super::{Directive, OpParser, OpPrinter};
use crate::ir::assembly::parse::Argument;
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Region, Result};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, Type, ValueId, pdl_types};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "NamedOperands",
        parameters: &[Operand, Property],
        parse: parse_named_operands,
        print: print_named_operands,
    },
    Directive {
        name: "CreatedResults",
        parameters: &[Operand, Property],
        parse: parse_created_results,
        print: print_created_results,
    },
    Directive {
        name: "RangeType",
        parameters: &[Operand, Result],
        parse: parse_range_type,
        print: print_range_type,
    },
    Directive {
        name: "ResultsType",
        parameters: &[Property, Result],
        parse: parse_results_type,
        print: print_results_type,
    },
    Directive {
        name: "TypedLoop",
        parameters: &[Operand, Region],
        parse: parse_typed_loop,
        print: print_typed_loop,
    },
    Directive {
        name: "Loop",
        parameters: &[Operand, Region],
        parse: parse_loop,
        print: print_loop,
    },
    Directive {
        name: "Cases",
        parameters: &[Property, Region],
        parse: parse_cases,
        print: print_cases,
    },
    Directive { name: "NegatedKeyword", parameters: &[], parse: parse_negated, print: |_, _| {} },
];

/// An optional `{"name" = %attribute, …}`.
fn parse_named_operands(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let start = op.reader().mark();
    // A `{` that no string follows begins the op's own attributes.
    let is_there = op.reader().eat("{") && op.reader().at("\"");
    op.reader().rewind(start);
    let entry = |op: &mut OpParser<'_, '_>| {
        let name = Attribute::string(&op.reader().parse_string()?);
        op.reader().expect("=")?;
        op.operand(slots[0]).map(|()| name)
    };
    let names = if is_there { op.list("{", "}", entry)? } else { Vec::new() };
    op.set_property(slots[1], Attribute::array(names));
    Ok(())
}

fn print_named_operands(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let names = op.view.property(slots[1]).and_then(Attribute::as_array).unwrap_or_default();
    if !names.is_empty() {
        op.push(" {");
        op.list(names.iter().zip(op.view.values(slots[0])), |op, (name, &value)| {
            op.out().attribute(name);
            op.push(" = ");
            op.values(&[value]);
        });
        op.push("}");
    }
}

/// An optional `-> <inferred>` or `-> (%t : !pdl.type)`.
fn parse_created_results(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if !op.reader().eat("->") {
        return Ok(());
    }
    if op.reader().eat("<") {
        op.reader().expect_keyword("inferred")?;
        op.set_property(slots[1], Attribute::unit());
        return op.reader().expect(">");
    }
    op.reader().expect("(")?;
    op.group(slots[0])?;
    op.reader().expect(":")?;
    op.written_types(&slots[..1])?;
    op.reader().expect(")")
}

fn print_created_results(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if op.is_present(slots[1]) {
        op.push(" -> <inferred>");
    } else if op.is_present(slots[0]) {
        op.push(" -> (");
        op.group(slots[0]);
        op.push(" : ");
        op.types(&slots[..1]);
        op.push(")");
    }
}

/// `: type` for a range with no elements to tell its type.
fn parse_range_type(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let Some(first) = op.types(slots[0]).first() else {
        op.reader().expect(":")?;
        return op.written_types(&slots[1..]);
    };
    let ty = pdl_types::range_of(first).unwrap_or_else(|| first.clone());
    op.add_types(slots[1], [ty]);
    Ok(())
}

fn print_range_type(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if !op.is_present(slots[0]) {
        op.push(": ");
        op.types(&slots[1..]);
    }
}

/// `-> type` for one group of results. All results together are a range.
fn parse_results_type(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if op.property(slots[0]).is_none() {
        op.add_types(slots[1], [pdl_types::range("value")]);
        return Ok(());
    }
    op.reader().expect("->")?;
    op.written_types(&slots[1..])
}

fn print_results_type(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if op.is_present(slots[0]) {
        op.push(" -> ");
        op.types(&slots[1..]);
    }
}

/// `%element : type in %range`.
fn parse_typed_loop(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let element = op.argument()?;
    let range = pdl_types::range_of(&element.ty).ok_or_else(|| {
        op.error(format_args!(
            "expected the loop variable to be a PDL handle, but got '{}'",
            element.ty
        ))
    })?;
    op.reader().expect_keyword("in")?;
    op.add_types(slots[0], [range]);
    op.arguments = vec![element];
    op.operand(slots[0])
}

fn print_typed_loop(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (view, element) = (op.view, loop_variable(op, slots[1]));
    op.values(element);
    op.push(" : ");
    op.out().types(view.types_of(element));
    op.push(" in ");
    op.group(slots[0]);
}

/// `%element in %range : range-type`.
fn parse_loop(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let (span, name) = (op.reader().span(), op.reader().parse_value_name()?);
    op.reader().expect_keyword("in")?;
    op.operand(slots[0])?;
    op.reader().expect(":")?;
    let range = op.ty()?;
    let ty = pdl_types::element_of(&range).ok_or_else(|| {
        op.error(format_args!(
            "expected the iterated value to be a !pdl.range type, but got '{range}'"
        ))
    })?;
    op.add_types(slots[0], [range]);
    op.arguments = vec![Argument { name, span, ty, location: None }];
    Ok(())
}

fn print_loop(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let element = loop_variable(op, slots[1]);
    op.values(element);
    op.push(" in ");
    op.group(slots[0]);
    op.push(" : ");
    op.types(&slots[..1]);
}

/// The arguments of a loop's body, which the caller prints.
fn loop_variable<'a>(op: &mut OpPrinter<'_, 'a>, body: Slot) -> &'a [ValueId] {
    op.has_printed_arguments = true;
    op.view.entry(body).map_or(&[], |entry| op.view.module.arguments(entry))
}

/// Any number of `case value { … }`, each on a new line.
fn parse_cases(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut values = Vec::new();
    while op.reader().eat_keyword("case") {
        values.push(op.attribute(Some(&Type::none()))?);
        op.region(slots[1])?;
    }
    op.set_property(slots[0], Attribute::array(values));
    Ok(())
}

fn print_cases(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let values = op.view.property(slots[0]).and_then(Attribute::as_array).unwrap_or_default();
    for (value, &region) in values.iter().zip(op.view.regions(slots[1])) {
        op.newline();
        op.push("case ");
        op.out().attribute(value);
        op.push(" ");
        op.region(region);
    }
}

/// An optional `is_negated = true`, which versions of MLIR after 22 write for `{isNegated = true}`.
fn parse_negated(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    if op.reader().eat_keyword("is_negated") {
        op.reader().expect("=")?;
        let value = op.attribute(None)?;
        op.set_attribute("isNegated".into(), value);
    }
    Ok(())
}
