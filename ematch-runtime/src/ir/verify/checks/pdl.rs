//! The rules of `pdl`, some of which `pdl_interp` and `match` share.

use super::{Check, OpView, Verdict};
use crate::hash::{HashSet, IndexSet};
use crate::ir::dialect::view::op_error;
use crate::ir::{Attribute, Module, OpId, pdl_types};
use crate::partition::Partition;

pub(super) const CHECKS: &[Check] = &[
    Check { name: "Pattern", run: |op, _| pattern(op) },
    Check { name: "Rewrite", run: |op, _| rewrite(op) },
    Check { name: "NativeConstraint", run: |op, _| native_constraint(op) },
    Check { name: "NativeRewrite", run: |op, _| native_rewrite(op) },
    Check { name: "AttributeHandle", run: |op, _| attribute_handle(op) },
    Check { name: "OperationHandle", run: |op, _| operation_handle(op) },
    Check { name: "ResultsHandle", run: |op, _| results_handle(op) },
    Check { name: "RangeElements", run: |op, _| range_elements(op) },
    Check { name: "Replacement", run: |op, _| replacement(op) },
    Check { name: "CreateOperation", run: |op, _| create_operation(op) },
];

fn is_result(module: &Module, op: OpId) -> bool {
    matches!(module[op].name.as_str(), "pdl.result" | "pdl.results")
}

/// The ops that define an op's operands.
fn producers(module: &Module, op: OpId) -> impl Iterator<Item = OpId> {
    module[op].operands.iter().filter_map(|&operand| module.defining_op(operand))
}

fn pattern(op: &OpView<'_>) -> Verdict {
    let (module, all) = (op.module, op.module.pre_order(op.id));
    let matched: Vec<OpId> = module.children(op.id).collect();
    let rewrite = matched.last().copied().filter(|&last| module[last].name == "pdl.rewrite");
    let rewrite =
        rewrite.ok_or_else(|| op.error("expected body to terminate with `pdl.rewrite`"))?;
    if let Some(&stray) = all[1..].iter().find(|&&inner| module[inner].name.dialect() != "pdl") {
        let error = op.error("expected only `pdl` operations within the pattern body");
        return Err(error.with_note(module[stray].span, "see non-`pdl` operation defined here"));
    }
    let has_operation = matched.iter().any(|&inner| module[inner].name == "pdl.operation");
    op.require(has_operation, "the pattern must contain at least one `pdl.operation`")?;
    bindings(module, &all, &matched)?;
    match disconnected(module, &matched, rewrite) {
        None => Ok(()),
        Some(stray) => Err(op
            .error("the operations must form a connected component")
            .with_note(module[stray].span, "see a disconnected value / operation here")),
    }
}

/// Checks that each handle that is no constant has a user, other than an unused `pdl.result`.
fn bindings(module: &Module, all: &[OpId], matched: &[OpId]) -> Verdict {
    let mut used = HashSet::default();
    for &op in all.iter().rev() {
        if !is_result(module, op) || used.contains(&op) {
            used.extend(producers(module, op));
        }
    }
    let needs_user = |id: OpId| match module[id].name.as_str() {
        "pdl.operand" | "pdl.operands" | "pdl.operation" => true,
        "pdl.attribute" | "pdl.type" | "pdl.types" => module[id].properties.is_empty(),
        _ => false,
    };
    matched.iter().find(|&&op| needs_user(op) && !used.contains(&op)).map_or(Ok(()), |&op| {
        let message =
            "expected a bindable user when defined in the matcher body of a `pdl.pattern`";
        Err(op_error(&module[op], message))
    })
}

/// A value or op that the rewrite uses, and that nothing joins to the first such one.
fn disconnected(module: &Module, matched: &[OpId], rewrite: OpId) -> Option<OpId> {
    let is_node = |op: OpId| {
        is_result(module, op)
            || matches!(module[op].name.as_str(), "pdl.operation" | "pdl.operand" | "pdl.operands")
    };
    let nodes: IndexSet<OpId> = matched.iter().copied().filter(|&op| is_node(op)).collect();
    let mut components = Partition::default();
    for &node in &nodes {
        let joined = producers(module, node).filter(|it| nodes.contains(it));
        joined.for_each(|producer| components.unite(node, producer));
    }
    let used: HashSet<OpId> =
        module.pre_order(rewrite).into_iter().flat_map(|op| producers(module, op)).collect();
    let mut wanted = nodes.into_iter().filter(|node| used.contains(node));
    let first = components.find(wanted.next()?);
    wanted.find(|&node| components.find(node) != first)
}

