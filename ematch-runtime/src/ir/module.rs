//! The mutable IR: arenas of ops, blocks, regions and values.
//!
//! A value does not list its uses. Passes replace values in bulk, with one walk, so reading a file
//! pays nothing for lists that few passes need. A caller that erases an op must update its users.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use slotmap::{SlotMap, new_key_type};

use super::op::Control;
use super::property_places::{PropertyPlaces, UndescribedProperties};
use super::text::{AliasNames, Resources};
use super::{Attribute, Diagnostic, Dialects, Error, NewOp, Op, Source, Span, Type};

new_key_type! {
    /// An op of a [`Module`].
    pub struct OpId;
    /// A block of a [`Module`].
    pub struct BlockId;
    /// A region of a [`Module`].
    pub struct RegionId;
    /// A value of a [`Module`].
    pub struct ValueId;
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// An op's result, and its number.
    Result(OpId, u32),
    /// A block's argument, and its number.
    Argument(BlockId, u32),
}

/// Where to put an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Just before an op.
    Before(OpId),
    /// Just after an op.
    After(OpId),
    /// First in a block.
    Start(BlockId),
    /// Last in a block.
    End(BlockId),
}

#[derive(Clone, Debug)]
struct Value {
    ty: Type,
    definition: Definition,
}

#[derive(Clone, Debug, Default)]
struct Block {
    arguments: Vec<ValueId>,
    /// Where the first arguments stand in the source.
    argument_spans: smallvec::SmallVec<[Span; 4]>,
    region: RegionId,
    first: Option<OpId>,
    last: Option<OpId>,
}

#[derive(Clone, Debug, Default)]
struct Region {
    blocks: Vec<BlockId>,
    owner: Option<OpId>,
}

/// A program: a `builtin.module` op and all that it holds.
#[derive(Clone, Debug)]
pub struct Module {
    ops: SlotMap<OpId, Op>,
    values: SlotMap<ValueId, Value>,
    blocks: SlotMap<BlockId, Block>,
    regions: SlotMap<RegionId, Region>,
    argument_locations: slotmap::SparseSecondaryMap<ValueId, Attribute>,
    root: OpId,
    dialects: Dialects,
    source: Source,
    /// What the `{-# … #-}` trailer of the file held.
    pub(super) resources: Resources,
    /// Whether the file had no outermost module of its own.
    pub(super) is_root_implicit: bool,
    pub(super) property_places: PropertyPlaces,
    pub(super) undescribed_properties: UndescribedProperties,
    pub(super) alias_names: Arc<AliasNames>,
    /// The warnings from reading the file.
    pub(super) warnings: Vec<Diagnostic>,
}

/// Structure. These methods serve ematch's own layers and are not a stable API.
#[doc(hidden)]
impl Module {
    /// A module with one empty block. Spans refer to `source`.
    pub fn empty(dialects: Dialects, source: Source) -> Self {
        let mut module = Self {
            ops: SlotMap::default(),
            values: SlotMap::default(),
            blocks: SlotMap::default(),
            regions: SlotMap::default(),
            argument_locations: slotmap::SparseSecondaryMap::default(),
            root: OpId::default(),
            dialects,
            source,
            resources: Resources::default(),
            is_root_implicit: false,
            property_places: PropertyPlaces::default(),
            undescribed_properties: UndescribedProperties::default(),
            alias_names: Arc::default(),
            warnings: Vec::new(),
        };
        let region = module.create_region();
        module.append_block(region);
        let root = NewOp::new("builtin.module", Span::at(0));
        module.root = module.create_op(NewOp { regions: vec![region], ..root });
        module
    }

    /// The outermost op.
    pub fn root(&self) -> OpId {
        self.root
    }

    /// Makes an op the outermost one, and erases the one that was.
    pub fn set_root(&mut self, op: OpId) {
        self.detach(op);
        let old = std::mem::replace(&mut self.root, op);
        self.erase(old);
        self.is_root_implicit = false;
    }

