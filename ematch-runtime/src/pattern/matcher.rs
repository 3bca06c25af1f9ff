//! The `match` dialect as a typed tree: matchers of nested scopes, and straight-line rewriters.
//!
//! A scope runs top to bottom. A test that fails abandons the rest of its scope, and the step that
//! owns the scope carries on. A success is recorded and also carries on. A variable is visible in
//! the rest of the scope that defines it, nested scopes included.

use crate::ir::{Diagnostic, Name, Span};

use super::{Instruction, MAX_NESTING, Operands, Spanned, Success, Switch, Test, Var, Vars};

/// Matchers, and the rewriters that their successes name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The matchers, which run in order on each root.
    pub matchers: Vec<Matcher>,
    /// The rewriters, by [`RewriterId`](super::RewriterId). From `pdl`, one per pattern, in order.
    pub rewriters: Vec<Rewriter>,
}

/// A `match.matcher`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matcher {
    /// The symbol, if it has one.
    pub name: Option<Name>,
    /// The kinds of its variables.
    pub vars: Vars,
    /// The op that it is run on.
    pub root: Var,
    /// The outermost scope.
    pub body: Scope,
    /// Where it was written.
    pub span: Span,
}

/// Steps that run in order until a test fails.
pub type Scope = Vec<Spanned<Step>>;

/// One op of a matcher.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Computes variables.
    Do(Instruction),
    /// Leaves the scope unless the test passes.
    Test(Test),
    /// Runs a scope.
    Try(Scope),
    /// Runs the scope of the first equal case, if any.
    Switch(Switch<Scope>),
    /// Runs a scope once per element of a range.
    ForEach {
        /// The loop's variable.
        element: Var,
        /// The range.
        range: Var,
        /// The scope.
        body: Scope,
    },
    /// Records a match.
    Success(Success),
}

/// A `match.rewriter`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewriter {
    /// The symbol: that of the pattern, if it has one that is not taken.
    pub name: Name,
    /// The kinds of its variables.
    pub vars: Vars,
    /// The variables that hold a success's inputs.
    pub arguments: Vec<Var>,
    /// What it does, in order.
    pub body: Vec<Spanned<Instruction>>,
    /// Where it was written.
    pub span: Span,
}

impl Step {
    /// The variables that the step itself uses, in order.
    pub fn operands(&self) -> Operands {
        match self {
            Self::Do(instruction) => instruction.operands(),
            Self::Test(test) => test.operands(),
            Self::Try(_) => Operands::new(),
            Self::Switch(Switch { subject: var, .. }) | Self::ForEach { range: var, .. } => {
                Operands::from_slice(&[*var])
            }
            Self::Success(success) => Operands::from_slice(&success.inputs),
        }
    }

    /// Replaces each variable that the step itself uses.
    pub fn map_operands(&mut self, mut map: impl FnMut(Var) -> Var) {
        match self {
            Self::Do(instruction) => instruction.map_operands(map),
            Self::Test(test) => test.map_operands(map),
            Self::Try(_) => {}
            Self::Switch(Switch { subject: var, .. }) | Self::ForEach { range: var, .. } => {
                *var = map(*var);
            }
            Self::Success(success) => success.inputs.iter_mut().for_each(|var| *var = map(*var)),
        }
    }

    /// The variables that the step itself defines. A loop defines its element.
    pub fn results(&self) -> &[Var] {
        match self {
            Self::Do(instruction) => instruction.results(),
            Self::Test(test) => test.results(),
            Self::ForEach { element, .. } => std::slice::from_ref(element),
            Self::Try(_) | Self::Switch(_) | Self::Success(_) => &[],
        }
    }

    /// The variables that the step itself defines, for changing.
    pub fn results_mut(&mut self) -> &mut [Var] {
        match self {
            Self::Do(instruction) => instruction.results_mut(),
            Self::Test(test) => test.results_mut(),
            Self::ForEach { element, .. } => std::slice::from_mut(element),
            Self::Try(_) | Self::Switch(_) | Self::Success(_) => &mut [],
        }
    }

    /// Whether the step is of a sort that owns scopes.
    pub fn has_scopes(&self) -> bool {
        matches!(self, Self::Try(_) | Self::Switch(_) | Self::ForEach { .. })
    }

    /// The scopes that the step owns.
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        let (body, cases) = match self {
            Self::Try(body) | Self::ForEach { body, .. } => (Some(body), &[][..]),
            Self::Switch(switch) => (None, &switch.cases[..]),
            _ => (None, &[][..]),
        };
        body.into_iter().chain(cases.iter().map(|(_, scope)| scope))
    }

    /// The scopes that the step owns, for changing.
    pub fn scopes_mut(&mut self) -> impl Iterator<Item = &mut Scope> {
        let (body, cases) = match self {
            Self::Try(body) | Self::ForEach { body, .. } => (Some(body), &mut [][..]),
            Self::Switch(switch) => (None, &mut switch.cases[..]),
            _ => (None, &mut [][..]),
        };
        body.into_iter().chain(cases.iter_mut().map(|(_, scope)| scope))
    }
}

/// Visits the steps of a scope at every depth, each before those that it owns.
pub fn walk<'a>(scope: &'a Scope, visit: &mut impl FnMut(&'a Spanned<Step>)) {
    for step in scope {
        visit(step);
        step.node.scopes().for_each(|scope| walk(scope, visit));
    }
}

/// Like [`walk`], for changing.
pub fn walk_mut(scope: &mut Scope, visit: &mut impl FnMut(&mut Spanned<Step>)) {
    for step in scope {
        visit(step);
        step.node.scopes_mut().for_each(|scope| walk_mut(scope, visit));
    }
}

/// Makes each loop that has no body hold all that follows it, in a scope that lies `depth` deep.
pub(super) fn nest(mut line: Scope, depth: usize) -> Result<Scope, Diagnostic> {
    let is_open = |step: &Step| matches!(step, Step::ForEach { body, .. } if body.is_empty());
    let loops: Vec<usize> = (0..line.len()).filter(|&at| is_open(&line[at].node)).collect();
    for (outer_loops, &at) in loops.iter().enumerate().rev() {
        check_nesting(depth + outer_loops + 1, line[at].span)?;
        let rest = line.split_off(at + 1);
        if let Step::ForEach { body, .. } = &mut line[at].node {
            *body = rest;
        }
    }
    Ok(line)
}

/// Fails if a scope lies deeper than the stages may recurse. A matcher's body has depth 0.
pub(super) fn check_nesting(depth: usize, span: Span) -> Result<(), Diagnostic> {
    if depth <= MAX_NESTING {
        return Ok(());
    }
    let message = format!("a matcher may nest loops and alternatives at most {MAX_NESTING} deep");
    Err(Diagnostic::error(span, message))
}