fn rewrite(op: &OpView<'_>) -> Verdict {
    let has_body = op.module.body(op.id).is_some();
    if op.op.properties.get("name").is_some() {
        return op
            .require(!has_body, "expected rewrite region to be empty when rewrite is external");
    }
    op.require(
        has_body,
        "expected rewrite region to be non-empty if external name is not specified",
    )?;
    op.require(
        op.named("externalArgs").is_empty(),
        "expected no external arguments when the rewrite is specified inline",
    )
}

fn native_constraint(op: &OpView<'_>) -> Verdict {
    op.require(!op.op.operands.is_empty(), "expected at least one argument")?;
    let returns_op = op.types_of(op.op.results()).any(|ty| *ty == pdl_types::single("operation"));
    op.require(!returns_op, "returning an operation from a constraint is not supported")
}

fn native_rewrite(op: &OpView<'_>) -> Verdict {
    let is_bare = op.op.operands.is_empty() && op.op.results().is_empty();
    op.require(!is_bare, "expected at least one argument or result")
}

fn is_in_rewrite(op: &OpView<'_>) -> bool {
    op.module.parent(op.id).is_some_and(|parent| op.module[parent].name == "pdl.rewrite")
}

fn attribute_handle(op: &OpView<'_>) -> Verdict {
    match op.op.properties.get("value") {
        Some(_) => op
            .require(op.op.operands.is_empty(), "expected only one of [`type`, `value`] to be set"),
        None => op.require(
            !is_in_rewrite(op),
            "expected constant value when specified within a `pdl.rewrite`",
        ),
    }
}

/// Checks that a list of attribute names is as long as the group of their values.
fn named_attributes(op: &OpView<'_>, names: &str, values: &str) -> Verdict {
    let names = op.op.properties.get(names).and_then(Attribute::as_array).map_or(0, <[_]>::len);
    let values = op.named(values).len();
    let message = format_args!(
        "expected the same number of attribute values and attribute names, got {names} names and \
         {values} values"
    );
    op.require(names == values, message)
}

fn operation_handle(op: &OpView<'_>) -> Verdict {
    op.require(
        !is_in_rewrite(op) || op.op.properties.get("opName").is_some(),
        "must have an operation name when nested within a `pdl.rewrite`",
    )?;
    named_attributes(op, "attributeValueNames", "attributeValues")
}

fn results_handle(op: &OpView<'_>) -> Verdict {
    let single = op.types_of(op.op.results()).find(|ty| pdl_types::element_of(ty).is_none());
    single.filter(|_| op.op.properties.get("index").is_none()).map_or(Ok(()), |ty| {
        Err(op.error(format_args!(
            "expected `pdl.range<value>` result type when no index is specified, but got: '{ty}'"
        )))
    })
}

fn range_elements(op: &OpView<'_>) -> Verdict {
    let wanted = op.types_of(op.op.results()).find_map(pdl_types::handle).unwrap_or_default();
    let found = op.types_of(&op.op.operands).filter_map(pdl_types::handle).find(|&it| it != wanted);
    found.map_or(Ok(()), |found| {
        Err(op.error(format_args!(
            "expected operand to have element type '!pdl.{wanted}', but got '!pdl.{found}'"
        )))
    })
}

fn replacement(op: &OpView<'_>) -> Verdict {
    op.require(
        op.named("replOperation").is_empty() || op.named("replValues").is_empty(),
        "expected no replacement values to be provided when the replacement operation is present",
    )
}

fn create_operation(op: &OpView<'_>) -> Verdict {
    named_attributes(op, "inputAttributeNames", "inputAttributes")?;
    if op.op.properties.get("inferredResultTypes").is_none() {
        return Ok(());
    }
    op.require(
        op.named("inputResultTypes").is_empty(),
        "with inferred results cannot also have explicit result types",
    )?;
    let name = op.op.properties.get("name").and_then(Attribute::as_str).unwrap_or_default();
    let message = format_args!(
        "has inferred results, but the created operation '{name}' does not support result type \
         inference (or is not registered)"
    );
    // A `match` rewriter may be lowered later, by a tool that knows more dialects.
    op.require(
        op.op.name.dialect() == "match" || op.module.dialects().can_infer_results(name),
        message,
    )
}
