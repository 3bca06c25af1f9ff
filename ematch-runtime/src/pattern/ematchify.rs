//! `ematchify`: makes matchers and rewriters work on e-classes instead of single values.
//!
//! A matcher tries every member of a class where it asked for the op that defines a value, and
//! compares classes where it compared values. A rewriter adds equalities and removes nothing.

use crate::ir::{Diagnostic, Span};

use super::matcher::{self, Matcher, Rewriter, Scope, Step};
use super::{Instruction, Kind, Query, Spanned, Success, Test, Var, Vars};

/// Makes a matcher match over e-classes. Fails if the new loops nest too deeply.
pub fn ematchify_matcher(matcher: &mut Matcher) -> Result<(), Diagnostic> {
    let origins = vec![Origin::Other; matcher.vars.len()];
    let mut ematchifier = Ematchifier { vars: &mut matcher.vars, origins };
    matcher.body = ematchifier.scope(std::mem::take(&mut matcher.body), 0)?;
    Ok(())
}

/// Where a variable of the original matcher comes from.
#[derive(Clone, Copy)]
enum Origin {
    /// One operand of an op.
    Operand,
    /// Results of an op, and their classes once they are known not to be null.
    Result(Option<Var>),
    Other,
}

struct Ematchifier<'a> {
    vars: &'a mut Vars,
    origins: Vec<Origin>,
}

impl Ematchifier<'_> {
    fn scope(&mut self, steps: Scope, depth: usize) -> Result<Scope, Diagnostic> {
        let mut line = Scope::with_capacity(steps.len() * 3 / 2);
        let mut shadowed = Vec::new();
        let mut loops = 0;
        for Spanned { node: mut step, span } in steps {
            match &mut step {
                Step::Test(Test::NotNull(var)) => {
                    let var = *var;
                    line.push(Spanned::new(step, span));
                    if let origin @ Origin::Result(_) = self.origins[var.index()] {
                        let class = self.query(class_of(var, self.vars), &mut line, span);
                        self.origins[var.index()] = Origin::Result(Some(class));
                        shadowed.push((var, origin));
                    }
                    continue;
                }
                Step::Success(success) => self.pass_members(success, &mut line, span),
                step => step.map_operands(|var| match self.origins[var.index()] {
                    Origin::Result(Some(class)) => class,
                    _ => var,
                }),
            }
            loops += usize::from(self.step(&mut step, &mut line, span));
            for scope in step.scopes_mut() {
                matcher::check_nesting(depth + loops + 1, span)?;
                *scope = self.scope(std::mem::take(scope), depth + loops + 1)?;
            }
            line.push(Spanned::new(step, span));
        }
        for (var, origin) in shadowed.into_iter().rev() {
            self.origins[var.index()] = origin;
        }
        matcher::nest(line, depth)
    }

    /// Adapts a step, and says whether that opened a loop for the rest of the scope.
    fn step(&mut self, step: &mut Step, line: &mut Scope, span: Span) -> bool {
        match step {
            Step::Do(Instruction::Let(var, query)) => match query {
                Query::Operand(..) | Query::Operands(..) if self.vars[*var] == Kind::Value => {
                    self.origins[var.index()] = Origin::Operand;
                }
                Query::Result(..) | Query::Results(..) => {
                    self.origins[var.index()] = Origin::Result(None);
                }
                Query::DefiningOp(value) if self.vars[*value] == Kind::Value => {
                    let range = self.query((Query::ClassValues(*value), Kind::Values), line, span);
                    *value = self.vars.add(Kind::Value);
                    let members = Step::ForEach { element: *value, range, body: Vec::new() };
                    line.push(Spanned::new(members, span));
                    return true;
                }
                _ => {}
            },
            Step::Test(Test::Equal(lhs, rhs)) if self.vars[*lhs] == Kind::Value => {
                *step = Step::Test(Test::Equivalent(*lhs, *rhs));
            }
            _ => {}
        }
        false
    }

    /// A rewriter is given members, which stay valid when classes merge, and never classes.
    fn pass_members(&mut self, success: &mut Success, line: &mut Scope, span: Span) {
        let mut representatives: Vec<(Var, Var)> = Vec::new();
        for input in &mut success.inputs {
            if let Origin::Operand = self.origins[input.index()] {
                let known = representatives.iter().find(|(operand, _)| operand == input);
                *input = known.map(|&(_, member)| member).unwrap_or_else(|| {
                    let query = (Query::ClassRepresentative(*input), Kind::Value);
                    let member = self.query(query, line, span);
                    representatives.push((*input, member));
                    member
                });
            }
        }
    }

    fn query(&mut self, (query, kind): (Query, Kind), line: &mut Scope, span: Span) -> Var {
        let var = self.vars.add(kind);
        line.push(Spanned::new(Step::Do(Instruction::Let(var, query)), span));
        var
    }
}

