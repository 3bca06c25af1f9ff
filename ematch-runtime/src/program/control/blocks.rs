//! Regions of several blocks: branches whose target is known, dead blocks, and chains of blocks.

use super::Editor;
use crate::hash::{HashMap, IndexSet};
use crate::ir::{Action, BlockId, Module, OpId, Position, RegionId, Selector, ValueId};

/// An edge is followed through at most so many empty blocks, which may form a cycle.
const MAX_EMPTY_BLOCKS: usize = 8;

/// A block, and the values for its arguments.
type Edge = (BlockId, Vec<ValueId>);

fn successors(module: &Module, block: BlockId) -> &[BlockId] {
    module.last_op(block).map_or(&[], |op| module[op].successors())
}

/// Whether a block has an address, by which it can be reached without an edge.
pub(super) fn has_label(module: &Module, block: BlockId) -> bool {
    let is_bare = |&op: &OpId| {
        module[op].results().is_empty()
            && module[op].operands.is_empty()
            && module[op].next().is_some()
    };
    module.ops(block).filter(is_bare).any(|op| matches!(module.action(op), Some(Action::Label)))
}

impl Editor<'_> {
    pub(super) fn simplify_blocks(&mut self, region: RegionId) {
        let blocks = self.module.blocks(region).to_vec();
        for &block in &blocks {
            self.module.last_op(block).map(|terminator| self.fold_branch(terminator));
        }

        let labelled: IndexSet<_> =
            blocks.iter().copied().filter(|&it| has_label(self.module, it)).collect();
        let mut reached: IndexSet<_> = blocks[..1].iter().chain(&labelled).copied().collect();
        let mut edges_to = HashMap::<BlockId, usize>::default();
        let mut next = 0;
        while let Some(&block) = reached.get_index(next) {
            for &successor in successors(self.module, block) {
                *edges_to.entry(successor).or_default() += 1;
                reached.insert(successor);
            }
            next += 1;
        }
        // A labelled block without an edge to it may use a value of any block.
        let has_stray_label =
            labelled.iter().any(|it| *it != blocks[0] && !edges_to.contains_key(it));
        if has_stray_label {
            return;
        }

        for &block in &reached {
            while let Some((terminator, (target, values))) = self.plain_jump(block)
                && target != block
                && edges_to[&target] == 1
                && !labelled.contains(&target)
                && self.may_replace(self.module.arguments(target))
            {
                let arguments = self.module.arguments(target).to_vec();
                self.replace(&arguments, &values);
                self.transaction.remove(self.module, terminator);
                while let Some(op) = self.module.first_op(target) {
                    self.transaction.move_op(self.module, op, Position::End(block));
                }
            }
        }
        let (kept, gone): (Vec<_>, Vec<_>) = blocks
            .iter()
            .partition(|&&it| reached.contains(&it) && self.module.first_op(it).is_some());
        for &block in &gone {
            while let Some(op) = self.module.last_op(block) {
                self.transaction.remove(self.module, op);
            }
        }
        if !gone.is_empty() {
            self.transaction.set_blocks(self.module, region, kept);
        }
    }

    /// The terminator of a block and its edge, if it is a jump that carries no attributes.
    fn plain_jump(&self, block: BlockId) -> Option<(OpId, Edge)> {
        let terminator = self.module.last_op(block)?;
        let op = &self.module[terminator];
        let &[target] = op.successors() else { return None };
        let is_jump = op.properties.is_empty()
            && op.attributes.is_empty()
            && matches!(self.module.action(terminator), Some(Action::Branch(it)) if matches!(it.selector, Selector::Always));
        is_jump.then(|| (terminator, (target, self.operands(terminator))))
    }

    /// Where an edge leads, past the blocks that have no arguments and only jump.
    fn follow(&self, mut edge: Edge) -> Edge {
        for _ in 0..MAX_EMPTY_BLOCKS {
            let is_empty =
                edge.1.is_empty() && self.module.first_op(edge.0) == self.module.last_op(edge.0);
            let Some((_, next)) = is_empty.then(|| self.plain_jump(edge.0)).flatten() else {
                break;
            };
            edge = next;
        }
        edge
    }

    /// Makes a jump of a branch whose arm is known, or whose edges all lead to one block.
    fn fold_branch(&mut self, terminator: OpId) -> Option<()> {
        let Action::Branch(branch) = self.module.action(terminator)? else { return None };
        let (jump, select, operands) =
            (branch.jump?.clone(), branch.select.cloned(), self.operands(terminator));
        let targets = self.module[terminator].successors().iter();
        let mut edges = targets
            .zip(&branch.edges)
            .map(|(&target, edge)| (target, operands[edge.clone()].to_vec()));
        let (target, values) = match self.known_arm(terminator, &branch.selector) {
            Some(arm) => edges.nth(arm)?,
            None => {
                let (targets, arms): (Vec<_>, Vec<_>) = edges.map(|edge| self.follow(edge)).unzip();
                let target =
                    Some(targets[0]).filter(|first| targets.iter().all(|it| it == first))?;
                (target, self.choose(terminator, select, &arms)?)
            }
        };
        let jump = self.draft(terminator, &jump, |new| {
            new.operands.extend(values);
            new.successors.push(target);
        });
        self.insert(terminator, jump);
        self.transaction.remove(self.module, terminator);
        Some(())
    }
}
