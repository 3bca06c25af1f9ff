//! Which ops a program may use, given what it is loaded for.

use crate::ir::Diagnostic;
use crate::pattern::pdl_interp::{Function, Terminator};
use crate::pattern::{Instruction, Query, Test};
use crate::rules::Purpose;

/// What an op needs of the place where it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// To be in a rewriter.
    Rewriter,
    /// An e-graph.
    Classes,
    /// A module that it may take ops from.
    Destruction,
    /// A search that rewrites nothing.
    Search,
}

/// Reports the first op that cannot run.
pub(super) fn check(
    matcher: &Function,
    rewriters: &[Function],
    purpose: Purpose,
) -> Result<(), Diagnostic> {
    check_function(matcher, true, purpose)?;
    rewriters.iter().try_for_each(|rewriter| check_function(rewriter, false, purpose))
}

fn check_function(
    function: &Function,
    is_matcher: bool,
    purpose: Purpose,
) -> Result<(), Diagnostic> {
    for block in &function.blocks {
        let instructions = block.instructions.iter().map(|it| (needs(&it.node), it.span));
        let terminator = (terminator_needs(&block.terminator.node), block.terminator.span);
        for ((name, needs), span) in instructions.chain([terminator]) {
            if let Some(reason) = needs.iter().find_map(|&need| unmet(need, is_matcher, purpose)) {
                return Err(Diagnostic::error(span, format!("'{name}' {reason}")));
            }
        }
    }
    Ok(())
}

fn unmet(need: Need, is_matcher: bool, purpose: Purpose) -> Option<&'static str> {
    Some(match need {
        Need::Rewriter if is_matcher => "changes the program, so it must stand in a rewriter",
        Need::Classes if purpose == Purpose::Greedy => {
            "needs an e-graph, which ematch-apply-pdl-interp does not have; run these patterns \
             with ematch-saturate"
        }
        Need::Destruction if purpose != Purpose::Greedy => {
            "is destructive and cannot run on an e-graph; run these patterns with \
             ematch-apply-pdl-interp, or lower their pdl with ematch-convert-pdl-to-pdl-interp"
        }
        Need::Search if purpose != Purpose::Search => {
            "is available only in equivalence-graph-contains"
        }
        _ => return None,
    })
}

fn needs(instruction: &Instruction) -> (&'static str, &'static [Need]) {
    use Need::{Classes, Destruction, Rewriter};
    match instruction {
        Instruction::Let(_, Query::ClassValues(_)) => ("ematch.get_class_vals", &[Classes]),
        Instruction::Let(_, Query::ClassResult(_)) => ("ematch.get_class_result", &[Classes]),
        Instruction::Let(_, Query::ClassResults(_)) => ("ematch.get_class_results", &[Classes]),
        Instruction::Let(_, Query::ClassRepresentative(_)) => {
            ("ematch.get_class_representative", &[Classes])
        }
        Instruction::Dedup { .. } => ("ematch.dedup", &[Classes, Rewriter]),
        Instruction::Union(..) => ("ematch.union", &[Classes, Rewriter]),
        Instruction::CreateOperation(..) => ("pdl_interp.create_operation", &[Rewriter]),
        Instruction::Replace(..) => ("pdl_interp.replace", &[Destruction, Rewriter]),
        Instruction::Erase(_) => ("pdl_interp.erase", &[Destruction, Rewriter]),
        _ => ("", &[]),
    }
}

fn terminator_needs(terminator: &Terminator) -> (&'static str, &'static [Need]) {
    match terminator {
        Terminator::Test { test: Test::Equivalent(..), .. } => {
            ("ematch.are_equivalent", &[Need::Classes])
        }
        Terminator::Test { test: Test::IsArgument(..), .. } => ("ematch.is_arg", &[Need::Search]),
        _ => ("", &[]),
    }
}
