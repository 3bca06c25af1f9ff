//! The syntax of `async.execute`.

use super::structured::{argument, arrow_types, entry_arguments, print_arrow_types, untyped};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::Type;
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Region, Result};
use crate::ir::dialect::type_functions::async_values;
use crate::ir::text::Parsed;

pub(super) const DIRECTIVES: &[Directive] = &[Directive {
    name: "AsyncInputs",
    parameters: &[Operand, Operand, Result, Result, Region],
    parse: parse_inputs,
    print: print_inputs,
}];

/// `[%token, …] (%value as %content: !async.value<T>, …) -> types`, of which each part is optional.
/// The slots are the tokens, the values, the first result, the other results and the body.
fn parse_inputs(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let token = Type::dialect("async.token");
    if op.reader().at("[") {
        let count = op.list("[", "]", |op| op.operand(slots[0]))?.len();
        op.add_types(slots[0], vec![token.clone(); count]);
    }
    if op.reader().at("(") {
        op.arguments = op.list("(", ")", |op| {
            op.operand(slots[1])?;
            op.reader().expect_keyword("as")?;
            let (name, ()) = (untyped(op)?, op.reader().expect(":")?);
            let ty = op.ty()?;
            let content = async_values(std::slice::from_ref(&ty)).and_then(|mut it| it.pop());
            op.add_types(slots[1], [ty]);
            Ok(argument(name, content.ok_or_else(|| op.error("takes only !async.value in (…)"))?))
        })?;
    }
    op.add_types(slots[2], [token]);
    arrow_types(op, slots[3]).map(drop)
}

fn print_inputs(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (view, arguments) = (op.view, entry_arguments(op, slots[4]));
    let types: Vec<_> = view.types(slots[1]).cloned().collect();
    let fits = async_values(&types).is_some_and(|it| it.iter().eq(view.types_of(arguments)));
    if !fits || types.len() != arguments.len() {
        return op.give_up();
    }
    if op.is_present(slots[0]) {
        op.push(" [");
        op.group(slots[0]);
        op.push("]");
    }
    if op.is_present(slots[1]) {
        op.push(" (");
        op.list(view.values(slots[1]).iter().zip(arguments), |op, (&value, &content)| {
            op.values(&[value]);
            op.push(" as ");
            op.values(&[content]);
            op.push(": ");
            op.out().types([view.module.type_of(value)]);
        });
        op.push(")");
    }
    print_arrow_types(op, &slots[3..]);
    op.has_printed_arguments = true;
}
