//! Resynthesis on the ops of a block.

use ematch_runtime::ir::ValueId;
use ematch_runtime::program::refine::{BlockOp, BlockView, Operand, Proposal, ProposalBuilder};

use super::Synthesizer;
use super::gate::{Function, Gate, scalar_width};
use super::window::{Extent, Window};
use crate::library::poison_flags::PoisonFlags;
use crate::{Refinement, Type};

/// How many ops, from a comparison, a cast or a flag up, can still gain from it.
const REACH: u8 = 5;
/// The diagrams of a product of two variables are too large beyond this width.
const MAX_PRODUCT_WIDTH: u8 = 4;

/// Replaces a few integer ops by fewer, which are proved to give the same wherever the old ones are
/// not poison.
///
/// It looks at up to ten ops on scalars of up to 64 bits, and finds terms of up to two new ops.
/// `x > 3 && x < 9` becomes `x - 4 <u 5`, `x *nsw 5 < 20` becomes `x < 4`, and `(x >>exact 3) << 3`
/// becomes `x`.
#[derive(Debug, Default)]
pub struct Resynthesis(Synthesizer);

impl Refinement for Resynthesis {
    /// Sums and bitwise functions of whole values are left to the normal form, which is far faster.
    fn reach(&self, op: &BlockOp, block: &BlockView<'_>) -> u8 {
        let moves_bits = |value: &ValueId| block.op(*value).is_some_and(|it| moves_bits(it, block));
        let is_own = |value: &&ValueId| !block.is_shared(**value);
        let has_constant = || op.operands.iter().any(|&it| block.constant(it).is_some());
        match op.name.as_str() {
            "arith.cmpi" | "arith.select" | "arith.extui" | "arith.extsi" | "arith.trunci" => REACH,
            "arith.minui" | "arith.maxui" | "arith.minsi" | "arith.maxsi" => REACH,
            "arith.andi" | "arith.ori" | "arith.xori"
                if op.operands.iter().any(|&it| scalar_width(block.type_of(it)) == 1) =>
            {
                REACH
            }
            "arith.shli" | "arith.shrui" | "arith.shrsi" if !has_constant() => REACH,
            "arith.addi" | "arith.subi" | "arith.muli" | "arith.andi" | "arith.ori"
            | "arith.xori" | "arith.shli" | "arith.shrui" | "arith.shrsi" => {
                let own = || op.operands.iter().filter(is_own);
                if PoisonFlags::of(op) != PoisonFlags::default() {
                    REACH
                } else if has_constant() {
                    let near = |value: &ValueId| {
                        block.op(*value).is_some_and(|it| it.operands.iter().any(moves_bits))
                    };
                    (own().any(moves_bits) || (self::moves_bits(op, block) && own().any(near)))
                        .into()
                } else {
                    (own().next().is_some() && op.operands.iter().all(moves_bits)).into()
                }
            }
            _ => 0,
        }
    }

    fn propose(&self, root: ValueId, reach: u8, block: &BlockView<'_>) -> Vec<Proposal> {
        self.resynthesize(root, if reach > 1 { Extent::Wide } else { Extent::Narrow }, block)
            .into_iter()
            .collect()
    }
}

/// Whether an op shifts or masks by a constant.
fn moves_bits(op: &BlockOp, block: &BlockView<'_>) -> bool {
    let name = op.name.as_str();
    matches!(
        name,
        "arith.andi" | "arith.ori" | "arith.xori" | "arith.shli" | "arith.shrui" | "arith.shrsi"
    ) && op.operands.iter().any(|&it| block.constant(it).is_some())
}

impl Resynthesis {
    fn resynthesize(
        &self,
        root: ValueId,
        extent: Extent,
        block: &BlockView<'_>,
    ) -> Option<Proposal> {
        let window =
            Window::around(root, extent, |value| gate_of(value, block), |value| block.uses(value))?;
        let replacement = self.0.replace(&window.circuit)?;
        let mut builder = ProposalBuilder::default();
        let result = window.build(&replacement, &Operand::Old, &mut |gate, operands| {
            let ty = Type::integer(gate.width.into());
            let (name, attribute) = gate.function.op(&ty);
            builder.add(name, operands, attribute, &ty)
        });
        Some(builder.finish(result))
    }
}

fn gate_of(value: ValueId, block: &BlockView<'_>) -> Gate<ValueId> {
    let width = scalar_width(block.type_of(value));
    let is_scalar = |op: &&BlockOp| {
        width > 0 && op.operands.iter().all(|&it| scalar_width(block.type_of(it)) > 0)
    };
    let gate = block.op(value).filter(is_scalar).and_then(|op| {
        let function = Function::of(&op.name, |name| op.properties.get(name))?;
        let is_too_large = function == Function::Mul
            && width > MAX_PRODUCT_WIDTH
            && op.operands.iter().all(|&it| block.constant(it).is_none());
        let operands = if op.operands.is_empty() { &[value] } else { &op.operands[..] };
        let gate = Gate::new(function, width, operands).with_flags(PoisonFlags::of(op));
        (function.arity() == op.operands.len() && !is_too_large).then_some(gate)
    });
    gate.unwrap_or(Gate::leaf(Function::Input, width, value))
}
