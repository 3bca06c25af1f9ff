//! The stages in order. The macro, the run-time loader and the passes all call these.

use crate::ir::{Diagnostic, Dialects};

use super::combine_matchers::combine_ordered;
use super::matcher::Step;
use super::order_joins::order_joins;
use super::plan::Plan;
use super::{
    CombineOptions, Test, combine_matchers, convert_match_to_pdl_interp, convert_pdl_to_match,
    ematchify_matcher, ematchify_rewriter, lift, matcher, natives, pdl, pdl_interp, range_members,
    representatives, sink_class_helpers,
};

/// What a patterns module holds. One that holds nothing is an empty list of `pdl` patterns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Patterns {
    /// `pdl.pattern` ops.
    Pdl(Vec<pdl::Pattern>),
    /// `match.matcher` ops and their rewriters.
    Match(matcher::Program),
    /// `pdl_interp.func @matcher` and its rewriters.
    PdlInterp(pdl_interp::Program),
}

/// What rules are applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// An e-graph: rules match over classes, and add equalities.
    EGraph,
    /// Ordinary IR: rules replace and erase ops.
    Destructive,
}

/// Rules that are ready to search an e-graph.
#[derive(Clone, Debug)]
pub struct CompiledRules {
    /// The search for every left side that is a conjunctive query.
    pub plan: Plan,
    /// The general matcher of the other left sides, and the rewriters that the plan does not inline.
    pub rest: matcher::Program,
}

/// Compiles rules for an e-graph. Gives `None` for a `pdl_interp` matcher whose control flow is no
/// tree, which can only run as it is written.
pub fn compile(
    patterns: &Patterns,
    dialects: &Dialects,
) -> Result<Option<CompiledRules>, Diagnostic> {
    compile_with(patterns, RightSides::Inlined, Layout::Joint, dialects)
}

/// What a plan does with a right-hand side that only adds nodes and unites classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RightSides {
    /// It performs the steps itself.
    Inlined,
    /// It calls the rewriter, as it does for any other.
    Called,
}

/// What the order in which a plan finds its matches depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// All its rules, in the order in which they are written.
    Joint,
    /// Only the rules that match. The others can be left out with no change to the result.
    Independent,
}

/// Like [`compile`], with a choice of what becomes of right-hand sides, and of the plan's layout.
pub fn compile_with(
    patterns: &Patterns,
    right_sides: RightSides,
    layout: Layout,
    dialects: &Dialects,
) -> Result<Option<CompiledRules>, Diagnostic> {
    let Some(mut rest) = to_ematchified(patterns, dialects)? else { return Ok(None) };
    representatives::pass_classes(&mut rest);
    let mut plan = combine_ordered(order_joins(&mut rest, right_sides, layout, dialects));
    if layout == Layout::Independent {
        plan.order_siblings();
    }
    if let Patterns::Pdl(_) = patterns {
        combine(&mut rest, Target::EGraph)?;
    }
    rest.matchers.iter_mut().try_for_each(range_members::try_all)?;
    Ok(Some(CompiledRules { plan, rest }))
}

/// Patterns of any form as a `match` program over e-classes.
fn to_ematchified(
    patterns: &Patterns,
    dialects: &Dialects,
) -> Result<Option<matcher::Program>, Diagnostic> {
    match patterns {
        Patterns::Pdl(patterns) => separate(patterns, Target::EGraph, dialects).map(Some),
        Patterns::Match(program) => {
            let mut program = program.clone();
            ematchify_once(&mut program).map(|()| Some(program))
        }
        Patterns::PdlInterp(program) => Ok(lift(program)),
    }
}

/// One straight-line matcher and one rewriter per pattern, in order.
pub fn separate(
    patterns: &[pdl::Pattern],
    target: Target,
    dialects: &Dialects,
) -> Result<matcher::Program, Diagnostic> {
    let mut program = convert_pdl_to_match(patterns, dialects)?;
    if target == Target::EGraph {
        ematchify(&mut program)?;
        natives::raise_match(&mut program)?;
    }
    Ok(program)
}

