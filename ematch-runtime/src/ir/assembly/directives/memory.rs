//! The irregular syntax of ops on memory: prefetches, DMA, and the globals of `ml_program`.

use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property};
use crate::ir::dialect::format::Style;
use crate::ir::text::Parsed;
use crate::ir::{Attribute, Type, ValueId};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "PrefetchHints",
        parameters: &[Property, Property, Property],
        parse: parse_hints,
        print: print_hints,
    },
    Directive { name: "DmaOperands", parameters: &[Operand], parse: parse_dma, print: print_dma },
    Directive {
        name: "SymbolVisibility",
        parameters: &[Property],
        parse: parse_visibility,
        print: print_visibility,
    },
    Directive {
        name: "TypedInitialValue",
        parameters: &[Property, Property],
        parse: parse_initial_value,
        print: print_initial_value,
    },
];

/// Reads one of two words into a `bool` property, of which the first means `true`.
fn parse_choice(op: &mut OpParser<'_, '_>, slot: Slot, [yes, no]: [&str; 2]) -> Parsed<()> {
    let is_yes = op.reader().eat_keyword(yes);
    if !is_yes && !op.reader().eat_keyword(no) {
        return Err(op.reader().error(format!("expected '{yes}' or '{no}'")));
    }
    op.set_property(slot, is_yes.into());
    Ok(())
}

/// `read, locality<3>, data`. The slots say whether it writes, the locality, and whether it is data.
fn parse_hints(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    parse_choice(op, slots[0], ["write", "read"])?;
    op.reader().expect(",")?;
    op.reader().expect_keyword("locality")?;
    op.reader().expect("<")?;
    op.spelled_property(slots[1], Style::Short)?;
    op.reader().expect(">")?;
    op.reader().expect(",")?;
    parse_choice(op, slots[2], ["data", "instr"])
}

fn print_hints(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let [writes, is_data] =
        [slots[0], slots[2]].map(|it| op.view.property(it) == Some(&true.into()));
    op.push(if writes { "write, locality<" } else { "read, locality<" });
    op.property(slots[1], Style::Short);
    op.push(if is_data { ">, data" } else { ">, instr" });
}

/// `%source[%i], %target[%j], %count, %tag[%k], %stride, %size : type, type, type`: memrefs with
/// their indices, and single indices. The types are those of the memrefs.
fn parse_dma(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut is_memref = Vec::new();
    while is_memref.is_empty() || op.reader().eat(",") {
        op.operand(slots[0])?;
        is_memref.push(op.reader().at("["));
        if op.reader().at("[") {
            is_memref.extend(op.list("[", "]", |op| op.operand(slots[0]).map(|()| false))?);
        }
    }
    op.attributes(false)?;
    op.reader().expect(":")?;
    let mut memrefs = op.type_list()?.into_iter();
    if memrefs.len() != is_memref.iter().filter(|&&it| it).count() {
        return Err(op.error("expected a type for each memref"));
    }
    let types = is_memref
        .into_iter()
        .map(|it| it.then(|| memrefs.next()).flatten().unwrap_or_else(Type::index));
    op.add_types(slots[0], types);
    Ok(())
}

fn print_dma(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (view, mut rest) = (op.view, op.view.values(slots[0]));
    let index = Type::index();
    let mut items: Vec<(ValueId, Option<&[ValueId]>)> = Vec::new();
    while let Some(&value) = rest.split_off_first() {
        let ty = view.module.type_of(value);
        let indices = ty.shape().and_then(|shape| rest.split_off(..shape.len()));
        if !indices.map_or(*ty == index, |all| view.types_of(all).all(|ty| *ty == index)) {
            return op.give_up();
        }
        items.push((value, indices));
    }
    op.list(&items, |op, &(value, indices)| {
        op.values(&[value]);
        if let Some(indices) = indices {
            op.push("[");
            op.values(indices);
            op.push("]");
        }
    });
    op.attributes(false);
    op.push(" : ");
    op.out().types(
        items.iter().filter(|item| item.1.is_some()).map(|item| view.module.type_of(item.0)),
    );
}

/// `public`, `private` or `nested`.
fn parse_visibility(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let word = op.reader().expect_identifier("'public', 'private', or 'nested'")?;
    op.set_property(slots[0], word.into());
    Ok(())
}

fn print_visibility(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    match op.view.property(slots[0]).map_or(Some("public"), Attribute::as_str) {
        Some(word @ ("public" | "private" | "nested")) => op.push(word),
        _ => op.give_up(),
    }
}

/// An optional `(value)`, and `: type`.
fn parse_initial_value(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if op.reader().eat("(") {
        op.spelled_property(slots[1], Style::Qualified)?;
        op.reader().expect(")")?;
    }
    op.reader().expect(":")?;
    op.spelled_property(slots[0], Style::Qualified)
}

fn print_initial_value(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if op.is_present(slots[1]) {
        op.push("(");
        op.property(slots[1], Style::Qualified);
        op.push(")");
    }
    op.push(" : ");
    op.property(slots[0], Style::Qualified);
}
