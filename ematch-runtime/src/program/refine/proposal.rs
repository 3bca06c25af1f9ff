//! What a refinement sees of a block, and what it proposes.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::arith::Flags;
use crate::hash::HashMap;
use crate::ir::{Attribute, Dictionary, Module, Name, OpId, Poison, Type, ValueId};

/// Rewrites that hold in one direction only, and so cannot be equalities of an e-graph.
///
/// [`Optimizer::refinement`](crate::optimizer::Optimizer::refinement) takes one. Only the built-in
/// library implements this trait.
pub trait Refinement: Send + Sync {
    /// A quick test that spares most calls of `propose`: 0 if an op has nothing to exploit, 1 if it
    /// is worth asking about, 2 if its users are too, and so on.
    #[doc(hidden)]
    fn reach(&self, op: &BlockOp, block: &BlockView<'_>) -> u8;

    /// Terms that may each take the place of `root`: on every input they give a value that `root`
    /// is permitted to give. `reach` is what is left at `root` of the greatest reach that gets there.
    #[doc(hidden)]
    fn propose(&self, root: ValueId, reach: u8, block: &BlockView<'_>) -> Vec<Proposal>;
}

impl<R: Refinement + ?Sized> Refinement for Arc<R> {
    fn reach(&self, op: &BlockOp, block: &BlockView<'_>) -> u8 {
        R::reach(self, op, block)
    }

    fn propose(&self, root: ValueId, reach: u8, block: &BlockView<'_>) -> Vec<Proposal> {
        R::propose(self, root, reach, block)
    }
}

/// An op with one result. It dereferences to its [`Meaning`].
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct BlockOp {
    pub(super) meaning: Rc<Meaning>,
    pub operands: SmallVec<[ValueId; 2]>,
    pub(super) op: OpId,
    /// For each refinement, what is left here of the reach of this op and of those below it.
    pub(super) reach: [u8; REACH_SLOTS],
}

/// The op of `arith` or `math` that an op stands for if there is one, and else the op itself.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Meaning {
    pub name: Name,
    pub properties: Dictionary,
    /// The properties as they are written, with the flags that `arith` lacks.
    pub written_properties: Dictionary,
    /// The flags among `properties`.
    pub flags: Flags,
    /// The value, if it is an `arith.constant`.
    pub constant: Option<Attribute>,
}

impl Deref for BlockOp {
    type Target = Meaning;

    #[inline]
    fn deref(&self) -> &Meaning {
        &self.meaning
    }
}

/// More refinements than this share slots, and are then asked more often than they need be.
pub(super) const REACH_SLOTS: usize = 4;

/// The ops of one block up to some point, and the constants that they use.
#[derive(Debug)]
pub struct BlockView<'a> {
    pub(super) module: &'a Module,
    pub(super) ops: &'a HashMap<ValueId, BlockOp>,
    pub(super) uses: &'a SecondaryMap<ValueId, u32>,
}

impl<'a> BlockView<'a> {
    /// The op that defines a value, if it may be looked into.
    #[inline]
    pub fn op(&self, value: ValueId) -> Option<&'a BlockOp> {
        self.ops.get(&value)
    }

    /// The value of a constant.
    #[inline]
    pub fn constant(&self, value: ValueId) -> Option<&'a Attribute> {
        self.op(value)?.constant.as_ref()
    }

    /// Whether an op is poison only if an operand is.
    pub fn passes_only_operand_poison(&self, op: &BlockOp) -> bool {
        self.module.dialects().op(&self.module[op.op].name).is_some_and(|it| {
            matches!(it.poison(), Poison::Operands | Poison::Select)
                && !op.operands.is_empty()
                && !it.has_poison_flags(&op.written_properties)
        })
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: ValueId) -> &'a Type {
        self.module.type_of(value)
    }

    /// How often the result of an op is used.
    #[inline]
    pub fn uses(&self, value: ValueId) -> u32 {
        self.uses.get(value).copied().unwrap_or(0)
    }

    /// Whether the result of an op has more than one use.
    #[inline]
    pub fn is_shared(&self, value: ValueId) -> bool {
        self.uses(value) > 1
    }
}

/// An operand in a [`Proposal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A value that the replaced op depends on.
    Old(ValueId),
    /// The result of a proposed op, by its number.
    New(usize),
}

/// A new op of `arith` or `math`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ProposedOp {
    pub(super) name: &'static str,
    pub(super) operands: SmallVec<[Operand; 2]>,
    pub(super) attributes: SmallVec<[(Name, Attribute); 1]>,
    pub(super) ty: Type,
}

/// A term to put in the place of a value.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// Each after its operands.
    pub(super) ops: Vec<ProposedOp>,
    pub(super) result: Operand,
}

/// Collects the ops of a [`Proposal`].
#[derive(Debug, Default)]
pub struct ProposalBuilder(Vec<ProposedOp>);

impl ProposalBuilder {
    /// Adds an op, unless an equal one is there.
    pub fn add(
        &mut self,
        name: &'static str,
        operands: &[Operand],
        attributes: impl IntoIterator<Item = (&'static str, Attribute)>,
        ty: &Type,
    ) -> Operand {
        let attributes = attributes.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let op = ProposedOp { name, operands: operands.into(), attributes, ty: ty.clone() };
        Operand::New(self.0.iter().position(|it| *it == op).unwrap_or_else(|| {
            self.0.push(op);
            self.0.len() - 1
        }))
    }

    /// The proposal to use `result`.
    pub fn finish(self, result: Operand) -> Proposal {
        Proposal { ops: self.0, result }
    }
}
