//! The irregular syntax of `arith`.

use super::{Directive, OpParser, OpPrinter};
use crate::ir::Type;
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Result};
use crate::ir::text::Parsed;

pub(super) const DIRECTIVES: &[Directive] = &[Directive {
    name: "SelectTypes",
    parameters: &[Operand, Result],
    parse: parse_select_types,
    print: print_select_types,
}];

/// `condition-type, result-type`, or the latter alone if the condition is an `i1`.
fn parse_select_types(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let first = op.ty()?;
    let (condition, result) =
        if op.reader().eat(",") { (first, op.ty()?) } else { (Type::integer(1), first) };
    op.add_types(slots[0], [condition]);
    op.add_types(slots[1], [result]);
    Ok(())
}

fn print_select_types(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let is_shaped = op.view.types(slots[0]).any(|ty| ty.as_shaped().is_some());
    op.types(if is_shaped { slots } else { &slots[1..] });
}
