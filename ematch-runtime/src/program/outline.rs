//! The ops of a unit in order, and its scopes.
//!
//! An op comes before its regions, and a block after its dominators. A scope is the body of an
//! `equivalence.graph`. It encloses the graphs in it and, if it stands in an ordinary block, also
//! those that it dominates, which can reach its values through its results.

use smallvec::SmallVec;

use super::buffers;
use super::stored::{
    Boundary, Graph, defines_before_use, has_graph, holds_patterns, is_function, runs_in_order,
};
use crate::egraph::{Array, HeadId, ScopeId, Scopes};
use crate::hash::{HashMap, HashSet};
use crate::ir::{BlockId, Dominance, Module, OpId, RegionId, Trait, ValueId};

/// What is a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scoping {
    /// Each graph.
    Graphs,
    /// Each graph, and each block that `equivalence-insert-graph` would give one.
    Blocks,
    /// Each block that can run, in a function or not. Nodes then belong to no scope: they *float*,
    /// and are placed after selection.
    Floating,
    /// The same, but for the blocks of bodies, whose ops are then nodes.
    FloatingBodies,
}

impl Scoping {
    fn floats(self) -> bool {
        matches!(self, Self::Floating | Self::FloatingBodies)
    }
}

/// What an op is to the e-graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It stays as it is, but for its operands.
    Opaque,
    /// It is a node.
    Node(HeadId),
    /// It is opaque, and what it holds is no part of this unit, but may use its values.
    Capturing,
    /// It has a body, and becomes a node. Where it does not, it is like a capturing op.
    Computing,
    /// It is an `equivalence.class`.
    Class,
    /// It ends a scope.
    End,
}

impl Role {
    /// Whether the op is no node, and its regions use values of the unit without being part of it.
    pub(super) fn captures(self) -> bool {
        matches!(self, Self::Capturing | Self::Computing)
    }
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
    /// The position of its last op.
    pub(super) end: u32,
    /// The position after all that it dominates. A value that it defines is visible up to there.
    pub(super) reach: u32,
    /// The position of the op that holds it, unless that is the unit's owner.
    pub(super) holder: Option<u32>,
    /// The position of the op from which it is entered: its holder, or the terminator of its
    /// immediate dominator.
    pub(super) entered_from: Option<u32>,
    /// Whether it is the first block of its region.
    pub(super) is_entry: bool,
    /// The scope that is the first block of its region.
    pub(super) region_entry: ScopeId,
    /// Whether a definition must precede its uses, as it need not in a graph region.
    pub(super) is_ordered: bool,
    /// Whether it encloses the scopes that it dominates.
    pub(super) is_transparent: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Outline {
    pub(crate) owner: OpId,
    pub(super) scoping: Scoping,
    pub(super) sites: Array<Site>,
    pub(super) scopes: Vec<Scope>,
    pub(super) tree: Scopes,
    /// The scope of each block that is one, but for the first.
    scope_of: HashMap<BlockId, ScopeId>,
    /// The owners of the units directly inside this one.
    pub(crate) inner_units: Vec<OpId>,
    /// Whether some op has a body, be that a node or not.
    pub(crate) has_bodies: bool,
    /// The ops that are no nodes, for the sake of a buffer. They are found only where nodes float.
    pub(super) kept_for_buffers: HashSet<OpId>,
}

impl Outline {
    pub(crate) fn new(module: &Module, owner: OpId, scoping: Scoping) -> Self {
        let outline = Self {
            owner,
            scoping,
            sites: Array::default(),
            scopes: Vec::with_capacity(1),
            tree: Scopes::default(),
            scope_of: HashMap::default(),
            inner_units: Vec::new(),
            has_bodies: false,
            kept_for_buffers: HashSet::default(),
        };
        let ancestors = std::iter::successors(Some(owner), |&op| module.parent(op));
        let wraps = match scoping {
            Scoping::Graphs => false,
            Scoping::Blocks => { ancestors }.any(|op| is_function(module, op)),
            Scoping::Floating | Scoping::FloatingBodies => true,
        };
        let mut walk = OutlineWalk { module, wraps, outline, holder: None, open: SmallVec::new() };
        walk.regions(owner, None);
        if scoping.floats() {
            buffers::add_users_of_required(module, owner, &mut walk.outline.kept_for_buffers);
        }
        walk.outline
    }

