//! The cases of a switch.
//!
//! Both directives take the flag, the values, the destinations, their operands, and how many of
//! those each destination has.

use num_bigint::BigInt;

use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::SlotKind::{Operand, Property, Successor};
use crate::ir::dialect::{Slot, SlotKind};
use crate::ir::limits::MAX_ELEMENT_WIDTH;
use crate::ir::text::Parsed;
use crate::ir::{Attribute, AttributeKind, Dimension, Type, ValueId};

const PARAMETERS: &[SlotKind] = &[Operand, Property, Successor, Operand, Property];

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "MoreCases",
        parameters: PARAMETERS,
        parse: parse_more_cases,
        print: print_more_cases,
    },
    Directive {
        name: "CaseList",
        parameters: PARAMETERS,
        parse: parse_case_list,
        print: print_case_list,
    },
];

/// `, 1: ^a, 2: ^b(%x : i32)`, after a default.
fn parse_more_cases(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut cases = Vec::new();
    while op.reader().eat(",") {
        cases.push(case(op, slots)?);
    }
    set_cases(op, slots, cases)
}

fn print_more_cases(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    // MLIR cannot read `%0#1` on the default edge, whose operands lie between the flag and the cases'.
    let (module, operands) = (op.view.module, &op.view.op.operands);
    let default = operands.iter().take(operands.len() - op.view.values(slots[3]).len()).skip(1);
    if default.filter_map(|&it| module.defining_op(it)).any(|it| module[it].results().len() > 1) {
        return op.give_up();
    }
    if op.is_present(slots[2]) {
        op.push(",");
        print_cases(op, slots, unsigned);
    }
}

/// `[1: ^a, 2: ^b(%x : i32)]`.
fn parse_case_list(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let cases = op.list("[", "]", |op| case(op, slots))?;
    set_cases(op, slots, cases)
}

fn print_case_list(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    op.push("[");
    if op.is_present(slots[2]) {
        print_cases(op, slots, |value, _| value.clone());
    } else {
        op.newline();
    }
    op.push("]");
}

/// Reads a case, and gives its value and its number of operands.
fn case(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<(Attribute, i32)> {
    let flag = op.types(slots[0]).first().cloned();
    let value = op.attribute(flag.as_ref())?;
    op.reader().expect(":")?;
    op.successor(slots[2])?;
    let count = if op.reader().at("(") { typed_operands(op, slots[3])? } else { 0 };
    Ok((value, count))
}

/// Appends `(%a, %b : i32, i1)` to a group, and tells how many there are.
pub(super) fn typed_operands(op: &mut OpParser<'_, '_>, slot: Slot) -> Parsed<i32> {
    op.reader().expect("(")?;
    if op.reader().eat(")") {
        return Ok(0);
    }
    let mut count = 0;
    while count == 0 || op.reader().eat(",") {
        op.operand(slot)?;
        count += 1;
    }
    op.reader().expect(":")?;
    let types = op.type_list()?;
    if types.len() != count {
        return Err(op.error(format_args!("has {count} operands for {} types", types.len())));
    }
    op.add_types(slot, types);
    op.reader().expect(")").map(|()| count as i32)
}

/// Prints `%a, %b : i32, i1`.
pub(super) fn print_typed_operands<'a>(op: &mut OpPrinter<'_, 'a>, operands: &'a [ValueId]) {
    let types = op.view.types_of(operands);
    op.values(operands);
    op.push(" : ");
    op.out().types(types);
}

fn set_cases(
    op: &mut OpParser<'_, '_>,
    slots: &[Slot],
    cases: Vec<(Attribute, i32)>,
) -> Parsed<()> {
    let (values, counts): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    op.set_property(slots[4], Attribute::i32_array(counts));
    let Some(first) = values.first() else { return Ok(()) };
    let width = first.ty().and_then(Type::integer_width).unwrap_or_default();
    if width > MAX_ELEMENT_WIDTH {
        return Err(
            op.error(format_args!("has cases wider than the limit of {MAX_ELEMENT_WIDTH} bits"))
        );
    }
    let span = op.reader().span();
    op.reader().allocate(span, values.len() * width.div_ceil(8) as usize)?;
    let shape = vec![Dimension::Fixed(values.len() as u64)];
    let dense =
        first.ty().and_then(|ty| Attribute::dense(&values, Type::vector(shape, ty.clone())));
    let dense = dense.ok_or_else(|| op.error("expected integers of the flag's type as cases"))?;
    op.set_property(slots[1], dense);
    Ok(())
}

/// MLIR prints a case without a sign, but cannot read it back if it then has 64 bits or more.
fn unsigned(value: &BigInt, width: u32) -> BigInt {
    if *value < BigInt::ZERO && width < 64 {
        value + (BigInt::from(1) << width)
    } else {
        value.clone()
    }
}

/// Prints each case on a line of its own, and starts another.
fn print_cases(op: &mut OpPrinter<'_, '_>, slots: &[Slot], shown: fn(&BigInt, u32) -> BigInt) {
    let view = op.view;
    let values = view.property(slots[1]).and_then(Attribute::elements).into_iter().flatten();
    let cases = values.zip(view.successors(slots[2])).zip(view.segments(slots[3], slots[4]));
    for (number, ((value, &block), operands)) in cases.enumerate() {
        op.push(if number == 0 { "" } else { "," });
        op.newline();
        if let AttributeKind::Integer(value, ty) = value.kind() {
            write!(op.out(), "  {}: ", shown(value, ty.integer_width().unwrap_or_default()));
        }
        op.successors(&[block]);
        if !operands.is_empty() {
            op.push("(");
            print_typed_operands(op, operands);
            op.push(")");
        }
    }
    op.newline();
}
