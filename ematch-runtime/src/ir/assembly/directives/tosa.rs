//! The irregular syntax of `tosa`.

use super::structured::{
    arrow_types, assignments, entry_arguments, print_arrow_types, print_assignments,
};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Region, Result};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, AttributeKind, Dictionary, Enum, OpDescription, PropertyKind};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "BareCases",
        parameters: &[],
        parse: parse_bare_cases,
        print: print_bare_cases,
    },
    Directive {
        name: "BranchInputs",
        parameters: &[Operand, Operand, Result, Region],
        parse: parse_branch_inputs,
        print: print_branch_inputs,
    },
];

fn enum_of<'d>(op: &'d OpDescription, property: &str) -> Option<&'d Enum> {
    match &op.property(property)?.kind {
        PropertyKind::Enum(cases) => Some(cases),
        _ => None,
    }
}

/// The attribute dictionary, in which a case of an enum is a bare word: `{nan_mode = IGNORE}`.
fn parse_bare_cases(op: &mut OpParser<'_, '_>, _: &[Slot]) -> Parsed<()> {
    if !op.reader().at("{") {
        return Ok(());
    }
    let entries = op.list("{", "}", |op| {
        let name = op.reader().parse_name("attribute name")?;
        if !op.reader().eat("=") {
            return Ok((name, Attribute::unit()));
        }
        let value = match enum_of(op.description, &name).zip(op.reader().peek_identifier()) {
            Some((cases, word)) => {
                let unknown = op.reader().error(format!("expected {}", cases.choices()));
                op.reader().advance(word.len());
                cases.attribute(word).ok_or(unknown)?
            }
            None => op.attribute(None)?,
        };
        Ok((name, value))
    })?;
    op.add_attributes(Dictionary::from_iter(entries));
    Ok(())
}

fn print_bare_cases(op: &mut OpPrinter<'_, '_>, _: &[Slot]) {
    let (entries, description) = (op.remaining_attributes(), op.view.description);
    if entries.is_empty() {
        return;
    }
    op.push(" {");
    op.out().list(entries, |out, (name, value)| {
        out.name(name);
        match enum_of(description, name).and_then(|cases| cases.spelling(cases.value(value)?)) {
            Some(case) => write!(out, " = {case}"),
            None if *value.kind() == AttributeKind::Unit => {}
            None => {
                out.push(" = ");
                out.attribute(value);
            }
        }
    });
    op.push("}");
}

/// `(%a = %x, …) : condition-type (input types) -> results`, where all but the condition's type is
/// optional. The regions declare their arguments again.
fn parse_branch_inputs(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let has_inputs = op.reader().at("(");
    if has_inputs {
        assignments(op, slots[1])?;
    }
    op.reader().expect(":")?;
    op.written_types(&slots[..1])?;
    if has_inputs {
        let types = op.list("(", ")", OpParser::ty)?;
        op.add_types(slots[1], types);
    }
    arrow_types(op, slots[2]).map(drop)
}

fn print_branch_inputs(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if entry_arguments(op, slots[3]).len() != op.view.values(slots[1]).len() {
        return op.give_up();
    }
    print_assignments(op, " ", slots[1], slots[3]);
    op.has_printed_arguments = false;
    op.push(" : ");
    op.types(&slots[..1]);
    if op.is_present(slots[1]) {
        op.push(" (");
        op.types(&slots[1..2]);
        op.push(")");
    }
    print_arrow_types(op, &slots[2..]);
}
