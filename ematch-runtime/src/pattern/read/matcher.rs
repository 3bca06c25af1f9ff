//! `match.matcher` and `match.rewriter`.

use crate::ir::{BlockId, Diagnostic, Module, OpId, Type};
use crate::pattern::matcher::{Matcher, Rewriter, Scope, Step, check_nesting};
use crate::pattern::{Call, Foreign, Instruction, Kind, Spanned, Symbols, Test};

use super::op::{Values, View, name, optional_kind};
use super::{Result, instruction};

/// Reads a `match.matcher`, and adds the rewriters that it names to `symbols`.
pub fn matcher(module: &Module, op: OpId, symbols: &mut Symbols) -> Result<Matcher> {
    let mut reader = MatcherReader { values: Values::new(module), symbols };
    let header = reader.values.view(op)?;
    let (body, arguments) = reader.values.body(op)?;
    if reader.values.vars.kinds(&arguments) != [Kind::Operation] {
        return Err(header.error("must have one argument, of type '!pdl.operation'"));
    }
    let (body, name) = (reader.scope(body, 0)?, header.optional("sym_name", name)?);
    Ok(Matcher { name, vars: reader.values.vars, root: arguments[0], body, span: header.op.span })
}

/// Reads a `match.rewriter`.
pub fn rewriter(module: &Module, op: OpId) -> Result<Rewriter> {
    let mut values = Values::new(module);
    let header = values.view(op)?;
    let (block, arguments) = values.body(op)?;
    let read = |op: OpId| {
        let instruction = match module[op].name.dialect() {
            "match" | "ematch" | "pdl" => {
                instruction::instruction(&values.view(op)?, &values.vars)?
            }
            _ => foreign(&mut values, op)?,
        };
        Ok(Spanned::new(instruction, module[op].span))
    };
    let body = module.ops(block).map(read).collect::<Result<_>>()?;
    let name = header.required("sym_name", name)?;
    Ok(Rewriter { name, vars: values.vars, arguments, body, span: header.op.span })
}

struct MatcherReader<'a> {
    values: Values<'a>,
    symbols: &'a mut Symbols,
}

impl MatcherReader<'_> {
    fn scope(&mut self, block: BlockId, depth: usize) -> Result<Scope> {
        let module = self.values.module;
        let mut scope = Scope::new();
        for op in module.ops(block) {
            let step = match module[op].name.dialect() {
                "match" if !module[op].regions().is_empty() => self.branching(op, depth + 1)?,
                "match" | "ematch" if module[op].successors().is_empty() => self.step(op)?,
                _ => Step::Do(foreign(&mut self.values, op)?),
            };
            scope.push(Spanned::new(step, module[op].span));
        }
        Ok(scope)
    }

    /// An op without regions.
    fn step(&mut self, op: OpId) -> Result<Step> {
        let view = self.values.view(op)?;
        Ok(match view.signature() {
            ("success", _, []) => Step::Success(view.success(&view.operands, self.symbols)?),
            ("is_not_null", [optional], [unwrapped]) if optional == unwrapped => {
                self.values.alias(view.op.results()[0], view.operands[0]);
                Step::Test(Test::NotNull(view.operands[0]))
            }
            ("switch_op_name" | "switch_type", ..) => {
                Step::Switch(instruction::switch(&view, Vec::new())?)
            }
            _ => match instruction::test(&view)? {
                Some(test) => Step::Test(test),
                None => Step::Do(instruction::instruction(&view, &self.values.vars)?),
            },
        })
    }

    /// An op whose scopes lie `depth` deep.
    fn branching(&mut self, op: OpId, depth: usize) -> Result<Step> {
        let view = self.values.view(op)?;
        check_nesting(depth, view.op.span)?;
        match view.signature() {
            ("try", [], []) => Ok(Step::Try(self.regions(&view, depth)?.remove(0))),
            ("foreach", &[range], []) => {
                let (body, arguments) = self.values.body(op)?;
                if !range.is_range() || self.values.vars.kinds(&arguments) != [range.element()] {
                    return Err(view.error("must have one argument, an element of its range"));
                }
                let (element, range) = (arguments[0], view.operands[0]);
                Ok(Step::ForEach { element, range, body: self.scope(body, depth)? })
            }
            _ => instruction::switch(&view, self.regions(&view, depth)?).map(Step::Switch),
        }
    }

    fn regions(&mut self, view: &View<'_>, depth: usize) -> Result<Vec<Scope>> {
        let mut scopes = Vec::new();
        for &region in view.op.regions() {
            scopes.push(match *self.values.module.blocks(region) {
                [] => Scope::new(),
                [block] => self.scope(block, depth)?,
                _ => return Err(view.error("may have only one block in a region")),
            });
        }
        Ok(scopes)
    }
}

fn foreign(values: &mut Values<'_>, id: OpId) -> Result<Instruction> {
    let (module, op) = (values.module, &values.module[id]);
    let takes_optional = op.operands.iter().any(|&it| optional_kind(module.type_of(it)).is_some());
    if takes_optional || !op.regions().is_empty() || !op.successors().is_empty() {
        let rule = "may have no region, successor or optional operand in a matcher or rewriter";
        return Err(Diagnostic::error(op.span, format!("'{}' op {rule}", op.name)));
    }
    let result_types: Vec<Type> =
        op.results().iter().map(|&it| module.type_of(it).clone()).collect();
    // Only other foreign ops can use what is no handle, so its kind does not matter.
    let kind = |ty| Kind::of(ty).or_else(|| optional_kind(ty)).unwrap_or(Kind::Attribute);
    let results = op.results().iter().zip(&result_types);
    let results = results.map(|(&result, ty)| values.define(result, kind(ty))).collect();
    let call = Call { name: op.name.clone(), arguments: values.list(&op.operands, op)?, results };
    let (properties, attributes) = (op.properties.clone(), op.attributes.clone());
    Ok(Instruction::Foreign(Box::new(Foreign { call, result_types, properties, attributes })))
}
