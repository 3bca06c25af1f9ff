//! The rules of `equivalence.class`.

use super::{Check, OpView, Verdict};

pub(super) const CHECKS: &[Check] = &[Check { name: "Class", run: |op, _| class(op) }];

fn class(op: &OpView<'_>) -> Verdict {
    op.require(!op.op.operands.is_empty(), "expected 1 or more operands, but found 0")?;
    op.require(!op.named("inputs").is_empty(), "must have at least one operand")?;
    let is_class =
        |&leader| op.module.defining_op(leader).is_some_and(|it| op.module[it].name == op.op.name);
    op.require(
        op.named("leader").iter().all(is_class),
        "leader must be the result of a class operation",
    )
}
