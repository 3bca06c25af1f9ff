//! `convert-pdl-to-match`: each pattern becomes a straight-line matcher and a rewriter.

mod branching;
mod matching;
mod rewriting;
mod roots;

use crate::hash::HashSet;
use crate::ir::{Diagnostic, Dialects, Name};

use super::matcher::Program;
use super::pdl::{Pattern, Statement};
use super::{Kind, Query, RewriterId, Spanned, Success, Var, Vars};

/// One matcher and one rewriter per pattern, in order. `dialects` says which ops infer their types.
pub fn convert_pdl_to_match(
    patterns: &[Pattern],
    dialects: &Dialects,
) -> Result<Program, Diagnostic> {
    let mut program = Program::default();
    for ((id, name), pattern) in (0..).map(RewriterId).zip(rewriter_names(patterns)).zip(patterns) {
        let definitions = Definitions::new(pattern);
        let (rewriter, inputs) = rewriting::rewriter(pattern, &definitions, name, dialects)?;
        let success = Success { rewriter: id, benefit: pattern.benefit, inputs };
        program.matchers.push(matching::matcher(pattern, &definitions, success)?);
        program.rewriters.push(rewriter);
    }
    Ok(program)
}

/// A name of its own for the rewriter of each pattern: the pattern's, numbered if that is taken.
pub fn rewriter_names(patterns: &[Pattern]) -> impl Iterator<Item = Name> {
    let (mut taken, mut counter) = (HashSet::default(), 0);
    patterns.iter().map(move |pattern| {
        let stem = pattern.name.clone().unwrap_or_else(|| "pdl_generated_rewriter".into());
        let mut name = stem.clone();
        while !taken.insert(name.clone()) {
            name = format!("{stem}_{counter}").into();
            counter += 1;
        }
        name
    })
}

/// The statement that defines each variable of a pattern's match part.
struct Definitions<'a>(Vec<Option<&'a Spanned<Statement>>>);

impl<'a> Definitions<'a> {
    fn new(pattern: &'a Pattern) -> Self {
        let mut definitions = vec![None; pattern.vars.len()];
        for statement in &pattern.matching {
            for var in statement.node.results() {
                definitions[var.index()] = Some(statement);
            }
        }
        Self(definitions)
    }

    /// `None` for a variable of the rewrite part.
    fn get(&self, var: Var) -> Option<&'a Spanned<Statement>> {
        self.0[var.index()]
    }
}

/// The query that gives the value of a constant.
fn constant(statement: &Statement) -> Option<Query> {
    match statement {
        Statement::ConstantAttribute(_, value) => Some(Query::ConstantAttribute(value.clone())),
        Statement::Type(_, Some(ty)) => Some(Query::ConstantType(ty.clone())),
        Statement::Types(_, Some(types)) => Some(Query::ConstantTypes(types.clone())),
        _ => None,
    }
}

/// How an entry of an operand or result list is found on an op.
#[derive(Clone, Copy, PartialEq)]
enum ListSlot {
    /// No range comes before it, so its index in the flat list is known.
    Flat(u32),
    /// It is a range or follows one. A lone range has no index, and is the whole list.
    Group(Option<u32>),
}

impl ListSlot {
    /// The place of each entry of a list.
    fn of_each<'a>(list: &'a [Var], vars: &Vars) -> impl Iterator<Item = (Var, Self)> + use<'a> {
        let first_range = list.iter().position(|&var| vars[var].is_range()).unwrap_or(list.len());
        list.iter().enumerate().map(move |(index, &var)| match index < first_range {
            true => (var, Self::Flat(index as u32)),
            false => (var, Self::Group((list.len() > 1).then_some(index as u32))),
        })
    }

    fn operand_of(self, op: Var) -> Query {
        match self {
            Self::Flat(index) => Query::Operand(op, index),
            Self::Group(group) => Query::Operands(op, group),
        }
    }

    fn result_of(self, op: Var) -> Query {
        match self {
            Self::Flat(index) => Query::Result(op, index),
            Self::Group(group) => Query::Results(op, group),
        }
    }
}

/// The op and the place that a `pdl.result` or `pdl.results` names.
fn result_place(statement: &Statement) -> Option<(Var, ListSlot)> {
    match *statement {
        Statement::Result(_, op, index) => Some((op, ListSlot::Flat(index))),
        Statement::Results(_, op, group) => Some((op, ListSlot::Group(group))),
        _ => None,
    }
}

/// The kind of the values that a type, or a range of types, describes.
fn values_for(types: Kind) -> Kind {
    if types.is_range() { Kind::Values } else { Kind::Value }
}