/// The query for the class of a value, or the classes of a range, and its kind.
fn class_of(members: Var, vars: &Vars) -> (Query, Kind) {
    match vars[members] {
        Kind::Value => (Query::ClassResult(members), Kind::Value),
        _ => (Query::ClassResults(members), Kind::Values),
    }
}

/// Makes a rewriter build on classes, deduplicate what it creates, and unite where it replaced.
pub fn ematchify_rewriter(rewriter: &mut Rewriter) {
    let Rewriter { vars, arguments, body, span, .. } = rewriter;
    let original = std::mem::take(body);
    let mut builder =
        RewriterBuilder { canonical: vec![None; vars.len()], vars, body, span: *span };
    for &argument in arguments.iter() {
        if builder.vars[argument].element() == Kind::Value {
            builder.use_class_of(argument);
        }
    }
    for Spanned { node, span } in original {
        builder.span = span;
        builder.instruction(node);
    }
}

struct RewriterBuilder<'a> {
    vars: &'a mut Vars,
    body: &'a mut Vec<Spanned<Instruction>>,
    /// What later instructions use instead of a variable of the original rewriter.
    canonical: Vec<Option<Var>>,
    span: Span,
}

impl RewriterBuilder<'_> {
    fn push(&mut self, instruction: Instruction) {
        self.body.push(Spanned::new(instruction, self.span));
    }

    fn instruction(&mut self, mut instruction: Instruction) {
        instruction.map_operands(|var| self.canonical[var.index()].unwrap_or(var));
        match instruction {
            Instruction::Erase(_) => {}
            Instruction::Replace(op, values) => self.unite(op, values),
            Instruction::ReplaceUses(lhs, rhs) => self.push(Instruction::Union(lhs, rhs)),
            Instruction::Let(var, Query::Result(..) | Query::Results(..)) => {
                self.push(instruction);
                self.use_class_of(var);
            }
            Instruction::CreateOperation(..) | Instruction::Rewrite(_) => {
                let mut ops = instruction.results().to_vec();
                ops.retain(|&var| self.vars[var] == Kind::Operation);
                self.push(instruction);
                for op in ops {
                    let result = *self.canonical[op.index()].insert(self.vars.add(Kind::Operation));
                    self.push(Instruction::Dedup { result, op });
                }
            }
            _ => self.push(instruction),
        }
    }

    fn use_class_of(&mut self, members: Var) {
        let (query, kind) = class_of(members, self.vars);
        let class = *self.canonical[members.index()].insert(self.vars.add(kind));
        self.push(Instruction::Let(class, query));
    }

    fn unite(&mut self, op: Var, values: Vec<Var>) {
        let range = match values[..] {
            [] => return,
            [range] if self.vars[range].is_range() => range,
            _ => {
                let range = self.vars.add(Kind::Values);
                self.push(Instruction::CreateRange(range, values));
                range
            }
        };
        self.push(Instruction::Union(op, range));
    }
}
