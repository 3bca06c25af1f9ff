//! Writing a trie of pooled steps as the nested scopes of one matcher.

use crate::ir::{Diagnostic, Span};
use crate::pattern::matcher::{self, Matcher, Scope, Step};
use crate::pattern::{Case, Kind, Question, Spanned, Switch, Test, Var, Vars};

use super::pool::{Pool, PooledStep, StepId};
use super::{Branch, Trie};

/// A step of a line: one of the pool, or the success of the path with this number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LineStep {
    Pooled(StepId),
    Success(usize),
}

/// The matcher, as yet without a name, that runs every path of the pool in order of rank.
pub(super) fn emit(mut pool: Pool, ranks: &[usize], span: Span) -> Result<Matcher, Diagnostic> {
    let mut trie = Trie::default();
    for (number, path) in pool.paths.iter_mut().enumerate() {
        path.steps.sort_unstable_by_key(|&id| ranks[id]);
        let steps = path.steps.iter().copied().map(LineStep::Pooled);
        trie.add(steps.chain([LineStep::Success(number)]));
    }
    let mut vars = Vars::default();
    let root = vars.add(Kind::Operation);
    let renamed = vec![root; pool.vars.len()];
    let mut writer = ScopeWriter { pool: &pool, trie: &trie, vars, renamed };
    let body = writer.scope(Scope::new(), Branch::TOP, 0)?;
    Ok(Matcher { name: None, vars: writer.vars, root, body, span })
}

struct ScopeWriter<'a> {
    pool: &'a Pool,
    trie: &'a Trie<LineStep>,
    vars: Vars,
    /// For each variable of the pool, its copy in the branch at hand. The root is in all branches.
    renamed: Vec<Var>,
}

impl ScopeWriter<'_> {
    /// Adds to `scope` all that follows a branch.
    fn scope(
        &mut self,
        mut scope: Scope,
        mut at: Branch,
        depth: usize,
    ) -> Result<Scope, Diagnostic> {
        loop {
            let mut branches = Vec::new();
            for (branch, &step) in self.trie.below(at).rev() {
                match step {
                    LineStep::Pooled(id) => branches.push((branch, id)),
                    LineStep::Success(path) => {
                        let Spanned { node, span } = self.pool.paths[path].success.clone();
                        scope.push(self.copy(Step::Success(node), span));
                    }
                }
            }
            branches.reverse();
            // The last branch needs no `try`, but looks better with one beside others.
            let loops = branches.iter().take_while(|it| self.pool.steps[it.1].is_loop()).count();
            let inline = if loops + 1 == branches.len() { branches.pop() } else { None };
            let start = scope.len();
            for (branch, id) in branches {
                scope.push(self.branch(branch, id, depth + 1)?);
            }
            let Some((next, id)) = inline else {
                let branches = scope.split_off(start);
                scope.extend(form_switches(branches));
                return Ok(scope);
            };
            scope.push(self.step(id));
            at = next;
        }
    }

    /// A branch as a loop or a `try`, so that its failure leaves the others alone.
    fn branch(
        &mut self,
        at: Branch,
        id: StepId,
        depth: usize,
    ) -> Result<Spanned<Step>, Diagnostic> {
        let mut first = self.step(id);
        let span = first.span;
        matcher::check_nesting(depth, span)?;
        if let Step::ForEach { body, .. } = &mut first.node {
            *body = self.scope(Scope::new(), at, depth)?;
            return Ok(first);
        }
        Ok(Spanned::new(Step::Try(self.scope(vec![first], at, depth)?), span))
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
