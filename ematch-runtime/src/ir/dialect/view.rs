//! An op seen through its description, so that its parts can be reached by name.

use super::description::Ranges;
use super::{OpDescription, Slot, SlotKind};
use crate::ir::{
    Attribute, AttributeKind, BlockId, Diagnostic, Module, Op, OpId, RegionId, Type, ValueId,
};

/// An op that has as many operands, results, regions and successors as its description asks.
pub(in crate::ir) struct OpView<'a> {
    pub module: &'a Module,
    pub id: OpId,
    pub op: &'a Op,
    pub description: &'a OpDescription,
    operands: Ranges,
    results: Ranges,
    regions: Ranges,
    successors: Ranges,
}

/// An error about an op, in MLIR's form: `'arith.addi' op …`.
pub(in crate::ir) fn op_error(op: &Op, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(op.span, format!("'{}' op {message}", op.name))
}

impl<'a> OpView<'a> {
    pub fn new(
        module: &'a Module,
        id: OpId,
        description: &'a OpDescription,
    ) -> Result<Self, Diagnostic> {
        let op = &module[id];
        let ranges = |kind, total| {
            if total == 0 && description.groups(kind).is_empty() {
                return Ok(Ranges::new());
            }
            description.ranges(kind, total, &op.properties).map_err(|fault| op_error(op, fault))
        };
        Ok(Self {
            operands: ranges(SlotKind::Operand, op.operands.len())?,
            results: ranges(SlotKind::Result, op.results().len())?,
            regions: ranges(SlotKind::Region, op.regions().len())?,
            successors: ranges(SlotKind::Successor, op.successors().len())?,
            module,
            id,
            op,
            description,
        })
    }

    /// The values of a group of operands or results. A slot of another kind has none.
    pub fn values(&self, slot: Slot) -> &'a [ValueId] {
        match slot.kind {
            SlotKind::Operand => &self.op.operands[self.operands[slot.index].clone()],
            SlotKind::Result => &self.op.results()[self.results[slot.index].clone()],
            _ => &[],
        }
    }

    /// The values of the group with this name; none if there is no such group.
    pub fn named(&self, name: &str) -> &'a [ValueId] {
        self.description.slot(name).map_or(&[], |slot| self.values(slot))
    }

    pub fn types_of(
        &self,
        values: &'a [ValueId],
    ) -> impl ExactSizeIterator<Item = &'a Type> + Clone + use<'a> {
        let module = self.module;
        values.iter().map(move |&value| module.type_of(value))
    }

    pub fn types(&self, slot: Slot) -> impl ExactSizeIterator<Item = &'a Type> + Clone + use<'a> {
        self.types_of(self.values(slot))
    }

    pub fn property(&self, slot: Slot) -> Option<&'a Attribute> {
        self.op.properties.get(self.description.name_of(slot))
    }

    /// The items of a property that is a dense array.
    pub fn integers(&self, slot: Slot) -> &'a [i128] {
        self.integers_named(self.description.name_of(slot))
    }

    pub fn integers_named(&self, name: &str) -> &'a [i128] {
        match self.op.properties.get(name).map(Attribute::kind) {
            Some(AttributeKind::DenseArray(_, items)) => items,
            _ => &[],
        }
    }

    /// The lists that a group holds, whose sizes are a dense array. They end where it is wrong.
    pub fn segments(
        &self,
        group: Slot,
        sizes: Slot,
    ) -> impl Iterator<Item = &'a [ValueId]> + use<'a> {
        let mut rest = self.values(group);
        self.integers(sizes)
            .iter()
            .map_while(move |&size| rest.split_off(..usize::try_from(size).ok()?))
    }

    /// Requires that a group is made of `count` [`Self::segments`].
    pub fn require_segments(
        &self,
        group: Slot,
        sizes: Slot,
        count: usize,
    ) -> Result<(), Diagnostic> {
        let (found, total) =
            self.segments(group, sizes).fold((0, 0), |(n, sum), it| (n + 1, sum + it.len()));
        let [group_name, sizes_name] = [group, sizes].map(|slot| self.description.name_of(slot));
        self.require(
            [found, self.integers(sizes).len(), total] == [count, count, self.values(group).len()],
            format_args!("attribute '{sizes_name}' must divide '{group_name}' into {count} lists"),
        )
    }

    pub fn regions(&self, slot: Slot) -> &'a [RegionId] {
        &self.op.regions()[self.regions[slot.index].clone()]
    }

    /// The first block of the first region of a group.
    pub fn entry(&self, slot: Slot) -> Option<BlockId> {
        self.module.blocks(*self.regions(slot).first()?).first().copied()
    }

    pub fn successors(&self, slot: Slot) -> &'a [BlockId] {
        &self.op.successors()[self.successors[slot.index].clone()]
    }

    /// Checks that each declared property is there if it must be, and is of its kind.
    pub fn check_properties(&self) -> Result<(), Diagnostic> {
        self.description.check_properties(&self.op.properties).map_err(|fault| self.error(fault))
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        op_error(self.op, message)
    }

    /// Fails with a message about the op unless a condition holds.
    pub fn require(&self, holds: bool, message: impl std::fmt::Display) -> Result<(), Diagnostic> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }
}
