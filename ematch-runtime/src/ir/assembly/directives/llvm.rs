//! The irregular syntax of `llvm`: functions, calls and globals.

use super::branch::{print_typed_operands, typed_operands};
use super::function::{
    parse_parameter, parse_result, parse_results, print_parameters, print_results, print_types,
    split,
};
use super::{Directive, OpParser, OpPrinter};
use crate::ir::dialect::Slot;
use crate::ir::dialect::SlotKind::{Operand, Property, Region, Result};
use crate::ir::dialect::format::Style;
use crate::ir::llvm_types::{self, LlvmFunctionType};
use crate::ir::text::Parsed;
use crate::ir::{Attribute, AttributeKind, Type};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive {
        name: "LlvmSignature",
        parameters: &[Property, Property, Property, Region, Property],
        parse: parse_signature,
        print: print_signature,
    },
    Directive {
        name: "Callee",
        parameters: &[Property, Operand],
        parse: parse_callee,
        print: print_callee,
    },
    Directive {
        name: "OperandBundles",
        parameters: &[Operand, Property, Property],
        parse: parse_bundles,
        print: print_bundles,
    },
    Directive {
        name: "CallSignature",
        parameters: &[Property, Operand, Result, Property, Property],
        parse: parse_call_signature,
        print: print_call_signature,
    },
    Directive {
        name: "Linkage",
        parameters: &[Property],
        parse: |op, slots| match op.at_property(slots[0], Style::Keyword) {
            true => op.spelled_property(slots[0], Style::Keyword),
            false => Ok(()),
        },
        print: |op, slots| op.property(slots[0], Style::Keyword),
    },
    Directive {
        name: "GlobalType",
        parameters: &[Property, Property, Property],
        parse: parse_global_type,
        print: print_global_type,
    },
];

/// Gives an optional property its default, as MLIR does when it reads custom syntax.
fn fill_default(op: &mut OpParser<'_, '_>, slot: Slot) {
    let default = op.description.properties[slot.index].default.clone();
    if let (Some(default), None) = (default, op.property(slot)) {
        op.set_property(slot, default);
    }
}

/// A function's signature, whose arguments may end in `...`.
fn parse_signature(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let mut is_variadic = false;
    let inputs = op.list("(", ")", |op| {
        if is_variadic {
            return Err(op.reader().error("variadic arguments must be at the end of the list"));
        }
        is_variadic = op.reader().eat("...");
        if is_variadic { Ok(None) } else { parse_parameter(op).map(Some) }
    })?;
    let results = parse_results(op)?;
    let inputs = split(op, inputs.into_iter().flatten().collect(), slots[1]);
    let results = split(op, results, slots[2]);
    if results.len() > 1 {
        return Err(op.error("failed to construct function type: expected zero or one result"));
    }
    op.set_property(slots[0], LlvmFunctionType { inputs, results, is_variadic }.to_type().into());
    fill_default(op, slots[4]);
    Ok(())
}

fn print_signature(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let Some(signature) = view.property(slots[0]).and_then(LlvmFunctionType::of) else { return };
    op.push("(");
    print_parameters(op, &signature.inputs, view.property(slots[1]), slots[3]);
    if signature.is_variadic {
        op.push(if signature.inputs.is_empty() { "..." } else { ", ..." });
    }
    op.push(")");
    print_results(op, &signature.results, view.property(slots[2]));
}

/// `@name(%a, …)` or `%pointer(%a, …)`.
fn parse_callee(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    match op.reader().at("%") {
        true => op.operand(slots[1])?,
        false => op.spelled_property(slots[0], Style::Short)?,
    }
    op.list("(", ")", |op| op.operand(slots[1])).map(drop)
}

/// How many operands of a call come before its arguments.
fn pointer_count(op: &OpPrinter<'_, '_>, slots: &[Slot]) -> usize {
    usize::from(!op.is_present(slots[0]) && op.is_present(slots[1]))
}

fn print_callee(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let (pointer, arguments) = op.view.values(slots[1]).split_at(pointer_count(op, slots));
    op.property(slots[0], Style::Short);
    op.values(pointer);
    op.push("(");
    op.values(arguments);
    op.push(")");
}

/// An optional `["tag"(%a : i32), …]`.
fn parse_bundles(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let bundle = |op: &mut OpParser<'_, '_>| {
        let tag = Attribute::string(&op.reader().parse_string()?);
        Ok((tag, typed_operands(op, slots[0])?))
    };
    let bundles = if op.reader().at("[") { op.list("[", "]", bundle)? } else { Vec::new() };
    let (tags, sizes): (Vec<_>, Vec<_>) = bundles.into_iter().unzip();
    op.set_property(slots[1], Attribute::i32_array(sizes));
    if !tags.is_empty() {
        op.set_property(slots[2], Attribute::array(tags));
    }
    Ok(())
}

fn print_bundles(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let tags = op.view.property(slots[2]).and_then(Attribute::as_array).unwrap_or_default();
    if tags.is_empty() {
        return;
    }
    op.push(" [");
    op.list(tags.iter().zip(op.view.segments(slots[0], slots[1])), |op, (tag, operands)| {
        op.out().attribute(tag);
        op.push("(");
        if !operands.is_empty() {
            print_typed_operands(op, operands);
        }
        op.push(")");
    });
    op.push("]");
}

/// `pointer-type, (type {attributes}, …) -> (type {attributes})`. A direct call has no pointer.
fn parse_call_signature(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    if op.property(slots[0]).is_none() {
        let pointer = op.ty()?;
        op.add_types(slots[1], [pointer]);
        op.reader().expect(",")?;
    }
    let inputs = op.list("(", ")", parse_result)?;
    if !op.reader().at("->") {
        return Err(op.reader().expected("'->'"));
    }
    let results = parse_results(op)?;
    let (inputs, results) = (split(op, inputs, slots[3]), split(op, results, slots[4]));
    op.add_types(slots[1], inputs);
    op.add_types(slots[2], results);
    Ok(())
}

fn print_call_signature(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    let view = op.view;
    let types = |slot| view.types(slot).cloned().collect::<Vec<Type>>();
    let (inputs, results) = (types(slots[1]), types(slots[2]));
    let (pointer, arguments) = inputs.split_at(pointer_count(op, slots));
    op.out().types(pointer);
    op.push(if pointer.is_empty() { "(" } else { ", (" });
    print_types(op, arguments, view.property(slots[3]));
    op.push(if results.is_empty() { ") -> ()" } else { ")" });
    print_results(op, &results, view.property(slots[4]));
}

/// The type that a global with this value has unless another is written.
fn implied_type(value: Option<&Attribute>) -> Option<Attribute> {
    let AttributeKind::String(bytes, _) = value?.kind() else { return None };
    Some(llvm_types::byte_array(bytes.len()).into())
}

/// `: type`, which a string implies.
fn parse_global_type(op: &mut OpParser<'_, '_>, slots: &[Slot]) -> Parsed<()> {
    let ty = match op.reader().eat(":") {
        true => op.ty()?.into(),
        false => implied_type(op.property(slots[1]))
            .ok_or_else(|| op.error("type can only be omitted for string globals"))?,
    };
    op.set_property(slots[0], ty);
    fill_default(op, slots[2]);
    Ok(())
}

fn print_global_type(op: &mut OpPrinter<'_, '_>, slots: &[Slot]) {
    if op.view.property(slots[0]) != implied_type(op.view.property(slots[1])).as_ref() {
        op.push(" : ");
        op.property(slots[0], Style::Qualified);
    }
}
