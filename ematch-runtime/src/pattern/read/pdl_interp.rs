//! `pdl_interp.func`, whoever made it. Attributes that the dialect does not define are ignored.

use crate::hash::HashMap;
use crate::ir::{self, Diagnostic, Module, OpId};
use crate::pattern::matcher::check_nesting;
use crate::pattern::pdl_interp::{Block, BlockId, Function, Match, Terminator};
use crate::pattern::{Kind, Symbols};

use super::op::{Values, View, array, name};
use super::{Result, instruction};

/// Reads a `pdl_interp.func`, and adds the rewriters that it names to `symbols`.
pub fn function(module: &Module, op: OpId, symbols: &mut Symbols) -> Result<Function> {
    let values = Values::new(module);
    let mut reader = FunctionReader { values, symbols, ids: HashMap::default(), found: Vec::new() };
    let header = reader.values.view(op)?;
    let (_, arguments) = reader.values.body(op)?;
    reader.add_region(&header, None, 0)?;
    let mut blocks = Vec::new();
    while blocks.len() < reader.found.len() {
        blocks.push(reader.block(BlockId(blocks.len() as u32))?);
    }
    check_no_cycle(&blocks)?;
    let name = header.required("sym_name", name)?;
    Ok(Function { name, vars: reader.values.vars, arguments, blocks, span: header.op.span })
}

/// A block that has a number, and may not have been read yet.
#[derive(Clone, Copy)]
struct Found {
    block: ir::BlockId,
    enclosing_loop: Option<BlockId>,
    depth: usize,
}

struct FunctionReader<'a> {
    values: Values<'a>,
    symbols: &'a mut Symbols,
    ids: HashMap<ir::BlockId, BlockId>,
    found: Vec<Found>,
}

impl FunctionReader<'_> {
    /// Numbers the blocks of an op that has a body, and gives the first.
    fn add_region(
        &mut self,
        owner: &View<'_>,
        enclosing_loop: Option<BlockId>,
        depth: usize,
    ) -> Result<BlockId> {
        check_nesting(depth, owner.op.span)?;
        let (module, entry) = (self.values.module, BlockId(self.found.len() as u32));
        for (index, &block) in module.blocks(owner.op.regions()[0]).iter().enumerate() {
            if index > 0 && !module.arguments(block).is_empty() {
                return Err(owner.error("may have arguments only on its first block"));
            }
            if module.last_op(block).is_none() {
                return Err(owner.error("has a block without a terminator"));
            }
            self.ids.insert(block, BlockId(self.found.len() as u32));
            self.found.push(Found { block, enclosing_loop, depth });
        }
        Ok(entry)
    }

    fn block(&mut self, id: BlockId) -> Result<Block> {
        let Found { block, enclosing_loop, .. } = self.found[id.index()];
        let module = self.values.module;
        let mut instructions = Vec::new();
        for op in module.ops(block) {
            let ir::Op { name, span, .. } = &module[op];
            if !matches!(name.dialect(), "pdl_interp" | "ematch") {
                let message = format!("'{name}' op is not allowed in a `pdl_interp.func`");
                return Err(Diagnostic::error(*span, message));
            }
            let view = self.values.view(op)?;
            if view.op.next().is_none() {
                let terminator = view.spanned(self.terminator(op, &view, id)?);
                return Ok(Block { enclosing_loop, instructions, terminator });
            }
            instructions.push(view.spanned(instruction::instruction(&view, &self.values.vars)?));
        }
        unreachable!("a block that has a number is not empty")
    }

    fn terminator(&mut self, op: OpId, view: &View<'_>, id: BlockId) -> Result<Terminator> {
        let Found { enclosing_loop, depth, .. } = self.found[id.index()];
        let is_beside = |it: &BlockId| self.found[it.index()].enclosing_loop == enclosing_loop;
        let successors = view.op.successors().iter();
        let successors = successors.map(|block| self.ids.get(block).copied().filter(is_beside));
        let successors: Option<Vec<_>> = successors.collect();
        let successors = successors.ok_or_else(|| view.error("branches out of its region"))?;
        Ok(match (view.signature(), &successors[..]) {
            (("finalize", [], []), []) => Terminator::Finalize,
            (("continue", [], []), []) if enclosing_loop.is_some() => Terminator::Continue,
            (("branch", [], []), &[next]) => Terminator::Branch(next),
            (("record_match", _, []), &[next]) => {
                Terminator::RecordMatch(Box::new(self.record(view)?), next)
            }
            (("foreach", &[range], []), &[exit]) => {
                let (_, arguments) = self.values.body(op)?;
                if !range.is_range() || self.values.vars.kinds(&arguments) != [range.element()] {
                    return Err(view.error("must have one argument, an element of its range"));
                }
                let body = self.add_region(view, Some(id), depth + 1)?;
                Terminator::ForEach { element: arguments[0], range: view.operands[0], body, exit }
            }
            ((name, ..), [default, cases @ ..]) if name.starts_with("switch_") => {
                Terminator::Switch(instruction::switch(view, cases.to_vec())?, *default)
            }
            (_, &[on_true, on_false]) => {
                let test = instruction::test(view)?.ok_or_else(|| view.unexpected())?;
                Terminator::Test { test, on_true, on_false }
            }
            _ => return Err(view.error("cannot end this block")),
        })
    }

    fn record(&mut self, view: &View<'_>) -> Result<Match> {
        let [inputs, locations] = view.segments([|_| true, |kind| kind == Kind::Operation])?;
        let generated_ops = view.optional("generatedOps", |names| array(names, name))?;
        Ok(Match {
            success: view.success(inputs, self.symbols)?,
            locations: locations.to_vec(),
            root_name: view.optional("rootKind", name)?,
            generated_ops: generated_ops.unwrap_or_default(),
        })
    }
}

/// No test changes what another sees, so a branch that is taken back once is taken for ever.
fn check_no_cycle(blocks: &[Block]) -> Result<()> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        OnPath,
        Done,
    }
    let mut states = vec![State::Unseen; blocks.len()];
    let successors = |block: usize| blocks[block].terminator.node.successors();
    for start in 0..blocks.len() {
        if states[start] != State::Unseen {
            continue;
        }
        let mut path = vec![(start, successors(start))];
        while let Some((block, pending)) = path.last_mut() {
            states[*block] = State::OnPath;
            match pending.pop().map(|next| (next.index(), states[next.index()])) {
                Some((next, State::Unseen)) => path.push((next, successors(next))),
                Some((_, State::Done)) => {}
                Some((_, State::OnPath)) => {
                    let message = "this branch closes a cycle, so the function can loop for ever; \
                                   only `pdl_interp.foreach` may repeat";
                    return Err(Diagnostic::error(blocks[*block].terminator.span, message));
                }
                None => {
                    states[*block] = State::Done;
                    path.pop();
                }
            }
        }
    }
    Ok(())
}