    pub(crate) fn has_scopes(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub(super) fn scope_of(&self, block: BlockId) -> Option<ScopeId> {
        let is_first = block == self.scopes[0].block;
        if is_first { Some(ScopeId(0)) } else { self.scope_of.get(&block).copied() }
    }

    /// The scope in which an op defines a value. A stored graph leaves its terminator outside.
    pub(super) fn home(&self, module: &Module, value: ValueId) -> Option<ScopeId> {
        let op = &module[module.defining_op(value)?];
        self.scope_of(op.block()?).filter(|_| op.next().is_some() || self.scoping.floats())
    }

    /// The position after all that the point before an op dominates.
    pub(super) fn reach(&self, position: u32) -> u32 {
        self.scope_at(position).map_or(position, |scope| scope.reach)
    }

    /// The scope of the op at a position, unless that can never run.
    pub(super) fn scope_at(&self, position: u32) -> Option<&Scope> {
        Some(&self.scopes[self.sites[position as usize].scope?.index()])
    }
}

/// It recurses into regions, whose nesting is limited, and nowhere else.
struct OutlineWalk<'m> {
    module: &'m Module,
    /// Whether blocks are scopes.
    wraps: bool,
    outline: Outline,
    /// The position of the op whose regions are being visited.
    holder: Option<u32>,
    /// The scopes that enclose the current op, from the outside in.
    open: SmallVec<[ScopeId; 4]>,
}

impl OutlineWalk<'_> {
    fn position(&self) -> u32 {
        self.outline.sites.len() as u32
    }

    fn floats(&self) -> bool {
        self.outline.scoping.floats()
    }

    fn regions(&mut self, owner: OpId, position: Option<u32>) {
        let (module, wraps, depth) = (self.module, self.wraps, self.open.len());
        let outer = std::mem::replace(&mut self.holder, position);
        if self.floats() {
            buffers::add_updates(module, owner, &mut self.outline.kept_for_buffers);
        }
        for &region in module[owner].regions() {
            self.wraps = wraps && (self.floats() || !has_graph(module, region));
            match *module.blocks(region) {
                [] => {}
                [block] => self.block(owner, block),
                _ => self.blocks_by_dominance(owner, region),
            }
            self.close_down_to(depth);
        }
        (self.wraps, self.holder) = (wraps, outer);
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
        let is_ordered = self.wraps && runs_in_order(module, owner, block);
        if is_ordered || (self.wraps && self.floats() && module.first_op(block).is_some()) {
            let id = self.scope(None, block, is_ordered);
            let scope = &mut self.outline.scopes[id.index()];
            scope.is_ordered = is_ordered || defines_before_use(module, owner, &[block]);
            return;
        }
        for op in module.ops(block) {
            self.op(op, None);
        }
    }

    /// Opens a scope and visits its ops.
    fn scope(&mut self, graph: Option<OpId>, block: BlockId, has_terminator: bool) -> ScopeId {
        let (module, start) = (self.module, self.position());
        let id = self.outline.tree.open(start);
        let above = self.open.last().map(|it| self.outline.scopes[it.index()]);
        let dominator = above.filter(|it| module.region_of(it.block) == module.region_of(block));
        self.outline.scopes.push(Scope {
            graph,
            block,
            start,
            end: start,
            reach: start,
            holder: self.holder,
            entered_from: dominator.map_or(self.holder, |it| Some(it.end)),
            is_entry: dominator.is_none(),
            region_entry: dominator.map_or(id, |it| it.region_entry),
            is_ordered: true,
            is_transparent: true,
        });
        self.open.push(id);
        self.outline.scope_of.extend((id.index() > 0).then_some((block, id)));
        let mut end = start;
        for op in module.ops(block) {
            end = self.position();
            self.op(op, Some(id));
        }
        self.outline.scopes[id.index()].end = end;
        if has_terminator && self.outline.sites[end as usize].role == Role::Opaque {
            self.outline.sites[end as usize].role = Role::End;
        }
        id
    }

    fn op(&mut self, op: OpId, scope: Option<ScopeId>) {
        let position = self.position();
        self.outline.sites.push(Site { op, scope, after: position + 1, role: Role::Opaque });
        if !self.module[op].regions().is_empty() {
            match Graph::of(self.module, op).filter(|graph| graph.terminator().is_some()) {
                Some(graph) => self.graph(op, graph, scope.is_some()),
                None => self.inside(op, position),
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
        let scope = self.scope(Some(op), graph.body(), true);
        self.outline.scopes[scope.index()].is_transparent = is_transparent;
        if !is_transparent {
            self.close_down_to(depth);
        }
    }

    fn inside(&mut self, op: OpId, position: u32) {
        if holds_patterns(self.module, op) {
            return;
        }
        let boundary = Boundary::of(self.module, op);
        if self.module.has_body(op) {
            self.outline.has_bodies = true;
            if boundary == Boundary::Sealed || self.outline.scoping != Scoping::Floating {
                self.outline.sites[position as usize].role = Role::Computing;
                // A stored body has an e-graph of its own. Otherwise it had one in another round.
                let is_unit = boundary != Boundary::Sealed && !self.floats();
                return self.outline.inner_units.extend(is_unit.then_some(op));
            }
        }
        if matches!(boundary, Boundary::Isolated | Boundary::Closed) {
            self.outline.inner_units.push(op);
        }
        match boundary {
            Boundary::Open => self.regions(op, Some(position)),
            Boundary::Isolated => {}
            Boundary::Closed | Boundary::Sealed => {
                self.outline.sites[position as usize].role = Role::Capturing;
            }
        }
    }

    fn close_down_to(&mut self, depth: usize) {
        let position = self.position();
        for scope in self.open.drain(depth..) {
            self.outline.tree.close(scope);
            self.outline.scopes[scope.index()].reach = position;
        }
    }
}
