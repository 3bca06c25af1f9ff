//! The dominator tree of a region's blocks.
//!
//! This is the Semi-NCA algorithm, with explicit stacks. Blocks are numbered in the pre-order of
//! a depth-first search from the entry, so a block's dominators have lower numbers than it has.

use std::ops::Range;

use smallvec::SmallVec;

use super::{BlockId, Module, RegionId};
use crate::hash::IndexSet;

/// Which blocks of a region lie on every path from its entry to which others.
#[derive(Clone, Debug)]
pub struct Dominance {
    reachable: IndexSet<BlockId>,
    immediate: Vec<usize>,
    /// The places that each block's subtree takes in a pre-order of the dominator tree.
    subtrees: Vec<Range<usize>>,
}

impl Dominance {
    /// Works out the dominators of a region's blocks.
    pub fn new(module: &Module, region: RegionId) -> Self {
        let search = DepthFirstOrder::new(module, region);
        let semi = search.semidominators();
        let mut immediate = search.parents;
        for block in 1..immediate.len() {
            while immediate[block] > semi[block] {
                immediate[block] = immediate[immediate[block]];
            }
        }
        Self { reachable: search.blocks, subtrees: subtrees(&immediate), immediate }
    }

    /// The blocks that the entry reaches, each after its dominators.
    pub fn reachable(&self) -> impl ExactSizeIterator<Item = BlockId> + '_ {
        self.reachable.iter().copied()
    }

    /// Whether a path leads from the entry to a block.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.reachable.contains(&block)
    }

    /// A block's nearest other dominator. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        let number = self.reachable.get_index_of(&block).filter(|&number| number > 0)?;
        Some(self.reachable[self.immediate[number]])
    }

    /// Whether every path to `block` passes `dominator`, as holds when there is no path.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let subtree = |block| Some(&self.subtrees[self.reachable.get_index_of(&block)?]);
        subtree(block).is_none_or(|inner| {
            subtree(dominator).is_some_and(|outer| outer.contains(&inner.start))
        })
    }
}

/// A depth-first search of the control flow.
struct DepthFirstOrder {
    blocks: IndexSet<BlockId>,
    parents: Vec<usize>,
    predecessors: Vec<SmallVec<[usize; 2]>>,
}

impl DepthFirstOrder {
    fn new(module: &Module, region: RegionId) -> Self {
        let count = module.blocks(region).len();
        let mut search = Self {
            blocks: IndexSet::with_capacity_and_hasher(count, Default::default()),
            parents: Vec::with_capacity(count),
            predecessors: Vec::with_capacity(count),
        };
        let mut edges = Vec::from_iter(module.blocks(region).first().map(|&entry| (0, entry)));
        while let Some((from, block)) = edges.pop() {
            let (number, is_new) = search.blocks.insert_full(block);
            if is_new {
                search.parents.push(from);
                search.predecessors.push(SmallVec::new());
                let successors =
                    module.last_op(block).map_or(&[][..], |op| module[op].successors());
                edges.extend(successors.iter().rev().map(|&successor| (number, successor)));
            }
            search.predecessors[number].push(from);
        }
        search
    }

    fn semidominators(&self) -> Vec<usize> {
        let mut semi: Vec<usize> = (0..self.parents.len()).collect();
        // The finished blocks form a forest. `least` is the lowest semidominator on the path from
        // a block up to, but without, its `ancestor`.
        let (mut ancestor, mut least) = (self.parents.clone(), semi.clone());
        let mut path = Vec::new();
        for block in (1..semi.len()).rev() {
            for &predecessor in &self.predecessors[block] {
                let mut top = predecessor;
                while ancestor[top] > block {
                    path.push(top);
                    top = ancestor[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestor[below] = ancestor[top];
                    top = below;
                }
                semi[block] = semi[block].min(least[predecessor]);
            }
            least[block] = semi[block];
        }
        semi
    }
}

fn subtrees(immediate: &[usize]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; immediate.len()];
    for block in (1..immediate.len()).rev() {
        sizes[immediate[block]] += sizes[block];
    }
    // Each range grows to its full size as the block's children are placed.
    let mut subtrees = vec![0..1; immediate.len()];
    for block in 1..immediate.len() {
        let start = subtrees[immediate[block]].end;
        subtrees[immediate[block]].end += sizes[block];
        subtrees[block] = start..start + 1;
    }
    subtrees
}
