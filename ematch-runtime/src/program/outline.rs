//! The ops of a unit in order, and its scopes.
//!
//! An op comes before its regions, and a block after its dominators. A scope is the body of an
//! `equivalence.graph`. It encloses the graphs in it and, if it stands in an ordinary block, also
//! those that it dominates, which can reach its values through its results.

use super::stored::{Graph, has_graph, holds_patterns, is_function, runs_in_order};
use crate::egraph::{ScopeId, Scopes};
use crate::hash::{HashMap, HashSet};
use crate::ir::{BlockId, Dominance, Module, OpId, RegionId, Trait};

/// What is a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scoping {
    /// Each graph.
    Graphs,
    /// Each graph, and each block that `equivalence-insert-graph` would give one.
    Blocks,
}

/// What an op is to the e-graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It stays as it is, but for its operands.
    Opaque,
    /// It is a node.
    Node,
    /// It is an `equivalence.class`.
    Class,
    /// It ends a scope.
    End,
}

/// An op of a unit. Its number is its *position*.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub(super) op: OpId,
    /// The scope that it stands in directly.
    pub(super) scope: Option<ScopeId>,
    /// The position after all that it holds.
    pub(super) after: u32,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Scope {
    /// The graph, or `None` if the scope is an ordinary block.
    pub(super) graph: Option<OpId>,
    pub(super) block: BlockId,
    /// The position of its first op.
    pub(super) start: u32,
    /// The position of its terminator.
    pub(super) end: u32,
    /// Whether it encloses the scopes that it dominates.
    pub(super) is_transparent: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Outline {
    pub(crate) owner: OpId,
    pub(super) sites: Vec<Site>,
    pub(super) scopes: Vec<Scope>,
    pub(super) tree: Scopes,
    /// The owners of the units directly inside this one.
    pub(crate) inner_units: Vec<OpId>,
}

impl Outline {
    pub(crate) fn new(module: &Module, owner: OpId, scoping: Scoping) -> Self {
        let outline = Self {
            owner,
            sites: Vec::with_capacity(32),
            scopes: Vec::new(),
            tree: Scopes::default(),
            inner_units: Vec::new(),
        };
        let ancestors = std::iter::successors(Some(owner), |&op| module.parent(op));
        let wraps = scoping == Scoping::Blocks && { ancestors }.any(|op| is_function(module, op));
        let mut walk = Walk { module, wraps, outline, open: Vec::new() };
        walk.regions(owner);
        walk.outline
    }

    pub(crate) fn has_scopes(&self) -> bool {
        !self.scopes.is_empty()
    }
}

/// It recurses into regions, whose nesting is limited, and nowhere else.
struct Walk<'m> {
    module: &'m Module,
    /// Whether blocks are scopes.
    wraps: bool,
    outline: Outline,
    /// The scopes that enclose the current op, from the outside in.
    open: Vec<ScopeId>,
}

