//! The irregular syntax of `transform`.

use super::shaped::{mixed_entries, mixed_list, print_mixed_entry, print_mixed_list};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, Type, shaped_types};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "SequenceOpOperands",
        parameters: &[Operand, Operand, Operand, Operand],
        parse: parse_bindings,
        print: print_bindings,
    },
    Directive {
        name: "ForeachMatchSymbols",
        parameters: &[Property, Property],
        parse: parse_matches,
        print: print_matches,
    },
    Directive {
        name: "PackedOrDynamicIndexList",
        parameters: &[Operand, Operand, Property],
        parse: parse_packed_list,
        print: print_packed_list,
    },
    Directive {
        name: "ScalableIndexList",
        parameters: &[Operand, Property, Property],
        parse: parse_scalable_list,
        print: print_scalable_list,
    },
];

/// Nothing, `%root : type`, or `%root, %more, … : (types)`. Each of the two groups has two slots.
fn parse_bindings(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if !op.reader().at("%") {
        return Ok(());
    }
    op.operand(slots[0])?;
    if op.reader().eat(",") {
        op.group(slots[2])?;
    }
    op.reader().expect(":")?;
    let is_parenthesized = op.reader().eat("(");
    let mut types = op.type_list()?.into_iter();
    op.add_types(slots[0], types.next());
    op.add_types(slots[2], types);
    if is_parenthesized { op.reader().expect(")") } else { Ok(()) }
}

fn print_bindings(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let has_more = op.is_present(slots[2]);
    if !op.is_present(slots[0]) {
        return if has_more {
            op.give_up()
        };
    }
    op.values(&[op.view.values(slots[0]), op.view.values(slots[2])].concat());
    op.push(if has_more { " : (" } else { " : " });
    op.types(&[slots[0], slots[2]]);
    op.push(if has_more { ")" } else { "" });
}

/// `@matcher -> @action, …`.
fn parse_matches(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let (mut matchers, mut actions) = (Vec::new(), Vec::new());
    while matchers.is_empty() || op.reader().eat(",") {
        matchers.push(op.attribute(None)?);
        op.reader().expect("->")?;
        actions.push(op.attribute(None)?);
    }
    op.set_property(slots[0], Attribute::array(matchers));
    op.set_property(slots[1], Attribute::array(actions));
    Ok(())
}

fn print_matches(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let [matchers, actions] = [0, 1]
        .map(|it| op.view.property(slots[it]).and_then(Attribute::as_array).unwrap_or_default());
    if matchers.is_empty() || matchers.len() != actions.len() {
        return op.give_up();
    }
    op.indented(|op| {
        op.indented(|op| {
            op.list(matchers.iter().zip(actions), |op, (matcher, action)| {
                op.newline();
                op.out().attribute(matcher);
                op.push(" -> ");
                op.out().attribute(action);
            });
        });
    });
}

/// `*(%all)`, or else `[%a, 4]` for the other two slots.
fn parse_packed_list(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if !op.reader().eat("*") {
        return mixed_list(op, ["[", "]"], &slots[1..]).map(drop);
    }
    op.set_property(slots[2], Attribute::dense_array(Type::integer(64), Vec::new()));
    op.list("(", ")", |op| op.operand(slots[0])).map(drop)
}

fn print_packed_list(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if !op.is_present(slots[0]) {
        return print_mixed_list(op, ["[", "]"], &slots[1..]);
    }
    op.push("*(");
    op.group(slots[0]);
    op.push(")");
}

/// `[%a, 4, [8]]`. The last slot says which entries have brackets, and so are scalable.
fn parse_scalable_list(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let ty = Type::integer(64);
    let entries = op.list("[", "]", |op| {
        let is_scalable = op.reader().eat("[");
        let size = match op.reader().at("%") {
            true => op.operand(slots[0]).map(|()| shaped_types::dynamic_marker(&ty))?,
            false => op.reader().parse_integer::<i64>()?.into(),
        };
        if is_scalable {
            op.reader().expect("]")?;
        }
        Ok((size, i128::from(is_scalable)))
    })?;
    let (sizes, scalable) = entries.into_iter().unzip();
    op.set_property(slots[1], Attribute::dense_array(ty, sizes));
    op.set_property(slots[2], Attribute::dense_array(Type::integer(1), scalable));
    Ok(())
}

fn print_scalable_list(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (view, ty) = (op.view, Type::integer(64));
    let (sizes, scalable) = (view.integers(slots[1]), view.integers(slots[2]));
    let entries = mixed_entries(sizes, &ty, view.values(slots[0]));
    op.push("[");
    op.list(entries.zip(scalable), |op, (entry, &flag)| {
        let is_scalable = flag == 1;
        op.push(if is_scalable { "[" } else { "" });
        print_mixed_entry(op, entry);
        op.push(if is_scalable { "]" } else { "" });
    });
    op.push("]");
}
