//! The rewrite part of a pattern as a rewriter, whose arguments are the matched values it uses.

use crate::ir::{Diagnostic, Dialects, Name, Span};
use crate::pattern::matcher::Rewriter;
use crate::pattern::pdl::{Operation, Pattern, Replacement, Statement};
use crate::pattern::{Call, Instruction, Kind, NewOperation, Query, Spanned, Var, Vars};

use super::{Definitions, ListSlot, constant, result_place, values_for};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The rewriter of a pattern, and the variables of the pattern that it takes.
pub(super) fn rewriter(
    pattern: &Pattern,
    definitions: &Definitions<'_>,
    name: Name,
    dialects: &Dialects,
) -> Result<(Rewriter, Vec<Var>)> {
    let (arguments, body, span) = (Vec::new(), Vec::new(), pattern.span);
    let mut builder = RewriteConverter {
        pattern,
        definitions,
        dialects,
        roles: roles(pattern),
        known: vec![None; pattern.vars.len()],
        inputs: Vec::new(),
        rewriter: Rewriter { name, vars: Vars::default(), arguments, body, span },
        span,
    };
    for statement in &pattern.rewrite {
        builder.span = statement.span;
        builder.statement(&statement.node)?;
    }
    Ok((builder.rewriter, builder.inputs))
}

/// What the rest of the pattern says about an op.
#[derive(Clone, Default)]
struct VariableRole {
    /// The ops that it replaces.
    replaces: Vec<Var>,
    /// Whether its `pdl.operation` lists no result type.
    lists_no_types: bool,
}

fn roles(pattern: &Pattern) -> Vec<VariableRole> {
    let mut roles = vec![VariableRole::default(); pattern.vars.len()];
    for statement in pattern.matching.iter().chain(&pattern.rewrite) {
        match &statement.node {
            Statement::Operation(var, op) => {
                roles[var.index()].lists_no_types = op.types.is_empty()
            }
            Statement::Replace(old, Replacement::Operation(new)) | Statement::Union(old, new) => {
                roles[new.index()].replaces.push(*old);
            }
            _ => {}
        }
    }
    roles
}

struct RewriteConverter<'a> {
    pattern: &'a Pattern,
    definitions: &'a Definitions<'a>,
    dialects: &'a Dialects,
    roles: Vec<VariableRole>,
    /// For each variable of the pattern, the rewriter's variable that holds it.
    known: Vec<Option<Var>>,
    inputs: Vec<Var>,
    rewriter: Rewriter,
    /// Of the statement at hand.
    span: Span,
}

