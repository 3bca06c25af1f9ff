//! The ops that `match` and `pdl_interp` have in common, under either name, and those of `ematch`.

use crate::ir::Attribute;
use crate::pattern::Kind::{self, Operation, Operations, Type, Types, Value, Values};
use crate::pattern::{
    Call, Case, Count, Instruction, NewOperation, Query, Question, Switch, Test, Vars, natives,
};

use super::Result;
use super::op::{View, any, array, concatenates, is_values, name, number, op_name, ty, types};

pub(super) fn instruction(view: &View<'_>, vars: &Vars) -> Result<Instruction> {
    let (operands, results) = (&view.operands, &view.results);
    Ok(match view.signature() {
        (name, ..) if view.op.name.dialect() == "ematch" && natives::REWRITES.contains(&name) => {
            let (arguments, results) = (operands.clone(), results.clone());
            let call = Call { name: name.into(), arguments, results };
            natives::instruction(&call, vars, view.op.span)?
        }
        ("apply_native_rewrite" | "apply_rewrite", ..) => match view.call()? {
            call if call.name == natives::REPLACE_USES => {
                natives::instruction(&call, vars, view.op.span)?
            }
            call => Instruction::Rewrite(call),
        },
        ("create_operation", _, [Operation]) => {
            Instruction::CreateOperation(results[0], Box::new(new_operation(view)?))
        }
        ("create_range", parts, &[range]) if concatenates(parts, range) => {
            Instruction::CreateRange(results[0], operands.clone())
        }
        ("replace", [Operation, values @ ..], []) if values.iter().all(|&it| is_values(it)) => {
            Instruction::Replace(operands[0], operands[1..].to_vec())
        }
        ("erase", [Operation], []) => Instruction::Erase(operands[0]),
        (_, _, [_]) => Instruction::Let(results[0], query(view)?),
        _ => return Err(view.unexpected()),
    })
}

fn new_operation(view: &View<'_>) -> Result<NewOperation> {
    let (operands, attributes, types) = view.operation_parts("inputAttributeNames")?;
    let infers = view.has("inferredResultTypes");
    if infers && !types.is_empty() {
        return Err(view.error("with inferred results cannot also have explicit result types"));
    }
    let types = (!infers).then_some(types);
    Ok(NewOperation { name: view.required("name", op_name)?, operands, attributes, types })
}

fn query(view: &View<'_>) -> Result<Query> {
    let of = || view.operands[0];
    let (index, group) = (|| view.required("index", number), || view.optional("index", number));
    Ok(match view.signature() {
        ("constant_attribute" | "create_attribute", [], [Kind::Attribute]) => {
            Query::ConstantAttribute(view.required("value", any)?)
        }
        ("constant_type" | "create_type", [], [Type]) => {
            Query::ConstantType(view.required("value", ty)?)
        }
        ("constant_types" | "create_types", [], [Types]) => {
            Query::ConstantTypes(view.required("value", types)?)
        }
        ("get_operand", [Operation], [Value]) => Query::Operand(of(), index()?),
        ("get_operands", [Operation], [Value | Values]) => Query::Operands(of(), group()?),
        ("get_result" | "result", [Operation], [Value]) => Query::Result(of(), index()?),
        ("get_results" | "results", [Operation], [Value | Values]) => {
            Query::Results(of(), group()?)
        }
        ("get_attribute", [Operation], [Kind::Attribute]) => {
            Query::Attribute(of(), view.required("name", name)?)
        }
        ("get_defining_op", [Value | Values], [Operation]) => Query::DefiningOp(of()),
        ("get_value_type", [Value], [Type]) | ("get_value_type", [Values], [Types]) => {
            Query::ValueType(of())
        }
        ("get_attribute_type", [Kind::Attribute], [Type]) => Query::AttributeType(of()),
        ("get_users", [Value | Values], [Operations]) => Query::Users(of()),
        ("extract", &[range], &[element]) if range.is_range() && range.element() == element => {
            Query::Extract(of(), index()?)
        }
        _ => return Err(view.unexpected()),
    })
}

