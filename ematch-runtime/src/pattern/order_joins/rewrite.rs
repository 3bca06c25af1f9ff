//! Reading a rewriter as a list of effects on the e-graph, or as one call of a native.

use super::query::{Effect, OpToCreate, QueryCall, UsedValue};
use super::read::{QueryReader, Symbolic};
use crate::ir::{Dialects, Span};
use crate::pattern::matcher::Rewriter;
use crate::pattern::{Instruction, NewOperation, Var};

impl QueryReader<'_> {
    pub(super) fn rewrite(
        &mut self,
        instruction: &Instruction,
        span: Span,
        dialects: &Dialects,
    ) -> Option<()> {
        match instruction {
            Instruction::Let(var, query) => self.define(*var, query),
            Instruction::Rewrite(call) => self.call(call, false, false, span)?,
            Instruction::CreateOperation(var, new) => {
                let creation = self.creation(new, dialects)?;
                self.symbols.insert(*var, Symbolic::NewOp(self.effects.len()));
                self.effects.push(Effect::Create(creation));
            }
            Instruction::CreateRange(var, parts) => {
                let range = Symbolic::Range(self.flatten(parts)?);
                self.symbols.insert(*var, range);
            }
            Instruction::Dedup { result, op } => {
                let op = self.get(*op)?;
                self.symbols.insert(*result, op);
            }
            Instruction::Union(left, right) => {
                let (left, right) = (self.flatten(&[*left])?, self.flatten(&[*right])?);
                (left.len() == right.len()).then_some(())?;
                for (left, right) in left.iter().zip(&right) {
                    let values = [self.value(left)?, self.value(right)?];
                    let types = [self.type_of(left)?, self.type_of(right)?];
                    self.effects.push(Effect::Union(values, types));
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The call that a rewriter ends in, if that gives nothing and all else fetches its arguments.
    pub(super) fn only_call(&mut self, rewriter: &Rewriter) -> Option<QueryCall> {
        let (last, before) = rewriter.body.split_last()?;
        let Instruction::Rewrite(call) = &last.node else { return None };
        call.results.is_empty().then_some(())?;
        for step in before {
            let Instruction::Let(var, query) = &step.node else { return None };
            self.define(*var, query);
        }
        let arguments = call.arguments.iter().map(|&it| self.get(it).and_then(|it| self.input(it)));
        Some(QueryCall {
            name: call.name.clone(),
            is_constraint: false,
            negated: false,
            arguments: arguments.collect::<Option<_>>()?,
            results: Vec::new(),
            span: last.span,
        })
    }

    /// The elements of ranges, and the results of ops.
    fn flatten(&mut self, vars: &[Var]) -> Option<Vec<Symbolic>> {
        let mut symbols = Vec::new();
        for &var in vars {
            match self.get(var)? {
                Symbolic::Range(elements) => symbols.extend(elements),
                op @ (Symbolic::Op(_) | Symbolic::NewOp(_)) => symbols.extend(self.results(&op)?),
                symbol => symbols.push(symbol),
            }
        }
        // Ranges of ranges could double in length at each step.
        (symbols.len() <= 64).then_some(symbols)
    }

    fn value(&self, symbol: &Symbolic) -> Option<UsedValue> {
        match symbol {
            Symbolic::NewValue(effect) => Some(UsedValue::New(*effect)),
            _ => self.class(symbol).filter(|&it| self.query.binds(it)).map(UsedValue::Matched),
        }
    }

    fn creation(&mut self, new: &NewOperation, dialects: &Dialects) -> Option<OpToCreate> {
        let scalar = |symbol: &Symbolic| match symbol {
            Symbolic::Scalar(_, scalar) => Some(scalar.clone()),
            _ => None,
        };
        let operands = self.flatten(&new.operands)?;
        let result = match &new.types {
            Some(types) => match self.flatten(types)?.as_slice() {
                [ty] => Some(scalar(ty)?),
                _ => return None,
            },
            None if dialects.op(&new.name)?.result_count() == (1, Some(1)) => None,
            None => return None,
        };
        let mut attributes = Vec::new();
        for (name, var) in &new.attributes {
            attributes.push((name.clone(), scalar(&self.get(*var)?)?));
        }
        let operand_types = operands.iter().map(|it| self.type_of(it)).collect::<Option<_>>()?;
        let operands = operands.iter().map(|it| self.value(it)).collect::<Option<_>>()?;
        Some(OpToCreate { name: new.name.clone(), operands, attributes, operand_types, result })
    }
}