    pub fn dialects(&self) -> &Dialects {
        &self.dialects
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// An error that points at an op.
    pub fn error_at(&self, op: OpId, message: impl Into<String>) -> Error {
        self.source.error(Diagnostic::error(self[op].span, message))
    }

    /// Whether an op has not been erased.
    pub fn contains(&self, op: OpId) -> bool {
        self.ops.contains_key(op)
    }

    /// Whether a value has not been erased.
    pub fn contains_value(&self, value: ValueId) -> bool {
        self.values.contains_key(value)
    }

    pub fn type_of(&self, value: ValueId) -> &Type {
        &self.values[value].ty
    }

    /// The type of each value, in no order.
    pub fn all_types(&self) -> impl Iterator<Item = &Type> {
        self.values.values().map(|value| &value.ty)
    }

    /// Each op, in no order, and with those that stand in no block. It is faster than a walk.
    pub fn all_ops(&self) -> impl Iterator<Item = &Op> {
        self.ops.values()
    }

    pub fn definition(&self, value: ValueId) -> Definition {
        self.values[value].definition
    }

    pub fn defining_op(&self, value: ValueId) -> Option<OpId> {
        match self.definition(value) {
            Definition::Result(op, _) => Some(op),
            Definition::Argument(..) => None,
        }
    }

    pub fn arguments(&self, block: BlockId) -> &[ValueId] {
        &self.blocks[block].arguments
    }

    pub fn argument_location(&self, argument: ValueId) -> Option<&Attribute> {
        self.argument_locations.get(argument)
    }

    pub(super) fn argument_spans(&self, block: BlockId) -> &[Span] {
        &self.blocks[block].argument_spans
    }

    pub fn first_op(&self, block: BlockId) -> Option<OpId> {
        self.blocks[block].first
    }

    pub fn last_op(&self, block: BlockId) -> Option<OpId> {
        self.blocks[block].last
    }

    /// The ops directly in a block, in order.
    pub fn ops(&self, block: BlockId) -> impl Iterator<Item = OpId> + '_ {
        std::iter::successors(self.first_op(block), |&op| self[op].next)
    }

    pub fn blocks(&self, region: RegionId) -> &[BlockId] {
        &self.regions[region].blocks
    }

    /// The first block of an op's first region.
    pub fn body(&self, op: OpId) -> Option<BlockId> {
        self.blocks(*self[op].regions().first()?).first().copied()
    }

    pub fn region_of(&self, block: BlockId) -> RegionId {
        self.blocks[block].region
    }

    pub fn owner(&self, region: RegionId) -> Option<OpId> {
        self.regions[region].owner
    }

    /// The op in whose region an op stands.
    pub fn parent(&self, op: OpId) -> Option<OpId> {
        self.owner(self.region_of(self[op].block?))
    }

    /// A region that belongs to no op yet.
    pub fn create_region(&mut self) -> RegionId {
        self.regions.insert(Region::default())
    }

    /// Gives an op one more region, which is empty.
    pub(super) fn add_region(&mut self, op: OpId) -> RegionId {
        let region = self.regions.insert(Region { blocks: Vec::new(), owner: Some(op) });
        self[op].control.get_or_insert_default().regions.push(region);
        region
    }

    pub fn append_block(&mut self, region: RegionId) -> BlockId {
        let block = self.blocks.insert(Block { region, ..Block::default() });
        self.regions[region].blocks.push(block);
        block
    }

    /// Gives a region another list of its blocks, and returns the old one. No block is erased.
    pub fn reorder_blocks(&mut self, region: RegionId, order: Vec<BlockId>) -> Vec<BlockId> {
        std::mem::replace(&mut self.regions[region].blocks, order)
    }

    /// Reorders the blocks of a region, and erases those that `order` leaves out.
    pub fn set_blocks(&mut self, region: RegionId, order: Vec<BlockId>) {
        let kept: crate::hash::HashSet<BlockId> = order.iter().copied().collect();
        for block in std::mem::replace(&mut self.regions[region].blocks, order) {
            if !kept.contains(&block) {
                while let Some(op) = self.first_op(block) {
                    self.erase(op);
                }
                self.free_block(block);
            }
        }
    }

    pub fn add_argument(&mut self, block: BlockId, ty: Type) -> ValueId {
        let definition = Definition::Argument(block, self.arguments(block).len() as u32);
        let value = self.values.insert(Value { ty, definition });
        self.blocks[block].arguments.push(value);
        value
    }

    /// Adds an argument that the source names. All before it must be such arguments too.
    pub(super) fn add_argument_at(&mut self, block: BlockId, ty: Type, span: Span) -> ValueId {
        self.blocks[block].argument_spans.push(span);
        self.add_argument(block, ty)
    }

    pub fn set_argument_location(&mut self, argument: ValueId, location: Attribute) {
        self.argument_locations.insert(argument, location);
    }

