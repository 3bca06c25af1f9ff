//! The irregular syntax of `llvm`'s computed branches and exceptions.

use super::branch::{print_typed_operands, typed_operands};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Successor};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, llvm_types};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "Destinations",
        parameters: &[Successor, Operand, Property],
        parse: parse_destinations,
        print: print_destinations,
    },
    Directive {
        name: "LandingClauses",
        parameters: &[Operand],
        parse: parse_clauses,
        print: print_clauses,
    },
];

/// `[^a, ^b(%x : i32)]`. The last slot says how many operands each destination has.
fn parse_destinations(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let counts = op.list("[", "]", |op| {
        op.successor(slots[0])?;
        if op.reader().at("(") { typed_operands(op, slots[1]) } else { Ok(0) }
    })?;
    op.set_property(slots[2], Attribute::i32_array(counts));
    Ok(())
}

fn print_destinations(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (view, blocks) = (op.view, op.view.successors(slots[0]));
    if view.require_segments(slots[1], slots[2], blocks.len()).is_err() {
        return op.give_up();
    }
    op.push("[");
    for (number, (&block, operands)) in
        blocks.iter().zip(view.segments(slots[1], slots[2])).enumerate()
    {
        op.push(if number == 0 { "" } else { "," });
        op.newline();
        op.successors(&[block]);
        if !operands.is_empty() {
            op.push("(");
            print_typed_operands(op, operands);
            op.push(")");
        }
    }
    if !blocks.is_empty() {
        op.newline();
    }
    op.push("]");
}

/// Any number of `(catch %x : type)` and `(filter %x : type)`.
fn parse_clauses(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    while op.reader().eat("(") {
        if !op.reader().eat_keyword("filter") {
            op.reader().expect_keyword("catch")?;
        }
        op.operand(slots[0])?;
        op.reader().expect(":")?;
        let ty = op.ty()?;
        op.add_types(slots[0], [ty]);
        op.reader().expect(")")?;
    }
    Ok(())
}

fn print_clauses(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    for value in op.view.values(slots[0]) {
        let is_filter = llvm_types::is_array(op.view.module.type_of(*value));
        op.push(if is_filter { " (filter " } else { " (catch " });
        print_typed_operands(op, std::slice::from_ref(value));
        op.push(")");
    }
}
