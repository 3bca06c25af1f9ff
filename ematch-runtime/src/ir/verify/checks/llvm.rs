//! The rules of the `llvm` dialect's functions, calls and atomic accesses.

use super::control::require_types;
use super::function::parameter_attributes;
use super::{Check, OpView, Verdict};
use crate::ir::Attribute;
use crate::ir::llvm_types::{self, LlvmFunctionType};

pub(super) const CHECKS: &[Check] = &[
    Check { name: "LlvmSignature", run: |op, _| signature(op) },
    Check { name: "LlvmReturn", run: |op, _| returned(op) },
    Check { name: "LlvmCall", run: |op, _| call(op) },
    Check { name: "AtomicScope", run: |op, _| atomic_scope(op) },
];

fn signature(op: &OpView<'_>) -> Verdict {
    let LlvmFunctionType { inputs, results, .. } = op
        .op
        .properties
        .get("function_type")
        .and_then(LlvmFunctionType::of)
        .ok_or_else(|| op.error("requires 'function_type' to be an LLVM function type"))?;
    parameter_attributes(op, inputs.len(), results.len())?;
    let Some(entry) = op.module.body(op.id) else { return Ok(()) };
    require_types(op, "the arguments of the entry block", op.module.arguments(entry), inputs.iter())
}

fn returned(op: &OpView<'_>) -> Verdict {
    let ty = op.module.parent(op.id).and_then(|it| op.module[it].properties.get("function_type"));
    ty.and_then(llvm_types::results).map_or(Ok(()), |results| {
        require_types(op, "the returned values", &op.op.operands, results.iter())
    })
}

fn call(op: &OpView<'_>) -> Verdict {
    let (properties, description) = (&op.op.properties, op.description);
    let pointers = usize::from(properties.get("callee").is_none());
    let arguments = op.named("callee_operands").len().checked_sub(pointers);
    let arguments = arguments
        .ok_or_else(|| op.error("must have either a `callee` attribute or at least an operand"))?;
    parameter_attributes(op, arguments, op.op.results().len())?;
    let tags = properties.get("op_bundle_tags").and_then(Attribute::as_array).unwrap_or_default();
    let bundles =
        description.value_slot("op_bundle_operands").zip(description.slot("op_bundle_sizes"));
    bundles.map_or(Ok(()), |(operands, sizes)| op.require_segments(operands, sizes, tags.len()))
}

fn atomic_scope(op: &OpView<'_>) -> Verdict {
    let is_atomic = op.op.properties.get("ordering").and_then(Attribute::as_i64) != Some(0);
    op.require(
        is_atomic || op.op.properties.get("syncscope").is_none(),
        "expected syncscope to be null for non-atomic access",
    )
}
