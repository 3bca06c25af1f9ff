//! `pdl.pattern`.

use crate::ir::{Diagnostic, Module, OpId};
use crate::pattern::pdl::{self, Pattern, Replacement, Statement};
use crate::pattern::{Call, Kind, Spanned, natives};

use super::Result;
use super::op::{Values, View, any, concatenates, is_values, name, number, op_name, ty, types};

/// Reads a `pdl.pattern`.
pub fn pattern(module: &Module, op: OpId) -> Result<Pattern> {
    let mut values = Values::new(module);
    let header = values.view(op)?;
    let mut pattern = Pattern::new(header.optional("sym_name", name)?, header.op.span);
    pattern.benefit = header.benefit()?;
    let last = module.last_op(values.body(op)?.0).filter(|&op| module[op].name == "pdl.rewrite");
    let rewrite =
        last.ok_or_else(|| header.error("expected body to terminate with `pdl.rewrite`"))?;
    let matching = module.children(op).take_while(|&op| op != rewrite);
    pattern.matching = statements(&mut values, matching, PatternSection::Match)?;

    let view = values.view(rewrite)?;
    let [root, _] = view.segments([|kind| kind == Kind::Operation, |_| true])?;
    pattern.root = root.first().copied();
    pattern.rewrite = match view.optional("name", name)? {
        Some(name) => {
            let call = Call { name, arguments: view.operands.clone(), results: Vec::new() };
            vec![view.spanned(Statement::Rewrite(call))]
        }
        None => statements(&mut values, module.children(rewrite), PatternSection::Rewrite)?,
    };
    Ok(Pattern { vars: values.vars, ..pattern })
}

#[derive(Clone, Copy, PartialEq)]
enum PatternSection {
    Match,
    Rewrite,
}

fn statements(
    values: &mut Values<'_>,
    ops: impl Iterator<Item = OpId>,
    part: PatternSection,
) -> Result<Vec<Spanned<Statement>>> {
    let read = |id| {
        let op = &values.module[id];
        if op.name.dialect() != "pdl" {
            let message = format!("'{}' op is not allowed in a `pdl.pattern`", op.name);
            return Err(Diagnostic::error(op.span, message));
        }
        let view = values.view(id)?;
        Ok(view.spanned(statement(&view, part)?))
    };
    ops.map(read).collect()
}

/// What either part may hold, or else what only this part may.
fn statement(view: &View<'_>, part: PatternSection) -> Result<Statement> {
    use Kind::{Attribute, Operation, Type, Types, Value, Values};
    let (var, of) = (|| view.results[0], || view.operands[0]);
    Ok(match view.signature() {
        ("type", [], [Type]) => Statement::Type(var(), view.optional("constantType", ty)?),
        ("types", [], [Types]) => Statement::Types(var(), view.optional("constantTypes", types)?),
        ("attribute", [], [Attribute]) if view.has("value") => {
            Statement::ConstantAttribute(var(), view.required("value", any)?)
        }
        ("operation", _, [Operation]) => {
            let (operands, attributes, types) = view.operation_parts("attributeValueNames")?;
            let name = view.optional("opName", op_name)?;
            Statement::Operation(var(), pdl::Operation { name, operands, attributes, types })
        }
        ("result", [Operation], [Value]) => {
            Statement::Result(var(), of(), view.required("index", number)?)
        }
        ("results", [Operation], [Value | Values]) => {
            Statement::Results(var(), of(), view.optional("index", number)?)
        }
        _ if part == PatternSection::Match => match_statement(view)?,
        _ => rewrite_statement(view)?,
    })
}

fn match_statement(view: &View<'_>) -> Result<Statement> {
    use Kind::{Attribute, Type, Types, Value, Values};
    let ty = view.operands.first().copied();
    Ok(match view.signature() {
        ("operand", [] | [Type], [Value]) | ("operands", [] | [Types], [Values]) => {
            Statement::Operand(view.results[0], ty)
        }
        ("attribute", [] | [Type], [Attribute]) if !view.has("value") => {
            Statement::Attribute(view.results[0], ty)
        }
        ("apply_native_constraint", ..) => {
            Statement::Constraint { call: view.call()?, negated: view.is_negated()? }
        }
        _ => return Err(view.unexpected()),
    })
}

fn rewrite_statement(view: &View<'_>) -> Result<Statement> {
    let is_op = |kind| kind == Kind::Operation;
    let has_values = |kind| is_op(kind) || is_values(kind);
    Ok(match view.signature() {
        ("range", parts, &[range]) if concatenates(parts, range) => {
            Statement::Range(view.results[0], view.operands.clone())
        }
        ("apply_native_rewrite", &[lhs, rhs], [])
            if has_values(lhs) && has_values(rhs) && view.call()?.name == natives::REPLACE_USES =>
        {
            Statement::Union(view.operands[0], view.operands[1])
        }
        ("apply_native_rewrite", ..) => Statement::Rewrite(view.call()?),
        ("replace", _, []) => match view.segments([is_op, is_op, is_values])? {
            [&[op], &[new], []] => Statement::Replace(op, Replacement::Operation(new)),
            [&[op], [], values] => Statement::Replace(op, Replacement::Values(values.to_vec())),
            _ => return Err(view.unexpected()),
        },
        ("erase", [Kind::Operation], []) => Statement::Erase(view.operands[0]),
        _ => return Err(view.unexpected()),
    })
}
