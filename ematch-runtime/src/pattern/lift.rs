//! From `pdl_interp` back to `match`, so that a matcher from any lowering can be planned as a tree.
//!
//! A test is a `try` if everything that follows its success ends up at its failure block. The walk
//! proves this as it goes: it follows each side until it meets the block where that side must end,
//! and gives up if it leaves the region first, or meets a block twice.

use crate::hash::HashSet;
use crate::ir::Span;

use super::matcher::{self, Matcher, Rewriter, Scope, Step};
use super::pdl_interp::{self, BlockId, Function, Terminator};
use super::{Case, MAX_NESTING, Question, Spanned, Switch, Var};

/// A program that records the same matches in the same order, if one can be proved to.
///
/// The tree checks for null only where the original does, so unlike one from `pdl` it may use a
/// variable that is null. The `loc`, `root` and `generatedOps` of a match are dropped.
pub fn lift(program: &pdl_interp::Program) -> Option<matcher::Program> {
    let matchers = vec![lift_matcher(&program.matcher)?];
    let rewriters = program.rewriters.iter().map(lift_rewriter).collect::<Option<_>>()?;
    Some(matcher::Program { matchers, rewriters })
}

fn lift_rewriter(function: &Function) -> Option<Rewriter> {
    let mut body = Vec::new();
    let mut block = &function[BlockId::ENTRY];
    loop {
        body.extend_from_slice(&block.instructions);
        match block.terminator.node {
            Terminator::Branch(next) => block = &function[next],
            Terminator::Finalize => break,
            _ => return None,
        }
    }
    let Function { name, vars, arguments, span, .. } = function;
    let (name, vars, arguments) = (name.clone(), vars.clone(), arguments.clone());
    Some(Rewriter { name, vars, arguments, body, span: *span })
}

fn lift_matcher(function: &Function) -> Option<Matcher> {
    let root = *function.arguments.first()?;
    let mut lifter = Lifter {
        function,
        destinations: vec![None; function.blocks.len()],
        visited: vec![false; function.blocks.len()],
        visible: vec![false; function.vars.len()],
    };
    let body = lifter.scope(Scope::new(), &[root], BlockId::ENTRY, Destination::Exit, 0)?;
    let (name, vars) = (Some(function.name.clone()), function.vars.clone());
    Some(Matcher { name, vars, root, body, span: function.span })
}

/// Where a branch leads once the blocks that do nothing are skipped.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Block(BlockId),
    /// The end of the loop's iteration, or outside any loop of the function.
    Exit,
}

struct Lifter<'a> {
    function: &'a Function,
    destinations: Vec<Option<Destination>>,
    visited: Vec<bool>,
    /// Whether the tree so far defines each variable in the scope at hand or one around it.
    visible: Vec<bool>,
}

