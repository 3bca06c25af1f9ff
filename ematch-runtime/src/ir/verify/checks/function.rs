//! The rules of functions, calls and returns.

use super::{Check, OpView, Symbols, Verdict};
use crate::ir::{Attribute, Diagnostic, Op, Type, ValueId};

pub(super) const CHECKS: &[Check] = &[
    Check { name: "Signature", run: |op, _| signature(op) },
    Check { name: "Visibility", run: |op, _| visibility(op) },
    Check {
        name: "HasBody",
        run: |op, _| op.require(op.module.body(op.id).is_some(), "must have a body"),
    },
    Check { name: "Return", run: |op, _| returned(op) },
    Check { name: "Call", run: call },
    Check { name: "FunctionReference", run: function_reference },
];

fn signature_of(function: &Op) -> Option<(&[Type], &[Type])> {
    function.properties.get("function_type")?.as_signature()
}

/// The first place at which the types of values differ from those wanted, and both types.
fn mismatch<'a>(
    op: &OpView<'a>,
    values: &'a [ValueId],
    wanted: &'a [Type],
) -> Option<(usize, (&'a Type, &'a Type))> {
    op.types_of(values).zip(wanted).enumerate().find(|(_, (found, wanted))| found != wanted)
}

/// Requires a dictionary for each argument and for each result, if any has one.
pub(super) fn parameter_attributes(op: &OpView<'_>, arguments: usize, results: usize) -> Verdict {
    for (name, wanted) in [("arg_attrs", arguments), ("res_attrs", results)] {
        let count = op.op.properties.get(name).and_then(Attribute::as_array).map(<[_]>::len);
        let message = format_args!("expects '{name}' to have {wanted} elements");
        op.require(count.is_none_or(|count| count == wanted), message)?;
    }
    Ok(())
}

fn signature(op: &OpView<'_>) -> Verdict {
    let (inputs, results) = signature_of(op.op)
        .ok_or_else(|| op.error("requires 'function_type' to be a function type"))?;
    parameter_attributes(op, inputs.len(), results.len())?;
    let Some(entry) = op.module.body(op.id) else { return Ok(()) };
    let (arguments, count) = (op.module.arguments(entry), inputs.len());
    let message =
        format_args!("entry block must have {count} arguments to match function signature");
    op.require(arguments.len() == count, message)?;
    mismatch(op, arguments, inputs).map_or(Ok(()), |(number, (found, wanted))| {
        Err(op.error(format_args!(
            "type of entry block argument #{number}('{found}') must match the type of the \
             corresponding argument in function signature('{wanted}')"
        )))
    })
}

fn visibility(op: &OpView<'_>) -> Verdict {
    match op.op.attribute("sym_visibility").and_then(Attribute::as_str).unwrap_or("public") {
        "private" | "nested" => Ok(()),
        "public" => op.require(
            op.module.body(op.id).is_some(),
            "symbol declaration cannot have public visibility",
        ),
        other => Err(
            op.error(format_args!("visibility is public, private or nested, but got \"{other}\""))
        ),
    }
}

fn returned(op: &OpView<'_>) -> Verdict {
    let Some(function) = op.module.parent(op.id).map(|it| &op.module[it]) else { return Ok(()) };
    let Some((_, results)) = signature_of(function) else { return Ok(()) };
    let name = function.attribute("sym_name").and_then(Attribute::as_str).unwrap_or_default();
    let (given, wanted) = (op.op.operands.len(), results.len());
    let message =
        format_args!("has {given} operands, but enclosing function (@{name}) returns {wanted}");
    op.require(given == wanted, message)?;
    mismatch(op, &op.op.operands, results).map_or(Ok(()), |(number, (found, wanted))| {
        let message = format!(
            "type of return operand {number} ('{found}') doesn't match function result type \
             ('{wanted}') in function @{name}"
        );
        Err(Diagnostic::error(op.op.span, message))
    })
}

/// The argument and result types of the function that a property refers to.
fn referenced<'a>(
    op: &OpView<'a>,
    symbols: &Symbols<'_>,
    property: &str,
) -> Result<(&'a [Type], &'a [Type]), Diagnostic> {
    let reference = op.op.properties.get(property);
    let function = reference.and_then(|reference| symbols.resolve(op.id, reference));
    function.and_then(|function| signature_of(&op.module[function])).ok_or_else(|| {
        let name = reference.map(Attribute::to_string).unwrap_or_default();
        op.error(format_args!(
            "'{}' does not reference a valid function",
            name.trim_start_matches('@')
        ))
    })
}

fn call(op: &OpView<'_>, symbols: &Symbols<'_>) -> Verdict {
    let (inputs, results) = referenced(op, symbols, "callee")?;
    for (noun, values, types) in
        [("operand", &op.op.operands[..], inputs), ("result", op.op.results(), results)]
    {
        op.require(
            values.len() == types.len(),
            format_args!("incorrect number of {noun}s for callee"),
        )?;
        if let Some((number, (found, wanted))) = mismatch(op, values, types) {
            return Err(op.error(format_args!(
                "{noun} type mismatch: expected {noun} type '{wanted}', but provided '{found}' \
                 for {noun} number {number}"
            )));
        }
    }
    Ok(())
}

fn function_reference(op: &OpView<'_>, symbols: &Symbols<'_>) -> Verdict {
    let signature = referenced(op, symbols, "value")?;
    let agrees = op.types_of(op.op.results()).all(|ty| ty.as_signature() == Some(signature));
    op.require(agrees, "reference to function with mismatched type")
}
