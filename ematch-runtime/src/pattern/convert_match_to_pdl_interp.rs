//! `convert-match-to-pdl-interp`: scopes become blocks.
//!
//! Every scope has a failure block, to which its failed tests and its end branch. Blocks are
//! numbered as they are created, and never merged.

use crate::ir::{Diagnostic, Name, Span};

use super::matcher::{self, Matcher, Rewriter, Step};
use super::pdl_interp::{self, Block, BlockId, Function, Match, Terminator};
use super::{Case, Instruction, Kind, Query, Spanned, Success, Switch, Test, Var, Vars};

/// One function that runs the matchers in order, and one per rewriter. A success whose rewriter is
/// not in the program is taken to create no op.
pub fn convert_match_to_pdl_interp(
    program: matcher::Program,
) -> Result<pdl_interp::Program, Diagnostic> {
    let generated_ops: Vec<_> = program.rewriters.iter().map(generated_ops).collect();
    let matcher = matcher_function(program.matchers, &generated_ops)?;
    let rewriters = program.rewriters.into_iter().map(rewriter_function);
    Ok(pdl_interp::Program { matcher, rewriters: rewriters.collect::<Result<_, _>>()? })
}

fn generated_ops(rewriter: &Rewriter) -> Vec<Name> {
    let names = rewriter.body.iter().filter_map(|instruction| match &instruction.node {
        Instruction::CreateOperation(_, new) => Some(new.name.clone()),
        _ => None,
    });
    names.collect()
}

fn rewriter_function(rewriter: Rewriter) -> Result<Function, Diagnostic> {
    let Rewriter { name, vars, arguments, body, span } = rewriter;
    for instruction in &body {
        instruction.node.check_not_foreign(instruction.span)?;
    }
    let terminator = Spanned::new(Terminator::Finalize, span);
    let blocks = vec![Block { enclosing_loop: None, instructions: body, terminator }];
    Ok(Function { name, vars, arguments, blocks, span })
}

fn matcher_function(
    matchers: Vec<Matcher>,
    generated_ops: &[Vec<Name>],
) -> Result<Function, Diagnostic> {
    let span = matchers.first().map_or(Span::UNKNOWN, |matcher| matcher.span);
    let mut vars = Vars::default();
    let root = vars.add(Kind::Operation);
    let mut builder = BlockBuilder {
        generated_ops,
        vars,
        root,
        renamed: Vec::new(),
        blocks: Vec::new(),
        locations: vec![root],
        span,
    };
    let (mut entry, finalize) = (builder.block(None), builder.block(None));
    builder.end(entry, Terminator::Branch(finalize));
    let count = matchers.len();
    for (index, matcher) in matchers.into_iter().enumerate() {
        builder.span = matcher.span;
        let failure = if index + 1 < count { builder.block(None) } else { finalize };
        let rename = |(var, kind)| if var == matcher.root { root } else { builder.vars.add(kind) };
        builder.renamed = matcher.vars.iter().map(rename).collect();
        builder.scope(matcher.body, ScopeState { block: entry, failure, root_name: None })?;
        entry = failure;
    }
    let BlockBuilder { vars, blocks, .. } = builder;
    Ok(Function { name: pdl_interp::MATCHER.into(), vars, arguments: vec![root], blocks, span })
}

/// Where a scope stands, and what it has learnt.
#[derive(Clone)]
struct ScopeState {
    /// The block being filled.
    block: BlockId,
    failure: BlockId,
    root_name: Option<Name>,
}

struct BlockBuilder<'a> {
    generated_ops: &'a [Vec<Name>],
    vars: Vars,
    root: Var,
    /// The function's variable for each of the matcher at hand.
    renamed: Vec<Var>,
    blocks: Vec<Block>,
    /// The ops found on the way here.
    locations: Vec<Var>,
    /// Of the step at hand.
    span: Span,
}