impl Lifter<'_> {
    fn destination(&mut self, mut id: BlockId) -> Destination {
        let mut skipped = Vec::new();
        let destination = loop {
            let block = &self.function[id];
            match (self.destinations[id.index()], &block.terminator.node) {
                (Some(known), _) => break known,
                _ if !block.instructions.is_empty() => break Destination::Block(id),
                (_, Terminator::Branch(next)) => skipped.push(std::mem::replace(&mut id, *next)),
                _ if is_exit(block) => break Destination::Exit,
                _ => break Destination::Block(id),
            }
        };
        skipped.into_iter().for_each(|id| self.destinations[id.index()] = Some(destination));
        destination
    }

    /// Adds to `scope` all that runs from `start` up to `end`. Its owner defines `given`.
    fn scope(
        &mut self,
        mut scope: Scope,
        given: &[Var],
        start: BlockId,
        end: Destination,
        depth: usize,
    ) -> Option<Scope> {
        if depth > MAX_NESTING {
            return None;
        }
        self.show(given, true);
        let mut next = self.destination(start);
        while next != end {
            let Destination::Block(id) = next else { return None };
            if std::mem::replace(&mut self.visited[id.index()], true) {
                return None;
            }
            for instruction in &self.function[id].instructions {
                self.push(&mut scope, Step::Do(instruction.node.clone()), instruction.span)?;
            }
            next = self.terminator(id, &mut scope, end, depth)?;
        }
        self.show(given, false);
        scope.iter().for_each(|step| self.show(step.node.results(), false));
        Some(scope)
    }

    /// Adds the steps for a block's terminator, and says where the scope goes on.
    fn terminator(
        &mut self,
        id: BlockId,
        scope: &mut Scope,
        end: Destination,
        depth: usize,
    ) -> Option<Destination> {
        let block = &self.function[id];
        let span = block.terminator.span;
        let next = match &block.terminator.node {
            Terminator::Continue | Terminator::Finalize => {
                return is_exit(block).then_some(Destination::Exit);
            }
            Terminator::Branch(next) => next,
            Terminator::RecordMatch(record, next) => {
                self.push(scope, Step::Success(record.success.clone()), span)?;
                next
            }
            Terminator::Test { test, on_true, on_false } if self.destination(*on_false) == end => {
                self.push(scope, Step::Test(test.clone()), span)?;
                on_true
            }
            Terminator::Test { test, on_true, on_false } => {
                let (mut body, failure) = (Scope::new(), self.destination(*on_false));
                self.push(&mut body, Step::Test(test.clone()), span)?;
                let body = self.scope(body, &[], *on_true, failure, depth + 1)?;
                self.push(scope, Step::Try(body), span)?;
                on_false
            }
            Terminator::Switch(switch, default) => {
                self.switch(switch, *default, scope, span, depth + 1)?;
                default
            }
            &Terminator::ForEach { element, range, body, ref exit } => {
                let body =
                    self.scope(Scope::new(), &[element], body, Destination::Exit, depth + 1)?;
                self.push(scope, Step::ForEach { element, range, body }, span)?;
                self.show(&[element], false);
                exit
            }
        };
        Some(self.destination(*next))
    }

    fn switch(
        &mut self,
        switch: &Switch<BlockId>,
        default: BlockId,
        scope: &mut Scope,
        span: Span,
        depth: usize,
    ) -> Option<()> {
        let &Switch { subject, question, .. } = switch;
        let end = self.destination(default);
        let mut seen = HashSet::<&Case>::default();
        let mut cases = Vec::new();
        for (case, block) in switch.cases.iter().filter(|(case, _)| seen.insert(case)) {
            cases.push((case.clone(), self.scope(Scope::new(), &[], *block, end, depth)?));
        }
        if let Question::Name | Question::Type = question {
            return self.push(scope, Step::Switch(Switch { subject, question, cases }), span);
        }
        // `match` has no such switch, but at most one of these distinct tests passes.
        self.visible[subject.index()].then_some(())?;
        for (case, mut body) in cases {
            body.insert(0, Spanned::new(Step::Test(case.test(subject)), span));
            self.push(scope, Step::Try(body), span)?;
        }
        Some(())
    }

    /// Fails if the step uses what the tree does not define here: the result of a failed constraint.
    fn push(&mut self, scope: &mut Scope, step: Step, span: Span) -> Option<()> {
        step.operands().iter().all(|var| self.visible[var.index()]).then_some(())?;
        self.show(step.results(), true);
        scope.push(Spanned::new(step, span));
        Some(())
    }

    fn show(&mut self, vars: &[Var], is_visible: bool) {
        vars.iter().for_each(|var| self.visible[var.index()] = is_visible);
    }
}

/// Whether a block ends just its own region. A `finalize` in a loop ends more, as no scope can.
fn is_exit(block: &pdl_interp::Block) -> bool {
    match block.terminator.node {
        Terminator::Continue => true,
        Terminator::Finalize => block.enclosing_loop.is_none(),
        _ => false,
    }
}
