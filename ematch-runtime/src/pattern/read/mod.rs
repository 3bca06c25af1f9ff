//! From ops to typed trees.
//!
//! The readers expect a verified module, and rely on that for dominance. They check the rest of what
//! the trees promise themselves, so that no stage meets an ill-typed step.

mod instruction;
mod matcher;
mod op;
mod pdl;
mod pdl_interp;

use crate::ir::{Diagnostic, Module, OpId, Span};

use super::matcher::{Step, walk};
use super::pdl_interp::{MATCHER, REWRITERS, Terminator};
use super::pipeline::Patterns;
use super::{Kind, Success, Symbols, Var, Vars, natives, symbol_name};

pub use matcher::{matcher, rewriter};
pub use pdl::pattern;
pub use pdl_interp::function;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The ops of this name that stand directly in `holder`.
pub fn children_named(module: &Module, holder: OpId, name: &str) -> Vec<OpId> {
    module.children(holder).filter(|&op| module[op].name == name).collect()
}

/// The ops of this name at any depth in `holder`.
pub fn descendants_named(module: &Module, holder: OpId, name: &str) -> Vec<OpId> {
    module.pre_order(holder).into_iter().filter(|&op| module[op].name == name).collect()
}

/// Reads the patterns that stand directly in the `builtin.module` op `holder`, for running them.
///
/// In a matcher and its rewriters, the native calls that spell `ematch` ops become typed steps, and
/// every success has a rewriter that takes its inputs.
pub fn patterns(module: &Module, holder: OpId) -> Result<Patterns> {
    let patterns = children_named(module, holder, "pdl.pattern");
    let matchers = children_named(module, holder, "match.matcher");
    let mut functions = children_named(module, holder, "pdl_interp.func");
    functions.retain(|&op| symbol_name(module, op) == Some(MATCHER));
    match (&patterns[..], &matchers[..], &functions[..]) {
        ([], [], []) => check_empty(module, holder).map(|()| Patterns::Pdl(Vec::new())),
        (_, [], []) => {
            let patterns = patterns.iter().map(|&op| pattern(module, op));
            patterns.collect::<Result<_>>().map(Patterns::Pdl)
        }
        ([], _, []) => match_program(module, holder, &matchers).map(Patterns::Match),
        ([], [], &[matcher]) => interp_program(module, holder, matcher).map(Patterns::PdlInterp),
        (_, _, [.., op]) | (_, [op, ..], _) => {
            let message = "a patterns module holds `pdl.pattern` ops, `match.matcher` ops or one \
                           `pdl_interp.func @matcher`, but not a mixture";
            Err(Diagnostic::error(module[*op].span, message))
        }
    }
}

/// A module without patterns may hold only the empty `@rewriters` that lowering leaves in it.
fn check_empty(module: &Module, holder: OpId) -> Result<()> {
    let is_left_over =
        |op| symbol_name(module, op) == Some(REWRITERS) && module.children(op).next().is_none();
    let Some(op) = module.children(holder).find(|&op| !is_left_over(op)) else { return Ok(()) };
    let message = "the patterns module is not empty, but has no `pdl.pattern`, `match.matcher` or \
                   `pdl_interp.func @matcher` directly in it";
    Err(Diagnostic::error(module[op].span, message))
}

fn match_program(
    module: &Module,
    holder: OpId,
    matchers: &[OpId],
) -> Result<super::matcher::Program> {
    let rewriters = descendants_named(module, holder, "match.rewriter");
    let mut symbols = Symbols::of_ops(module, holder, &rewriters);
    let matchers = matchers.iter().map(|&op| matcher(module, op, &mut symbols));
    let mut program = super::matcher::Program {
        matchers: matchers.collect::<Result<_>>()?,
        rewriters: rewriters.iter().map(|&op| rewriter(module, op)).collect::<Result<_>>()?,
    };
    let rewriters = program.rewriters.iter();
    let linker = Linker::new(symbols, rewriters.map(|it| (&it.vars, &it.arguments[..], it.span)));
    for matcher in &program.matchers {
        let mut steps = Vec::new();
        walk(&matcher.body, &mut |step| steps.push(step));
        for step in steps {
            match &step.node {
                Step::Success(success) => linker.check(success, &matcher.vars, step.span)?,
                Step::Do(instruction) => instruction.check_not_foreign(step.span)?,
                _ => {}
            }
        }
    }
    for instruction in program.rewriters.iter().flat_map(|rewriter| &rewriter.body) {
        instruction.node.check_not_foreign(instruction.span)?;
    }
    natives::raise_match(&mut program)?;
    Ok(program)
}

fn interp_program(
    module: &Module,
    holder: OpId,
    matcher: OpId,
) -> Result<super::pdl_interp::Program> {
    let mut rewriters = descendants_named(module, holder, "pdl_interp.func");
    rewriters.retain(|&op| op != matcher);
    let mut symbols = Symbols::of_ops(module, holder, &rewriters);
    let mut read = |op| {
        let mut function = function(module, op, &mut symbols)?;
        natives::raise_function(&mut function).map(|()| function)
    };
    let matcher = read(matcher)?;
    let rewriters: Vec<_> = rewriters.into_iter().map(read).collect::<Result<_>>()?;
    if matcher.vars.kinds(&matcher.arguments) != [Kind::Operation] {
        let message = "@matcher must have one argument, of type '!pdl.operation'";
        return Err(Diagnostic::error(matcher.span, message));
    }
    let signatures = rewriters.iter().map(|it| (&it.vars, &it.arguments[..], it.span));
    let linker = Linker::new(symbols, signatures);
    for block in &matcher.blocks {
        if let Terminator::RecordMatch(record, _) = &block.terminator.node {
            linker.check(&record.success, &matcher.vars, block.terminator.span)?;
        }
    }
    let mut ends = rewriters.iter().flat_map(|it| &it.blocks).map(|block| &block.terminator);
    if let Some(record) = ends.find(|end| matches!(end.node, Terminator::RecordMatch(..))) {
        return Err(Diagnostic::error(record.span, "only @matcher may record a match"));
    }
    Ok(super::pdl_interp::Program { matcher, rewriters })
}

/// Checks successes against the rewriters that they name.
struct Linker {
    symbols: Symbols,
    /// What each rewriter takes, and where it stands.
    signatures: Vec<(Vec<Kind>, Span)>,
}

impl Linker {
    fn new<'a>(
        symbols: Symbols,
        rewriters: impl Iterator<Item = (&'a Vars, &'a [Var], Span)>,
    ) -> Self {
        let signatures = rewriters.map(|(vars, arguments, span)| (vars.kinds(arguments), span));
        Self { symbols, signatures: signatures.collect() }
    }

    fn check(&self, success: &Success, vars: &Vars, span: Span) -> Result<()> {
        let name = self.symbols.reference(success.rewriter);
        let Some((expected, definition)) = self.signatures.get(success.rewriter.index()) else {
            return Err(Diagnostic::error(span, format!("there is no rewriter {name}")));
        };
        let given = vars.kinds(&success.inputs);
        if given == *expected {
            return Ok(());
        }
        let (expected, given) = (Kind::list(expected), Kind::list(&given));
        let message = format!("the rewriter {name} takes {expected}, but is given {given}");
        Err(Diagnostic::error(span, message).with_note(*definition, "the rewriter is defined here"))
    }
}
