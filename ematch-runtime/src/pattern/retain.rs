//! Dropping from a program the code of rules that will not run there.

use super::matcher::{self, Program, Rewriter, Scope, Step};
use super::pipeline::CompiledRules;
use super::{RewriterId, Vars, pdl_interp};
use crate::ir::Span;

impl CompiledRules {
    /// Gives the rules these numbers in a larger set, whose other rules get empty rewriters.
    pub fn renumber(&mut self, numbers: &[RewriterId], count: usize) {
        for planned in self.plan.tables.rules.to_mut() {
            planned.rule = numbers[planned.rule.index()];
        }
        for matcher in &mut self.rest.matchers {
            matcher::walk_mut(&mut matcher.body, &mut |step| {
                if let Step::Success(success) = &mut step.node {
                    success.rewriter = numbers[success.rewriter.index()];
                }
            });
        }
        let (vars, arguments, body) = (Vars::default(), Vec::new(), Vec::new());
        let empty = Rewriter { name: "".into(), vars, arguments, body, span: Span::UNKNOWN };
        let own = std::mem::replace(&mut self.rest.rewriters, vec![empty; count]);
        for (number, rewriter) in numbers.iter().zip(own) {
            self.rest.rewriters[number.index()] = rewriter;
        }
    }
}

impl Program {
    /// Drops the steps that lead only to matches of unwanted rules.
    pub fn retain_matches(&mut self, is_wanted: &dyn Fn(RewriterId) -> bool) {
        self.matchers.retain_mut(|matcher| retain(&mut matcher.body, is_wanted));
    }

    /// Empties the rewriters of unwanted rules. The rules keep their numbers.
    pub fn retain_rewriters(&mut self, is_wanted: &dyn Fn(RewriterId) -> bool) {
        let numbered = (0..).map(RewriterId).zip(&mut self.rewriters);
        numbered.filter(|(rule, _)| !is_wanted(*rule)).for_each(|(_, it)| it.body.clear());
    }
}

impl pdl_interp::Program {
    /// Empties the rewriters of unwanted rules. The rules keep their numbers.
    pub fn retain_rewriters(&mut self, is_wanted: &dyn Fn(RewriterId) -> bool) {
        let numbered = (0..).map(RewriterId).zip(&mut self.rewriters);
        for (_, rewriter) in numbered.filter(|(rule, _)| !is_wanted(*rule)) {
            rewriter.blocks.truncate(1);
            for block in &mut rewriter.blocks {
                block.instructions.clear();
                block.terminator.node = pdl_interp::Terminator::Finalize;
            }
        }
    }
}

/// Returns whether the scope still records a match.
fn retain(scope: &mut Scope, is_wanted: &dyn Fn(RewriterId) -> bool) -> bool {
    scope.retain_mut(|step| match &mut step.node {
        Step::Do(_) | Step::Test(_) => true,
        Step::Success(success) => is_wanted(success.rewriter),
        owner => owner.scopes_mut().fold(false, |any, inner| retain(inner, is_wanted) | any),
    });
    let last = scope.iter().rposition(|it| !matches!(it.node, Step::Do(_) | Step::Test(_)));
    scope.truncate(last.map_or(0, |last| last + 1));
    last.is_some()
}