    /// Gives the op or block of a definition another list of its values, and returns the old one. No
    /// value is erased.
    pub fn reorder_values(&mut self, of: Definition, order: Vec<ValueId>) -> Vec<ValueId> {
        for (&value, number) in order.iter().zip(0..) {
            self.values[value].definition = match of {
                Definition::Result(op, _) => Definition::Result(op, number),
                Definition::Argument(block, _) => Definition::Argument(block, number),
            };
        }
        match of {
            Definition::Result(op, _) => {
                std::mem::replace(&mut self[op].results, order.into()).into_vec()
            }
            Definition::Argument(block, _) => {
                std::mem::replace(&mut self.blocks[block].arguments, order)
            }
        }
    }

    pub fn add_result(&mut self, op: OpId, ty: Type) -> ValueId {
        let definition = Definition::Result(op, self[op].results.len() as u32);
        let value = self.values.insert(Value { ty, definition });
        self[op].results.push(value);
        value
    }

    /// An op that stands in no block yet. It takes over the regions that `new` lists.
    pub fn create_op(&mut self, new: NewOp) -> OpId {
        let NewOp { regions, successors, .. } = new;
        let has_control = !regions.is_empty() || !successors.is_empty();
        let op = self.ops.insert(Op {
            name: new.name,
            operands: new.operands,
            properties: new.properties,
            attributes: new.attributes,
            span: new.span,
            location: new.location,
            is_as_written: false,
            results: smallvec::SmallVec::new(),
            control: has_control.then(|| Box::new(Control { regions, successors })),
            block: None,
            previous: None,
            next: None,
        });
        for &region in self.ops[op].regions() {
            self.regions[region].owner = Some(op);
        }
        for ty in new.result_types {
            self.add_result(op, ty);
        }
        op
    }

    /// Creates an op and puts it in a block.
    pub fn insert(&mut self, position: Position, new: NewOp) -> OpId {
        let op = self.create_op(new);
        self.move_op(op, position);
        op
    }

    /// Puts an op somewhere, taking it from where it stands.
    pub fn move_op(&mut self, op: OpId, position: Position) {
        if position == Position::Before(op) || position == Position::After(op) {
            return;
        }
        self.detach(op);
        let block_of = |other: OpId| self[other].block.expect("a neighbour stands in a block");
        let (block, previous, next) = match position {
            Position::Before(next) => (block_of(next), self[next].previous, Some(next)),
            Position::After(previous) => (block_of(previous), Some(previous), self[previous].next),
            Position::Start(block) => (block, None, self.first_op(block)),
            Position::End(block) => (block, self.last_op(block), None),
        };
        self.ops[op].block = Some(block);
        self.link(block, previous, Some(op));
        self.link(block, Some(op), next);
    }

    /// Takes an op out of its block, and keeps it.
    pub fn detach(&mut self, op: OpId) {
        if let Some(block) = self.ops[op].block.take() {
            let (previous, next) = (self.ops[op].previous.take(), self.ops[op].next.take());
            self.link(block, previous, next);
        }
    }

    /// Erases an op, its results and all that it holds.
    pub fn erase(&mut self, op: OpId) {
        self.detach(op);
        let mut nested = Vec::new();
        let mut next = Some(op);
        while let Some(op) = next {
            let op = self.ops.remove(op).expect("an op is erased once");
            for &result in op.results() {
                self.values.remove(result);
            }
            for &region in op.regions() {
                for block in self.regions.remove(region).into_iter().flat_map(|it| it.blocks) {
                    nested.extend(self.ops(block));
                    self.free_block(block);
                }
            }
            next = nested.pop();
        }
    }

    fn free_block(&mut self, block: BlockId) {
        for argument in self.blocks.remove(block).into_iter().flat_map(|it| it.arguments) {
            self.values.remove(argument);
        }
    }

    fn link(&mut self, block: BlockId, previous: Option<OpId>, next: Option<OpId>) {
        match previous {
            Some(previous) => self.ops[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.ops[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }
}

#[doc(hidden)]
impl Index<OpId> for Module {
    type Output = Op;

    fn index(&self, op: OpId) -> &Op {
        &self.ops[op]
    }
}

#[doc(hidden)]
impl IndexMut<OpId> for Module {
    fn index_mut(&mut self, op: OpId) -> &mut Op {
        let op = &mut self.ops[op];
        op.is_as_written = false;
        op
    }
}
