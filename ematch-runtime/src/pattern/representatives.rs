//! Passing a class to a rewriter in place of its representative, where no step can tell.
//!
//! Rust that is given a class can name it, compare it and list its members. The match also need not
//! be tried again when the class gains a member that comes first.

use super::matcher::{Program, Scope, Step};
use super::{Instruction, Query, Var};
use crate::hash::HashMap;

/// Does so for each rewriter that never asks for a value's members or for the op that defines it.
pub(super) fn pass_classes(program: &mut Program) {
    let looks_inside = |it: &Instruction| {
        matches!(it, Instruction::Let(_, Query::ClassValues(_) | Query::DefiningOp(_)))
    };
    let can_tell: Vec<bool> = (program.rewriters.iter())
        .map(|rewriter| rewriter.body.iter().any(|it| looks_inside(&it.node)))
        .collect();
    for matcher in &mut program.matchers {
        visit(&mut matcher.body, &mut HashMap::default(), &can_tell);
    }
}

fn visit(scope: &mut Scope, classes: &mut HashMap<Var, Var>, can_tell: &[bool]) {
    for step in scope {
        match &mut step.node {
            Step::Do(Instruction::Let(member, Query::ClassRepresentative(class))) => {
                classes.insert(*member, *class);
            }
            Step::Success(success) if !can_tell[success.rewriter.index()] => {
                success.inputs.iter_mut().for_each(|it| *it = *classes.get(it).unwrap_or(it));
            }
            owner => owner.scopes_mut().for_each(|inner| visit(inner, classes, can_tell)),
        }
    }
}