impl RewriteConverter<'_> {
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span, message)
    }

    fn push(&mut self, instruction: Instruction) {
        self.rewriter.body.push(Spanned::new(instruction, self.span));
    }

    fn query(&mut self, query: Query, kind: Kind) -> Var {
        let var = self.rewriter.vars.add(kind);
        self.push(Instruction::Let(var, query));
        var
    }

    /// A new variable of the rewriter that holds one of the pattern.
    fn define(&mut self, var: Var) -> Var {
        *self.known[var.index()].insert(self.rewriter.vars.add(self.pattern.vars[var]))
    }

    fn define_as(&mut self, var: Var, query: Query) -> Var {
        let result = self.define(var);
        self.push(Instruction::Let(result, query));
        result
    }

    fn is_known(&self, var: Var) -> bool {
        self.known[var.index()].is_some() || self.definitions.get(var).is_some()
    }

    /// What holds a variable. A matched one becomes an argument, or is rebuilt if it is constant.
    fn look_up(&mut self, var: Var) -> Result<Var> {
        if let Some(known) = self.known[var.index()] {
            return Ok(known);
        }
        let Some(matched) = self.definitions.get(var) else {
            let kind = self.pattern.vars[var];
            return Err(self.error(format!("this uses a '{kind}' whose value is not known yet")));
        };
        if let Some(query) = constant(&matched.node) {
            return Ok(self.define_as(var, query));
        }
        let argument = self.define(var);
        self.rewriter.arguments.push(argument);
        self.inputs.push(var);
        Ok(argument)
    }

    fn look_up_all(&mut self, vars: &[Var]) -> Result<Vec<Var>> {
        vars.iter().map(|&var| self.look_up(var)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        if let Some(query) = constant(statement) {
            self.define_as(statement.results()[0], query);
            return Ok(());
        }
        if let Some((op, place)) = result_place(statement) {
            let op = self.look_up(op)?;
            self.define_as(statement.results()[0], place.result_of(op));
            return Ok(());
        }
        let instruction = match statement {
            Statement::Type(..) | Statement::Types(..) => return Ok(()),
            Statement::Operation(var, op) => return self.operation(*var, op),
            Statement::Range(var, elements) => {
                let elements = self.look_up_all(elements)?;
                Instruction::CreateRange(self.define(*var), elements)
            }
            Statement::Rewrite(call) => Instruction::Rewrite(Call {
                name: call.name.clone(),
                arguments: self.look_up_all(&call.arguments)?,
                results: call.results.iter().map(|&var| self.define(var)).collect(),
            }),
            Statement::Replace(op, replacement) => self.replace(*op, replacement)?,
            Statement::Erase(op) => Instruction::Erase(self.look_up(*op)?),
            Statement::Union(lhs, rhs) => self.replace_uses(*lhs, *rhs)?,
            _ => return Err(self.error("this belongs in the match part of a pattern")),
        };
        self.push(instruction);
        Ok(())
    }

    fn operation(&mut self, var: Var, op: &Operation) -> Result<()> {
        let name = op.name.clone().ok_or_else(|| self.error("an op to create must have a name"))?;
        let operands = self.look_up_all(&op.operands)?;
        let attributes = op.attributes.iter();
        let attributes = attributes.map(|(name, value)| Ok((name.clone(), self.look_up(*value)?)));
        let attributes = attributes.collect::<Result<_>>()?;
        let types = self.result_types(var, &name, &op.types)?;
        let created = self.define(var);
        let new = NewOperation { name, operands, attributes, types };
        self.push(Instruction::CreateOperation(created, Box::new(new)));
        for (ty, place) in ListSlot::of_each(&op.types, &self.pattern.vars) {
            if !self.is_known(ty) {
                let result =
                    self.query(place.result_of(created), values_for(self.pattern.vars[ty]));
                self.define_as(ty, Query::ValueType(result));
            }
        }
        Ok(())
    }

    /// The result types of an op to create, or `None` if it infers them.
    fn result_types(&mut self, op: Var, name: &Name, listed: &[Var]) -> Result<Option<Vec<Var>>> {
        if !listed.is_empty() && listed.iter().all(|&ty| self.is_known(ty)) {
            return self.look_up_all(listed).map(Some);
        }
        if self.dialects.has_fixed_results(name) {
            return Ok(None);
        }
        if let Some(&replaced) =
            self.roles[op.index()].replaces.iter().find(|&&it| self.is_known(it))
        {
            let replaced = self.look_up(replaced)?;
            let values = self.as_range(replaced);
            return Ok(Some(vec![self.query(Query::ValueType(values), Kind::Types)]));
        }
        if self.dialects.can_infer_results(name) {
            return Ok(None);
        }
        if listed.is_empty() {
            return Ok(Some(Vec::new()));
        }
        Err(self.error(format!(
            "cannot tell the result types of '{name}': they are not all known, the op does not \
             infer them, and it replaces no op"
        )))
    }

    fn replace(&mut self, op: Var, replacement: &Replacement) -> Result<Instruction> {
        let values = match replacement {
            Replacement::Operation(_) if self.roles[op.index()].lists_no_types => Vec::new(),
            Replacement::Operation(new) => {
                let new = self.look_up(*new)?;
                vec![self.as_range(new)]
            }
            Replacement::Values(values) => self.look_up_all(values)?,
        };
        let op = self.look_up(op)?;
        Ok(if values.is_empty() {
            Instruction::Erase(op)
        } else {
            Instruction::Replace(op, values)
        })
    }

    /// Brings the two sides into one of the forms that `ematch.union` has.
    fn replace_uses(&mut self, lhs: Var, rhs: Var) -> Result<Instruction> {
        let (rhs, lhs) = (self.look_up(rhs)?, self.look_up(lhs)?);
        Ok(match (self.rewriter.vars[lhs], self.rewriter.vars[rhs]) {
            (Kind::Value, Kind::Value) => Instruction::ReplaceUses(lhs, rhs),
            (Kind::Operation, _) => Instruction::ReplaceUses(lhs, self.as_range(rhs)),
            _ => Instruction::ReplaceUses(self.as_range(lhs), self.as_range(rhs)),
        })
    }

    /// The results of an op, a value, or a range of values, as a range.
    fn as_range(&mut self, var: Var) -> Var {
        match self.rewriter.vars[var] {
            Kind::Operation => self.query(Query::Results(var, None), Kind::Values),
            Kind::Value => {
                let range = self.rewriter.vars.add(Kind::Values);
                self.push(Instruction::CreateRange(range, vec![var]));
                range
            }
            _ => var,
        }
    }
}
