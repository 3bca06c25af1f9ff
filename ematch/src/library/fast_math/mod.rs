//! What `reassoc`, `arcp` and `afn` permit, and the laws of signs that `nnan` and `nsz` make one-way.

mod expansion;
mod functions;
mod horner;
mod signs;

use ematch_runtime::arith::{Permissions, Scalar, ScalarType};
use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockOp, BlockView, Operand, Proposal, ProposalBuilder};

use crate::{Attribute, Float, Refinement, Type};
use expansion::Expansion;
use horner::Horner;

/// Float rewrites that change a rounding, on ops whose `fastmath` flags permit that.
///
/// It regroups and factors sums and products, which gives polynomials in Horner's form, and applies
/// the laws of reciprocals, powers and exponentials. An op without the flags is never looked into,
/// except to move a sign, which is exact. A created op has the flags that all the ops it came from had, but for
/// `nnan` and `ninf`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FastMath;

impl Refinement for FastMath {
    fn reach(&self, op: &BlockOp, _: &BlockView<'_>) -> u8 {
        let flags = Permissions::among(&op.properties);
        match flags.has_any(signs::ONE_WAY) {
            // A `negf` above it needs no flags of its own.
            true => 2,
            false => {
                flags.has_any(Permissions::REASSOC | Permissions::ARCP | Permissions::AFN).into()
            }
        }
    }

    fn propose(&self, root: ValueId, _: u8, block: &BlockView<'_>) -> Vec<Proposal> {
        let laws = [
            signs::without_negation(root, block),
            functions::of_one_op(root, block),
            functions::of_nested_ops(root, block),
        ];
        laws.into_iter()
            .chain([false, true].map(|is_eager| regrouped(root, block, is_eager)))
            .flatten()
            .collect()
    }
}

fn regrouped(root: ValueId, block: &BlockView<'_>, is_eager: bool) -> Option<Proposal> {
    let ty = block.type_of(root);
    let (expansion, sum) = Expansion::of(root, block, one(ty)?, is_eager)?;
    let mut builder = FloatBuilder::new(ty, expansion.permissions)?;
    let result = Horner { builder: &mut builder, atoms: &expansion.atoms }.write(sum)?;
    Some(builder.finish(result))
}

fn one(ty: &Type) -> Option<Float> {
    let ScalarType::Float(format) = ScalarType::of(ty)? else { return None };
    Some(Float::from_f64(format, 1.0))
}

/// Builds ops of one float type with one set of flags.
struct FloatBuilder<'a> {
    ops: ProposalBuilder,
    ty: &'a Type,
    one: Float,
    flags: Attribute,
}

impl<'a> FloatBuilder<'a> {
    fn new(ty: &'a Type, permissions: Permissions) -> Option<Self> {
        // A created op may overflow where no op of the input did, so these two could make new poison.
        let flags = permissions.without(Permissions::NNAN | Permissions::NINF).to_attribute();
        Some(Self { ops: ProposalBuilder::default(), ty, one: one(ty)?, flags })
    }

    fn op(&mut self, name: &'static str, operands: &[Operand]) -> Operand {
        self.ops.add(name, operands, Some(("fastmath", self.flags.clone())), self.ty)
    }

    /// `outer(inner(a, b))`.
    fn nested(
        &mut self,
        outer: &'static str,
        inner: &'static str,
        operands: [ValueId; 2],
    ) -> Operand {
        let inner = self.op(inner, &operands.map(Operand::Old));
        self.op(outer, &[inner])
    }

    fn constant(&mut self, value: Float) -> Option<Operand> {
        let value = Scalar::Float(value).to_attribute(self.ty)?;
        Some(self.ops.add("arith.constant", &[], Some(("value", value)), self.ty))
    }

    fn number(&mut self, value: f64) -> Option<Operand> {
        self.constant(self.one.with_value(value))
    }

    /// A positive power, by repeated squaring.
    fn power(&mut self, base: Operand, exponent: u32) -> Operand {
        (0..exponent.ilog2()).rev().fold(base, |power, bit| {
            let square = self.op("arith.mulf", &[power, power]);
            if exponent >> bit & 1 == 1 { self.op("arith.mulf", &[square, base]) } else { square }
        })
    }

    fn finish(self, result: Operand) -> Proposal {
        self.ops.finish(result)
    }
}