/// The test that an op is, if it is one.
pub(super) fn test(view: &View<'_>) -> Result<Option<Test>> {
    let (of, other) = (|| view.operands[0], || view.operands[1]);
    Ok(Some(match view.signature() {
        ("is_not_null", [_], []) => Test::NotNull(of()),
        ("has_name" | "check_operation_name", [Operation], []) => {
            Test::Name(of(), view.required("name", name)?)
        }
        ("has_type", [Type], []) => Test::Type(of(), view.required("constantType", ty)?),
        ("check_type", [Type], []) => Test::Type(of(), view.required("type", ty)?),
        ("has_types", [Types], []) => Test::Types(of(), view.required("constantTypes", types)?),
        ("check_types", [Types], []) => Test::Types(of(), view.required("types", types)?),
        ("has_attr_value", [Kind::Attribute], []) => {
            Test::Attribute(of(), view.required("value", any)?)
        }
        ("check_attribute", [Kind::Attribute], []) => {
            Test::Attribute(of(), view.required("constantValue", any)?)
        }
        ("check_operand_count", [Operation], []) => Test::OperandCount(of(), count(view)?),
        ("check_result_count", [Operation], []) => Test::ResultCount(of(), count(view)?),
        ("equal" | "are_equal", [lhs, rhs], []) if lhs == rhs => Test::Equal(of(), other()),
        ("equivalent" | "are_equivalent", [Value, Value], []) => Test::Equivalent(of(), other()),
        ("is_arg", [Value], []) => Test::IsArgument(of(), view.required("index", number)?),
        ("apply_native_constraint" | "apply_constraint", ..) => {
            Test::Constraint { call: view.call()?, negated: view.is_negated()? }
        }
        _ => return Ok(None),
    }))
}

fn count(view: &View<'_>) -> Result<Count> {
    let at_least = if view.op.name.dialect() == "match" { "atLeast" } else { "compareAtLeast" };
    let count = view.required("count", number)?;
    Ok(if view.has(at_least) { Count::AtLeast(count) } else { Count::Exactly(count) })
}

/// The switch that an op is, with one target for each of its cases.
pub(super) fn switch<T>(view: &View<'_>, targets: Vec<T>) -> Result<Switch<T>> {
    let in_match = view.op.name.dialect() == "match";
    let (question, property) = match view.signature() {
        ("switch_op_name", [Operation], []) => (Question::Name, "caseNames"),
        ("switch_type", [Type], []) if in_match => (Question::Type, "caseTypes"),
        ("switch_type", [Type], []) => (Question::Type, "caseValues"),
        ("switch_operation_name", [Operation], []) => (Question::Name, "caseValues"),
        ("switch_types", [Types], []) => (Question::Types, "caseValues"),
        ("switch_attribute", [Kind::Attribute], []) => (Question::Attribute, "caseValues"),
        ("switch_operand_count", [Operation], []) => (Question::OperandCount, "caseValues"),
        ("switch_result_count", [Operation], []) => (Question::ResultCount, "caseValues"),
        _ => return Err(view.unexpected()),
    };
    let case = |value: &Attribute| match question {
        Question::Name => name(value).map(Case::Name),
        Question::Type => ty(value).map(Case::Type),
        Question::Types => types(value).map(Case::Types),
        Question::Attribute => any(value).map(Case::Attribute),
        Question::OperandCount => number(value).map(Case::OperandCount),
        Question::ResultCount => number(value).map(Case::ResultCount),
    };
    let cases = view.required(property, |values| match values.elements() {
        // One number may stand for any number of elements, so read just enough to see a surplus.
        Some(counts) => counts.take(targets.len() + 1).map(|count| case(&count)).collect(),
        None => array(values, case),
    })?;
    if cases.len() != targets.len() {
        return Err(view.error("must have as many cases as case values"));
    }
    Ok(Switch {
        subject: view.operands[0],
        question,
        cases: cases.into_iter().zip(targets).collect(),
    })
}