impl Walk<'_> {
    fn position(&self) -> u32 {
        self.outline.sites.len() as u32
    }

    fn regions(&mut self, owner: OpId) {
        let (module, wraps, depth) = (self.module, self.wraps, self.open.len());
        for &region in module[owner].regions() {
            self.wraps = wraps && !has_graph(module, region);
            match *module.blocks(region) {
                [] => {}
                [block] => self.block(owner, block),
                _ => self.blocks_by_dominance(owner, region),
            }
            self.close_down_to(depth);
        }
        self.wraps = wraps;
    }

    fn blocks_by_dominance(&mut self, owner: OpId, region: RegionId) {
        let (blocks, depth) = (self.module.blocks(region), self.open.len());
        let dominance = Dominance::new(self.module, region);
        let mut children = HashMap::<BlockId, Vec<BlockId>>::default();
        for &block in blocks.iter().rev() {
            if let Some(dominator) = dominance.immediate_dominator(block) {
                children.entry(dominator).or_default().push(block);
            }
        }
        let mut stack = vec![(blocks[0], depth)];
        while let Some((block, depth)) = stack.pop() {
            self.close_down_to(depth);
            self.block(owner, block);
            let below = children.remove(&block).unwrap_or_default();
            stack.extend(below.into_iter().map(|child| (child, self.open.len())));
        }
        self.wraps = false;
        for &block in blocks.iter().filter(|&&block| !dominance.is_reachable(block)) {
            self.close_down_to(depth);
            self.block(owner, block);
        }
    }

    /// Leaves open the scopes that dominate the end of the block.
    fn block(&mut self, owner: OpId, block: BlockId) {
        let module = self.module;
        if self.wraps && runs_in_order(module, owner, block) {
            return self.scope(None, block, true);
        }
        for op in module.ops(block) {
            self.op(op, None);
        }
    }

    /// Opens a scope and visits its ops.
    fn scope(&mut self, graph: Option<OpId>, block: BlockId, is_transparent: bool) {
        let (module, start) = (self.module, self.position());
        let id = self.outline.tree.open(start);
        self.outline.scopes.push(Scope { graph, block, start, end: start, is_transparent });
        self.open.push(id);
        let last = module.last_op(block).expect("a scope has a terminator");
        for op in module.ops(block).take_while(|&op| op != last) {
            self.op(op, Some(id));
        }
        let end = self.position();
        self.outline.scopes[id.index()].end = end;
        self.outline.sites.push(Site {
            op: last,
            scope: Some(id),
            after: end + 1,
            role: Role::End,
        });
        self.inside(last);
    }

    fn op(&mut self, op: OpId, scope: Option<ScopeId>) {
        let position = self.position();
        self.outline.sites.push(Site { op, scope, after: position + 1, role: Role::Opaque });
        if !self.module[op].regions().is_empty() {
            match Graph::of(self.module, op).filter(|graph| graph.terminator().is_some()) {
                Some(graph) => self.graph(op, graph, scope.is_some()),
                None => self.inside(op),
            }
            self.outline.sites[position as usize].after = self.position();
        }
    }

    fn graph(&mut self, op: OpId, graph: Graph<'_>, is_in_scope: bool) {
        let (module, depth) = (self.module, self.open.len());
        let types = |values| <[_]>::iter(values).map(|&value| module.type_of(value));
        let is_transparent = !is_in_scope
            && types(graph.yielded()).eq(types(module[op].results()))
            && module.parent(op).is_some_and(|parent| {
                !module.dialects().has_trait(&module[parent].name, Trait::GraphRegions)
            });
        self.scope(Some(op), graph.body(), is_transparent);
        if !is_transparent {
            self.close_down_to(depth);
        }
    }

    fn inside(&mut self, op: OpId) {
        if self.module[op].regions().is_empty() || holds_patterns(self.module, op) {
        } else if may_be_isolated(self.module, op) {
            self.outline.inner_units.push(op);
        } else {
            self.regions(op);
        }
    }

    fn close_down_to(&mut self, depth: usize) {
        for scope in self.open.drain(depth..) {
            self.outline.tree.close(scope);
        }
    }
}

/// An op without a description is safe to enter only if its regions use outer values already.
fn may_be_isolated(module: &Module, op: OpId) -> bool {
    if let Some(description) = module.dialects().op(&module[op].name) {
        return description.has_trait(Trait::Isolated);
    }
    let ops = module.pre_order(op);
    let blocks = ops.iter().flat_map(|&op| module[op].regions()).flat_map(|&it| module.blocks(it));
    let arguments = blocks.flat_map(|&block| module.arguments(block));
    let results = ops[1..].iter().flat_map(|&op| module[op].results());
    let defined: HashSet<_> = arguments.chain(results).collect();
    ops[1..].iter().flat_map(|&op| &module[op].operands).all(|operand| defined.contains(operand))
}
