//! The rules of branches, and of loops and choices with regions: the types on each edge agree.

use std::fmt::Display;

use super::{Check, OpView, Verdict};
use crate::hash::HashSet;
use crate::ir::dialect::SlotKind;
use crate::ir::{Arity, Attribute, BlockId, Diagnostic, Dimension, Op, Type, TypeKind, ValueId};

pub(super) const CHECKS: &[Check] = &[
    Check { name: "Branch", run: |op, _| branch(op) },
    Check { name: "SwitchCases", run: |op, _| switch_cases(op) },
    Check { name: "Yields", run: |op, _| yields(op) },
    Check { name: "ForArguments", run: |op, _| for_arguments(op) },
    Check { name: "IndexCases", run: |op, _| index_cases(op) },
    Check { name: "While", run: |op, _| while_loop(op) },
    Check { name: "Parallel", run: |op, _| parallel(op) },
    Check { name: "Reductions", run: |op, _| reductions(op) },
    Check { name: "Forall", run: |op, _| forall(op) },
];

/// Requires values to have these types. `what` names the values.
pub(super) fn require_types<'t>(
    op: &OpView<'_>,
    what: impl Display,
    values: &[ValueId],
    wanted: impl Iterator<Item = &'t Type> + Clone,
) -> Verdict {
    let found = values.iter().map(|&value| op.module.type_of(value));
    if found.clone().eq(wanted.clone()) {
        return Ok(());
    }
    let found: Vec<_> = found.map(Type::to_string).collect();
    let wanted: Vec<_> = wanted.map(Type::to_string).collect();
    let (found, wanted) = (found.join(", "), wanted.join(", "));
    Err(op.error(format_args!("type mismatch: {what} should be ({wanted}), but are ({found})")))
}

/// The arguments of the first block of a region, by its number.
fn arguments<'a>(op: &OpView<'a>, region: usize) -> &'a [ValueId] {
    entry(op, region).map_or(&[], |block| op.module.arguments(block))
}

fn entry(op: &OpView<'_>, region: usize) -> Option<BlockId> {
    op.module.blocks(*op.op.regions().get(region)?).first().copied()
}

/// The op that ends the first block of a region, which must have this name.
fn terminator<'a>(op: &OpView<'a>, region: usize, name: &str) -> Result<&'a Op, Diagnostic> {
    let last = entry(op, region).and_then(|block| op.module.last_op(block));
    (last.map(|last| &op.module[last]).filter(|last| last.name.as_written() == name))
        .ok_or_else(|| op.error(format_args!("expects region #{region} to end with '{name}'")))
}

/// The variadic groups of operands go to the groups of successors, in order.
fn branch(op: &OpView<'_>) -> Verdict {
    let description = op.description;
    let is_variadic = |slot| description.group(slot).arity == Arity::Variadic;
    let groups = description.slots(SlotKind::Operand).filter(|&slot| is_variadic(slot));
    let mut edges = Vec::new();
    for (operands, blocks) in groups.zip(description.slots(SlotKind::Successor)) {
        let sizes = description.slot("case_operand_segments").filter(|_| is_variadic(blocks));
        let lists = match sizes.filter(|sizes| sizes.kind == SlotKind::Property) {
            Some(sizes) => {
                op.require_segments(operands, sizes, op.successors(blocks).len())?;
                op.segments(operands, sizes).collect()
            }
            None => vec![op.values(operands)],
        };
        edges.extend(lists.into_iter().zip(op.successors(blocks)));
    }
    edges.into_iter().enumerate().try_for_each(|(number, (operands, &block))| {
        let what = format_args!("the operands of successor #{number}");
        require_types(op, what, operands, op.types_of(op.module.arguments(block)))
    })
}

fn switch_cases(op: &OpView<'_>) -> Verdict {
    let count = op.op.successors().len().saturating_sub(1) as u64;
    let flag = op.types_of(&op.op.operands).next();
    let fits = |values: &Attribute| {
        values.elements().is_some()
            && values.ty().is_some_and(|ty| {
                ty.shape() == Some(&[Dimension::Fixed(count)]) && Some(ty.element_type()) == flag
            })
    };
    op.require(
        op.op.properties.get("case_values").map_or(count == 0, fits),
        format_args!("expects {count} case values of the flag's type, one for each destination"),
    )
}