impl BlockBuilder<'_> {
    /// A new block, which ends the function until it is given another terminator.
    fn block(&mut self, enclosing_loop: Option<BlockId>) -> BlockId {
        let terminator = Spanned::new(Terminator::Finalize, self.span);
        self.blocks.push(Block { enclosing_loop, instructions: Vec::new(), terminator });
        BlockId(self.blocks.len() as u32 - 1)
    }

    fn block_beside(&mut self, block: BlockId) -> BlockId {
        self.block(self.blocks[block.index()].enclosing_loop)
    }

    fn end(&mut self, block: BlockId, terminator: Terminator) {
        self.blocks[block.index()].terminator = Spanned::new(terminator, self.span);
    }

    fn scope(&mut self, steps: matcher::Scope, mut at: ScopeState) -> Result<(), Diagnostic> {
        let outer_locations = self.locations.len();
        let mut steps = steps.into_iter();
        while let Some(Spanned { node: mut step, span }) = steps.next() {
            self.span = span;
            self.rename(&mut step);
            let next = match step {
                Step::Do(instruction) => self.instruction(instruction, at.block)?,
                Step::Test(test) => self.test(test, &mut at),
                Step::Success(success) => self.success(success, &at),
                step => self.branching(step, &at, steps.len() == 0)?,
            };
            at.block = next;
        }
        if at.block != at.failure {
            self.end(at.block, Terminator::Branch(at.failure));
        }
        self.locations.truncate(outer_locations);
        Ok(())
    }

    fn rename(&self, step: &mut Step) {
        step.map_operands(|var| self.renamed[var.index()]);
        for result in step.results_mut() {
            *result = self.renamed[result.index()];
        }
    }

    fn note_locations(&mut self, found: &[Var]) {
        self.locations.extend(found.iter().filter(|&&var| self.vars[var] == Kind::Operation));
    }

    fn instruction(&mut self, it: Instruction, block: BlockId) -> Result<BlockId, Diagnostic> {
        it.check_not_foreign(self.span)?;
        if let Instruction::Let(_, Query::DefiningOp(_)) | Instruction::Rewrite(_) = it {
            self.note_locations(it.results());
        }
        self.blocks[block.index()].instructions.push(Spanned::new(it, self.span));
        Ok(block)
    }

    fn test(&mut self, test: Test, at: &mut ScopeState) -> BlockId {
        match &test {
            Test::Name(op, name) if *op == self.root => at.root_name = Some(name.clone()),
            Test::Constraint { call, .. } => self.note_locations(&call.results),
            _ => {}
        }
        let on_true = self.block_beside(at.block);
        self.end(at.block, Terminator::Test { test, on_true, on_false: at.failure });
        on_true
    }

    fn success(&mut self, success: Success, at: &ScopeState) -> BlockId {
        let generated_ops = self.generated_ops.get(success.rewriter.index());
        let record = Match {
            generated_ops: generated_ops.cloned().unwrap_or_default(),
            success,
            locations: self.locations.clone(),
            root_name: at.root_name.clone(),
        };
        let next = self.block_beside(at.block);
        self.end(at.block, Terminator::RecordMatch(Box::new(record), next));
        next
    }

    /// Lowers a step that owns scopes, and gives the block after it.
    fn branching(
        &mut self,
        step: Step,
        at: &ScopeState,
        is_last: bool,
    ) -> Result<BlockId, Diagnostic> {
        let needs_block = !is_last || matches!(step, Step::Try(_));
        let after = if needs_block { self.block_beside(at.block) } else { at.failure };
        let inner = ScopeState { failure: after, ..at.clone() };
        match step {
            Step::Try(body) => self.scope(body, inner)?,
            Step::Switch(switch) => self.switch(switch, &inner)?,
            Step::ForEach { element, range, body: steps } => {
                let (body, failure) = (self.block(Some(at.block)), self.block(Some(at.block)));
                self.end(failure, Terminator::Continue);
                self.end(at.block, Terminator::ForEach { element, range, body, exit: after });
                let outer_locations = self.locations.len();
                self.note_locations(&[element]);
                self.scope(steps, ScopeState { block: body, failure, ..inner })?;
                self.locations.truncate(outer_locations);
            }
            Step::Do(_) | Step::Test(_) | Step::Success(_) => unreachable!("these own no scope"),
        }
        Ok(after)
    }

    fn switch(
        &mut self,
        switch: Switch<matcher::Scope>,
        at: &ScopeState,
    ) -> Result<(), Diagnostic> {
        let Switch { subject, question, cases } = switch;
        let targets: Vec<(Case, BlockId)> =
            cases.iter().map(|(case, _)| (case.clone(), self.block_beside(at.block))).collect();
        let blocks: Vec<BlockId> = targets.iter().map(|&(_, block)| block).collect();
        let switch = Switch { subject, question, cases: targets };
        self.end(at.block, Terminator::Switch(switch, at.failure));
        for ((case, steps), block) in cases.into_iter().zip(blocks) {
            let root_name = match case {
                Case::Name(name) if subject == self.root => Some(name),
                _ => at.root_name.clone(),
            };
            self.scope(steps, ScopeState { block, failure: at.failure, root_name })?;
        }
        Ok(())
    }
}
