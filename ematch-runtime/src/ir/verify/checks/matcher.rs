//! The rules of `match`, and of the control flow of `pdl_interp`.

use super::{Check, OpView, Symbols, Verdict};
use crate::ir::dialect::view::op_error;
use crate::ir::{Attribute, Module, OpId, Type, ValueId, pdl_types};

pub(super) const CHECKS: &[Check] = &[
    Check { name: "Matcher", run: |op, _| matcher(op) },
    Check { name: "Rewriter", run: |op, _| rewriter(op) },
    Check { name: "Succeeds", run: |op, _| succeeds(op) },
    Check { name: "Success", run: success },
    Check { name: "LoopVariable", run: |op, _| loop_variable(op) },
    Check { name: "CaseRegions", run: |op, _| case_regions(op) },
    Check { name: "CaseSuccessors", run: |op, _| case_successors(op) },
];

/// The ops of `match` and `pdl` that a rewriter may hold.
const REWRITING_OPS: [&str; 11] = [
    "match.constant_attribute",
    "match.constant_type",
    "match.constant_types",
    "match.get_value_type",
    "match.apply_native_rewrite",
    "match.create_operation",
    "match.create_range",
    "match.replace",
    "match.erase",
    "pdl.result",
    "pdl.results",
];

fn arguments<'a>(op: &OpView<'a>) -> &'a [ValueId] {
    op.module.body(op.id).map_or(&[], |body| op.module.arguments(body))
}

fn holds_success(module: &Module, op: OpId) -> bool {
    let mut pending = vec![op];
    while let Some(op) = pending.pop() {
        if module[op].name == "match.success" {
            return true;
        }
        pending.extend(module.children(op));
    }
    false
}

fn matcher(op: &OpView<'_>) -> Verdict {
    let &[root] = arguments(op) else {
        return Err(op.error("expected body block to have exactly one argument"));
    };
    let is_operation = *op.module.type_of(root) == pdl_types::single("operation");
    op.require(is_operation, "expected body block argument to be of type !pdl.operation")?;
    op.require(
        holds_success(op.module, op.id),
        "expected matcher to contain at least one `match.success`",
    )
}

fn rewriter(op: &OpView<'_>) -> Verdict {
    if let Some(ty) = op.types_of(arguments(op)).find(|ty| pdl_types::handle(ty).is_none()) {
        return Err(
            op.error(format_args!("expected rewriter arguments to have PDL types, but got '{ty}'"))
        );
    }
    let mut inner = op.module.children(op.id).map(|inner| &op.module[inner]);
    let stray = inner.find(|inner| {
        matches!(inner.name.dialect(), "match" | "pdl")
            && !REWRITING_OPS.contains(&inner.name.as_str())
    });
    stray.map_or(Ok(()), |stray| Err(op_error(stray, "is not allowed in a `match.rewriter`")))
}

fn succeeds(op: &OpView<'_>) -> Verdict {
    let part = if op.op.operands.is_empty() { "region" } else { "body" };
    let message = format_args!(
        "`{}` {part} contains no `match.success` (directly or transitively); the region is dead",
        op.op.name
    );
    op.require(holds_success(op.module, op.id), message)
}

fn success(op: &OpView<'_>, symbols: &Symbols<'_>) -> Verdict {
    let mut around = std::iter::successors(Some(op.id), |&inner| op.module.parent(inner));
    let is_enclosed = around.any(|outer| op.module[outer].name == "match.matcher");
    op.require(is_enclosed, "`match.success` must be enclosed by a `match.matcher`")?;
    op.op.properties.get("rewriter").map_or(Ok(()), |rewriter| {
        let message = format_args!("references an unknown rewriter symbol: {rewriter}");
        op.require(symbols.resolve(op.id, rewriter).is_some(), message)
    })
}

fn loop_variable(op: &OpView<'_>) -> Verdict {
    let &[variable] = arguments(op) else { return Err(op.error("requires exactly one argument")) };
    let range = pdl_types::range_of(op.module.type_of(variable));
    let agrees = op.types_of(&op.op.operands).eq(&range);
    op.require(agrees, "operand must be a range of loop variable type")
}

fn case_regions(op: &OpView<'_>) -> Verdict {
    for (property, noun) in [("caseNames", "name"), ("caseTypes", "type")] {
        if let Some(cases) = op.op.properties.get(property).and_then(Attribute::as_array) {
            let (cases, regions) = (cases.len(), op.op.regions().len());
            let message = format_args!(
                "expected one region per case {noun} ({cases} {noun}s vs {regions} regions)"
            );
            op.require(cases == regions, message)?;
        }
    }
    Ok(())
}

fn case_successors(op: &OpView<'_>) -> Verdict {
    let values = op.op.properties.get("caseValues").and_then(|values| match values.as_array() {
        Some(values) => Some(values.len()),
        None if *values.ty()?.element_type() == Type::integer(32) => Some(values.elements()?.len()),
        None => None,
    });
    let values = values.ok_or_else(|| {
        op.error("requires 'caseValues' to be an array, or dense elements of i32")
    })?;
    let cases = op.op.successors().len().saturating_sub(1);
    let message = format_args!(
        "expected number of cases to match the number of case values, got {cases} but expected {values}"
    );
    op.require(cases == values, message)
}