/// One matcher for all the patterns, or none if there are none, and one rewriter per pattern.
pub fn combined(
    patterns: &[pdl::Pattern],
    target: Target,
    dialects: &Dialects,
) -> Result<matcher::Program, Diagnostic> {
    let mut program = combined_to_print(patterns, target, dialects)?;
    if target == Target::EGraph {
        program.matchers.iter_mut().try_for_each(range_members::try_all)?;
    }
    Ok(program)
}

/// The same, by only those stages that the dialect defines. Loading the result adds the rest.
pub fn combined_to_print(
    patterns: &[pdl::Pattern],
    target: Target,
    dialects: &Dialects,
) -> Result<matcher::Program, Diagnostic> {
    let mut program = separate(patterns, target, dialects)?;
    combine(&mut program, target)?;
    Ok(program)
}

/// Lowers patterns of any form to `pdl_interp`, in which the `ematch` ops are typed instructions.
pub fn to_pdl_interp(
    patterns: Patterns,
    target: Target,
    dialects: &Dialects,
) -> Result<pdl_interp::Program, Diagnostic> {
    let program = match patterns {
        Patterns::Pdl(patterns) => combined(&patterns, target, dialects)?,
        Patterns::Match(program) => adapted(program, target)?,
        Patterns::PdlInterp(program) => match tree_to_adapt(&program, target) {
            Some(tree) => adapted(tree, target)?,
            None => return Ok(program),
        },
    };
    lower(program, target)
}

/// Lowers a `match` program that already fits its target.
pub fn lower(program: matcher::Program, target: Target) -> Result<pdl_interp::Program, Diagnostic> {
    let mut program = convert_match_to_pdl_interp(program)?;
    if target == Target::EGraph {
        natives::raise_function(&mut program.matcher)?;
    }
    Ok(program)
}

/// Makes a `match` program fit its target.
pub fn adapted(
    mut program: matcher::Program,
    target: Target,
) -> Result<matcher::Program, Diagnostic> {
    if target == Target::EGraph {
        ematchify_once(&mut program)?;
        program.matchers.iter_mut().try_for_each(range_members::try_all)?;
    }
    Ok(program)
}

/// An e-matching program as a tree, if it asks for the op that defines a range.
fn tree_to_adapt(program: &pdl_interp::Program, target: Target) -> Option<matcher::Program> {
    let pdl_interp::Function { blocks, vars, .. } = &program.matcher;
    let mut instructions = blocks.iter().flat_map(|block| &block.instructions);
    let asks = instructions.any(|it| range_members::asked_of_range(&it.node, vars).is_some());
    (asks && target == Target::EGraph).then(|| lift(program))?.filter(has_ematch_step)
}

/// A program that has an `ematch` step is ematchified already.
fn ematchify_once(program: &mut matcher::Program) -> Result<(), Diagnostic> {
    if has_ematch_step(program) { Ok(()) } else { ematchify(program) }
}

fn ematchify(program: &mut matcher::Program) -> Result<(), Diagnostic> {
    program.rewriters.iter_mut().for_each(ematchify_rewriter);
    program.matchers.iter_mut().try_for_each(ematchify_matcher)
}

fn combine(program: &mut matcher::Program, target: Target) -> Result<(), Diagnostic> {
    let options = CombineOptions { group_by_root: false, defer_loops: target == Target::EGraph };
    program.matchers = combine_matchers(&program.matchers, options)?;
    if target == Target::EGraph {
        program.matchers.iter_mut().for_each(sink_class_helpers);
    }
    Ok(())
}

fn has_ematch_step(program: &matcher::Program) -> bool {
    let mut instructions = program.rewriters.iter().flat_map(|rewriter| &rewriter.body);
    let mut found = instructions.any(|instruction| natives::name_of(&instruction.node).is_some());
    for matcher in &program.matchers {
        matcher::walk(&matcher.body, &mut |step| match &step.node {
            Step::Do(instruction) => found |= natives::name_of(instruction).is_some(),
            Step::Test(Test::Equivalent(..)) => found = true,
            _ => {}
        });
    }
    found
}
