//! Ordered paths as one matcher, in which a common prefix is run once.
//!
//! The trie is never stored: the paths that have come the same way are split by their next step.

use crate::ir::{Diagnostic, Span};
use crate::pattern::matcher::{self, Matcher, Scope, Step};
use crate::pattern::{Case, Kind, Question, Spanned, Switch, Test, Var, Vars};

use super::pool::{Path, Pool, PooledStep, StepId};

/// The matcher, as yet without a name, that runs every path of the pool in order of rank.
pub(super) fn emit(mut pool: Pool, ranks: &[usize], span: Span) -> Result<Matcher, Diagnostic> {
    for path in &mut pool.paths {
        path.steps.sort_unstable_by_key(|&id| ranks[id]);
    }
    let mut vars = Vars::default();
    let root = vars.add(Kind::Operation);
    let mut emitter = Emitter {
        pool: &pool,
        vars,
        renamed: vec![root; pool.vars.len()],
        branch_of: vec![None; pool.steps.len()],
    };
    let body = emitter.scope(Scope::new(), pool.paths.iter().collect(), 0, 0)?;
    Ok(Matcher { name: None, vars: emitter.vars, root, body, span })
}

/// A next step, and the paths that take it.
type Branch<'a> = (StepId, Vec<&'a Path>);

struct Emitter<'a> {
    pool: &'a Pool,
    vars: Vars,
    /// For each variable of the pool, its copy in the branch at hand. The root is in all branches.
    renamed: Vec<Var>,
    /// Scratch space for [`Self::split`].
    branch_of: Vec<Option<usize>>,
}

impl<'a> Emitter<'a> {
    /// Adds to `scope` the rest of `paths`, whose first `taken` steps are the same and done.
    fn scope(
        &mut self,
        mut scope: Scope,
        mut paths: Vec<&'a Path>,
        mut taken: usize,
        depth: usize,
    ) -> Result<Scope, Diagnostic> {
        loop {
            if let [path] = paths[..] {
                taken = self.follow_to_loop(path, taken, &mut scope);
            }
            for path in paths.iter().rev().filter(|path| path.steps.len() == taken) {
                let success = Step::Success(path.success.node.clone());
                scope.push(self.copy(success, path.success.span));
            }
            let mut branches = self.split(&paths, taken);
            // The last branch needs no `try`, but looks better with one beside others.
            let is_loop = |branch: &Branch<'_>| self.pool.steps[branch.0].is_loop();
            let loops = branches.iter().take_while(|branch| is_loop(branch)).count();
            let inline = if loops + 1 == branches.len() { branches.pop() } else { None };
            taken += 1;
            let start = scope.len();
            for branch in branches {
                scope.push(self.branch(branch, taken, depth + 1)?);
            }
            let Some((id, rest)) = inline else {
                let branches = scope.split_off(start);
                scope.extend(form_switches(branches));
                return Ok(scope);
            };
            scope.push(self.step(id));
            paths = rest;
        }
    }

    /// Emits the steps of a path that shares no more of them, up to its next loop.
    fn follow_to_loop(&mut self, path: &Path, mut taken: usize, scope: &mut Scope) -> usize {
        while taken < path.steps.len() && !self.pool.steps[path.steps[taken]].is_loop() {
            scope.push(self.step(path.steps[taken]));
            taken += 1;
        }
        taken
    }

    /// The unfinished paths by their next step, in order of first appearance.
    fn split(&mut self, paths: &[&'a Path], taken: usize) -> Vec<Branch<'a>> {
        let mut branches: Vec<Branch<'a>> = Vec::new();
        for &path in paths {
            let Some(&id) = path.steps.get(taken) else { continue };
            match self.branch_of[id] {
                Some(branch) => branches[branch].1.push(path),
                None => {
                    self.branch_of[id] = Some(branches.len());
                    branches.push((id, vec![path]));
                }
            }
        }
        branches.iter().for_each(|&(id, _)| self.branch_of[id] = None);
        branches
    }

    /// A branch as a loop or a `try`, so that its failure leaves the others alone.
    fn branch(
        &mut self,
        (id, paths): Branch<'a>,
        taken: usize,
        depth: usize,
    ) -> Result<Spanned<Step>, Diagnostic> {
        let mut first = self.step(id);
        let span = first.span;
        matcher::check_nesting(depth, span)?;
        if let Step::ForEach { body, .. } = &mut first.node {
            *body = self.scope(Scope::new(), paths, taken, depth)?;
            return Ok(first);
        }
        Ok(Spanned::new(Step::Try(self.scope(vec![first], paths, taken, depth)?), span))
    }

    fn step(&mut self, id: StepId) -> Spanned<Step> {
        let PooledStep { step, .. } = &self.pool.steps[id];
        self.copy(step.node.clone(), step.span)
    }

    /// A step of the pool over the variables of the branch at hand.
    fn copy(&mut self, mut step: Step, span: Span) -> Spanned<Step> {
        step.map_operands(|var| self.renamed[var.index()]);
        for result in step.results_mut() {
            let copy = self.vars.add(self.pool.vars[*result]);
            self.renamed[result.index()] = copy;
            *result = copy;
        }
        Spanned::new(step, span)
    }
}

/// Replaces each run of `try`s that start by asking one question by a switch.
fn form_switches(branches: Scope) -> Scope {
    let mut formed = Scope::with_capacity(branches.len());
    let mut branches = branches.into_iter().map(|it| (opening_case(&it.node), it)).peekable();
    while let Some((opening, branch)) = branches.next() {
        let asked = opening.as_ref().map(|(asked, _)| *asked);
        let asks_the_same = |(other, _): &(Option<Opening>, _)| {
            other.as_ref().is_some_and(|(other, _)| Some(*other) == asked)
        };
        let (Some((subject, question)), Some(second)) = (asked, branches.next_if(asks_the_same))
        else {
            formed.push(branch);
            continue;
        };
        let span = branch.span;
        let others = std::iter::from_fn(|| branches.next_if(asks_the_same));
        let run = [(opening, branch), second].into_iter().chain(others);
        let cases = run.filter_map(|(opening, branch)| match (opening, branch.node) {
            (Some((_, case)), Step::Try(mut body)) => Some((case, body.split_off(1))),
            _ => None,
        });
        let switch = Switch { subject, question, cases: cases.collect() };
        formed.push(Spanned::new(Step::Switch(switch), span));
    }
    formed
}

/// The question that a `try` starts with, and the answer that it wants.
type Opening = ((Var, Question), Case);

fn opening_case(step: &Step) -> Option<Opening> {
    let Step::Try(body) = step else { return None };
    match &body.first()?.node {
        Step::Test(Test::Name(op, name)) => Some(((*op, Question::Name), Case::Name(name.clone()))),
        Step::Test(Test::Type(var, ty)) => Some(((*var, Question::Type), Case::Type(ty.clone()))),
        _ => None,
    }
}
