//! Address arithmetic with `getelementptr`.

use ematch_runtime::arith::Scalar;
use ematch_runtime::ir::{AttributeKind, ValueId};
use ematch_runtime::program::refine::{BlockView, Operand, Proposal, ProposalBuilder};
use smallvec::SmallVec;

use super::{existing, integer};
use crate::{Attribute, Int, Type};

pub(super) const STEP: &str = "llvm.getelementptr";

/// Stands for an operand among the indices of a `getelementptr`.
const DYNAMIC: i128 = i32::MIN as i128;
/// MLIR keeps a constant index in 29 bits.
const INDEX_LIMIT: u128 = 1 << 28;
/// The bits of `noWrapFlags` that are `inbounds`.
const INBOUNDS: i64 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Index {
    Constant(i128),
    Value(Operand),
}

/// A `getelementptr` that gives one pointer from one pointer.
#[derive(Clone)]
struct Step<'a> {
    base: ValueId,
    indices: SmallVec<[Index; 3]>,
    element: &'a Attribute,
    flags: i64,
}

/// A step by nothing goes, a constant operand becomes an index, and two steps over one type join.
pub(super) fn proposals(root: ValueId, block: &BlockView<'_>) -> Vec<Proposal> {
    let Some(step) = Step::of(root, block) else { return Vec::new() };
    let ty = block.type_of(root);
    let has_constant_operand =
        block.op(root).is_some_and(|it| step.operands().len() < it.operands.len());
    let inlined = (has_constant_operand || step.is_empty())
        .then(|| step.finish(ProposalBuilder::default(), ty));
    let first = Step::of(step.base, block).filter(|it| it.element == step.element);
    inlined.into_iter().chain(first.and_then(|first| first.then(&step, ty, block))).collect()
}

impl<'a> Step<'a> {
    fn of(value: ValueId, block: &BlockView<'a>) -> Option<Self> {
        let op = block.op(value).filter(|it| it.name == STEP)?;
        let AttributeKind::DenseArray(_, written) = op.properties.get("rawConstantIndices")?.kind()
        else {
            return None;
        };
        let mut operands = op.operands.iter().copied();
        let base = operands.next().filter(|&it| block.type_of(it) == block.type_of(value))?;
        let index = |&written: &i128| {
            if written != DYNAMIC {
                return Some(Index::Constant(written));
            }
            let operand =
                operands.next().filter(|&it| block.type_of(it).integer_width().is_some())?;
            let constant = integer(operand, block).and_then(|it| small(it.to_i128()?));
            Some(constant.unwrap_or(Index::Value(Operand::Old(operand))))
        };
        let indices = written.iter().map(index).collect::<Option<_>>()?;
        let flags = op.properties.get("noWrapFlags").map_or(Some(0), Attribute::as_i64)?;
        Some(Self { base, indices, element: op.properties.get("elem_type")?, flags })
    }

    fn is_empty(&self) -> bool {
        self.indices.iter().all(|it| *it == Index::Constant(0))
    }

    fn operands(&self) -> SmallVec<[Operand; 3]> {
        let values = self
            .indices
            .iter()
            .filter_map(|it| if let Index::Value(it) = it { Some(*it) } else { None });
        std::iter::once(Operand::Old(self.base)).chain(values).collect()
    }

    /// One step that goes as far as this one and `next`, if this one has a single index.
    fn then(&self, next: &Self, ty: &Type, block: &BlockView<'_>) -> Option<Proposal> {
        let (&[first], Some(&second)) = (&self.indices[..], next.indices.first()) else {
            return None;
        };
        let mut builder = ProposalBuilder::default();
        let sum = match (first, second) {
            (index, Index::Constant(0)) => index,
            (Index::Constant(a), Index::Constant(b)) => small(a + b)?,
            (Index::Value(Operand::Old(a)), other) | (other, Index::Value(Operand::Old(a))) => {
                offset_sum(a, other, &mut builder, block)?
            }
            _ => return None,
        };
        // Two steps that stay within an object do so as one. The other flags do not add up.
        let both = self.flags & next.flags;
        let flags = if both & INBOUNDS == INBOUNDS { both } else { 0 };
        let mut joined = Self { base: self.base, flags, ..next.clone() };
        joined.indices[0] = sum;
        Some(joined.finish(builder, ty))
    }

    fn finish(&self, mut builder: ProposalBuilder, ty: &Type) -> Proposal {
        if self.is_empty() {
            return existing(self.base);
        }
        let written =
            self.indices.iter().map(|it| if let Index::Constant(it) = it { *it } else { DYNAMIC });
        let indices =
            Attribute::new(AttributeKind::DenseArray(Type::integer(32), written.collect()));
        let flags = Attribute::integer(self.flags, Type::integer(32));
        let attributes = [
            ("rawConstantIndices", indices),
            ("elem_type", self.element.clone()),
            ("noWrapFlags", flags),
        ];
        let step = builder.add(STEP, &self.operands(), attributes, ty);
        builder.finish(step)
    }
}

fn small(index: i128) -> Option<Index> {
    (index.unsigned_abs() < INDEX_LIMIT).then_some(Index::Constant(index))
}

/// The sum of two indices, if it needs no more ops than `value` does: `(i + 1) + 2`, or `i + (j - i)`.
/// Only a sum of 64 bits wraps as an address does.
fn offset_sum(
    value: ValueId,
    other: Index,
    builder: &mut ProposalBuilder,
    block: &BlockView<'_>,
) -> Option<Index> {
    let ty = Some(block.type_of(value)).filter(|it| it.integer_width() == Some(64))?;
    let operands = |value, name: &str| {
        <[ValueId; 2]>::try_from(&block.op(value).filter(|it| it.name == name)?.operands[..]).ok()
    };
    match other {
        Index::Constant(more) => {
            let [rest, offset] = operands(value, "arith.addi")?;
            let offset = integer(offset, block)? + Int::new(64, more);
            if offset.is_zero() {
                return Some(Index::Value(Operand::Old(rest)));
            }
            let offset = Scalar::Int(offset).to_attribute(ty)?;
            let offset = builder.add("arith.constant", &[], Some(("value", offset)), ty);
            Some(Index::Value(builder.add("arith.addi", &[Operand::Old(rest), offset], None, ty)))
        }
        Index::Value(Operand::Old(other)) => {
            [[value, other], [other, value]].into_iter().find_map(|[a, b]| {
                let [whole, _] = operands(a, "arith.subi").filter(|it| it[1] == b)?;
                Some(Index::Value(Operand::Old(whole)))
            })
        }
        Index::Value(Operand::New(_)) => None,
    }
}