/// Every way out of the op's regions gives its results.
fn yields(op: &OpView<'_>) -> Verdict {
    let (module, results) = (op.module, op.op.results());
    for (number, &region) in op.op.regions().iter().enumerate() {
        op.require(
            results.is_empty() || !module.blocks(region).is_empty(),
            "must have an else block if defining values",
        )?;
        let last = module.blocks(region).iter().filter_map(|&block| module.last_op(block));
        let is_exit = |last: &&Op| last.name.dialect() == op.op.name.dialect();
        for exit in last.map(|last| &module[last]).filter(is_exit) {
            let what = format_args!("the values that region #{number} yields");
            require_types(op, what, &exit.operands, op.types_of(results))?;
        }
    }
    Ok(())
}

fn for_arguments(op: &OpView<'_>) -> Verdict {
    let wanted = op.types_of(&op.op.operands).take(1).chain(op.types_of(op.op.results()));
    require_types(op, "the arguments of the body", arguments(op, 0), wanted)
}

fn index_cases(op: &OpView<'_>) -> Verdict {
    let (cases, regions) = (op.integers_named("cases"), op.op.regions().len().saturating_sub(1));
    let message = format_args!("has {regions} case regions but {} case values", cases.len());
    op.require(cases.len() == regions, message)?;
    let mut seen = HashSet::default();
    let repeated = cases.iter().find(|&case| !seen.insert(case));
    repeated.map_or(Ok(()), |case| Err(op.error(format_args!("has duplicate case value: {case}"))))
}

fn while_loop(op: &OpView<'_>) -> Verdict {
    let (inputs, results) = (op.types_of(&op.op.operands), op.types_of(op.op.results()));
    let (condition, again) = (terminator(op, 0, "scf.condition")?, terminator(op, 1, "scf.yield")?);
    let forwarded = condition.operands.get(1..).unwrap_or_default();
    require_types(op, "the arguments of region #0", arguments(op, 0), inputs.clone())?;
    require_types(op, "the values after the condition", forwarded, results.clone())?;
    require_types(op, "the arguments of region #1", arguments(op, 1), results)?;
    require_types(op, "the values that region #1 yields", &again.operands, inputs)
}

/// Requires one size of all lists of bounds, and as many `index` arguments before `others`.
fn induction_variables<'a>(op: &OpView<'a>, sizes: [usize; 3], others: &'a [ValueId]) -> Verdict {
    op.require(
        sizes == [sizes[0]; 3],
        "expects as many lower bounds as upper bounds, and as many steps",
    )?;
    let index = Type::new(TypeKind::Index);
    let wanted =
        std::iter::repeat_n(&index, sizes[0]).chain(op.types_of(others).map(|ty| ty as &Type));
    require_types(op, "the arguments of the body", arguments(op, 0), wanted)
}

fn parallel(op: &OpView<'_>) -> Verdict {
    let sizes = ["lowerBound", "upperBound", "step"].map(|name| op.named(name).len());
    op.require(sizes[0] > 0, "needs at least one lower bound, upper bound and step")?;
    induction_variables(op, sizes, &[])?;
    let reduced = &terminator(op, 0, "scf.reduce")?.operands;
    require_types(op, "the reduced values", reduced, op.types_of(op.op.results()))
}

fn reductions(op: &OpView<'_>) -> Verdict {
    op.require(op.op.operands.len() == op.op.regions().len(), "expects a region for each operand")?;
    op.types_of(&op.op.operands).enumerate().try_for_each(|(number, ty)| {
        let result = &terminator(op, number, "scf.reduce.return")?.operands;
        require_types(
            op,
            "the arguments of a reduction",
            arguments(op, number),
            [ty; 2].into_iter(),
        )?;
        require_types(op, "the results of a reduction", result, [ty].into_iter())
    })
}

fn forall(op: &OpView<'_>) -> Verdict {
    let bounds = ["staticLowerBound", "staticUpperBound", "staticStep"];
    induction_variables(op, bounds.map(|name| op.integers_named(name).len()), op.op.results())
}
