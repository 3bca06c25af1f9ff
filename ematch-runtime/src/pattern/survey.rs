//! Facts about a patterns module, in whatever form it comes.

use crate::ir::Name;

use super::matcher::{self, Step};
use super::pdl::{Operation, Statement};
use super::pdl_interp::Terminator;
use super::pipeline::Patterns;
use super::{Case, Instruction, Spanned, Success, Switch, Test};

impl Patterns {
    /// The best benefit that each rule is given, or `None` for a rewriter that no match names.
    pub fn benefits(&self) -> Vec<Option<u16>> {
        let mut successes: Vec<&Success> = Vec::new();
        let rules = match self {
            Self::Pdl(patterns) => return patterns.iter().map(|it| Some(it.benefit)).collect(),
            Self::Match(program) => {
                for matcher in &program.matchers {
                    matcher::walk(&matcher.body, &mut |step| {
                        if let Step::Success(success) = &step.node {
                            successes.push(success);
                        }
                    });
                }
                program.rewriters.len()
            }
            Self::PdlInterp(program) => {
                for block in &program.matcher.blocks {
                    if let Terminator::RecordMatch(found, _) = &block.terminator.node {
                        successes.push(&found.success);
                    }
                }
                program.rewriters.len()
            }
        };
        let mut benefits = vec![None; rules];
        for &Success { rewriter, benefit, .. } in successes {
            benefits[rewriter.index()] = benefits[rewriter.index()].max(Some(benefit));
        }
        benefits
    }

    /// The names of the ops that are created, with repeats.
    pub fn created_names(&self) -> Vec<Name> {
        let created = |instruction: &Spanned<Instruction>| match &instruction.node {
            Instruction::CreateOperation(_, new) => Some(new.name.clone()),
            _ => None,
        };
        match self {
            Self::Pdl(patterns) => {
                let statements = patterns.iter().flat_map(|pattern| &pattern.rewrite);
                let name = |statement: &Spanned<Statement>| match &statement.node {
                    Statement::Operation(_, operation) => operation.name.clone(),
                    _ => None,
                };
                statements.filter_map(name).collect()
            }
            Self::Match(program) => {
                program.rewriters.iter().flat_map(|it| &it.body).filter_map(created).collect()
            }
            Self::PdlInterp(program) => {
                let blocks = program.rewriters.iter().flat_map(|it| &it.blocks);
                blocks.flat_map(|block| &block.instructions).filter_map(created).collect()
            }
        }
    }

    /// The names of the ops that are looked for, with repeats.
    pub fn matched_names(&self) -> Vec<Name> {
        let mut names = Vec::new();
        match self {
            Self::Pdl(patterns) => {
                for statement in patterns.iter().flat_map(|pattern| &pattern.matching) {
                    if let Statement::Operation(_, Operation { name, .. }) = &statement.node {
                        names.extend(name.clone());
                    }
                }
            }
            Self::Match(program) => {
                for matcher in &program.matchers {
                    matcher::walk(&matcher.body, &mut |step| match &step.node {
                        Step::Test(Test::Name(_, name)) => names.push(name.clone()),
                        Step::Switch(switch) => names.extend(case_names(switch)),
                        _ => {}
                    });
                }
            }
            Self::PdlInterp(program) => {
                for block in &program.matcher.blocks {
                    match &block.terminator.node {
                        Terminator::Test { test: Test::Name(_, name), .. } => {
                            names.push(name.clone())
                        }
                        Terminator::Switch(switch, _) => names.extend(case_names(switch)),
                        _ => {}
                    }
                }
            }
        }
        names
    }
}

fn case_names<T>(switch: &Switch<T>) -> impl Iterator<Item = Name> {
    switch.cases.iter().filter_map(|(case, _)| match case {
        Case::Name(name) => Some(name.clone()),
        _ => None,
    })
}
