//! Which bits of each integer are known.

use smallvec::SmallVec;

use super::Bits;
use super::constant_folding::add_number;
use super::transfer::transfer;
use crate::arith::{Int, NARROW_INDEX, Scalar, lanes};
use crate::ir::Type;
use crate::rules::{Analysis, Class, Node};

/// Follows single bits through the integer ops of `arith` and `math`. The fact is a [`Bits`].
///
/// A class of which every bit is known gets that `arith.constant`, as does a comparison that the
/// bits of its operands decide. Overflow flags add no knowledge.
#[derive(Clone, Copy, Debug, Default)]
pub struct KnownBits;

impl Analysis for KnownBits {
    type Fact = Bits;

    const IS_SYMMETRIC: bool = true;

    fn unknown(ty: &Type) -> Bits {
        Bits::of_type(ty)
    }

    fn make(node: &Node<'_, Bits>) -> Bits {
        let unknown = Bits::of_type(node.ty());
        let known = match node.name() {
            _ if unknown.width() == 0 => None,
            "arith.constant" => of_constant(node),
            _ if matches!(node.operands(), [a, b] if a.is_unknown() && b.is_unknown()) => None,
            _ => on_every_target(node, &unknown),
        };
        match known {
            Some(known) if known.width() == unknown.width() => {
                Bits { is_index: unknown.is_index, ..known }
            }
            _ => unknown,
        }
    }

    fn merge(a: &Bits, b: &Bits) -> Bits {
        // An ill-typed op, which only a wrong rule makes, tells nothing.
        if a.width() == b.width() { a.both(b) } else { a.clone() }
    }

    fn modify(fact: &Bits, class: &mut Class<'_>) {
        let value = fact.constant().cloned().map(Scalar::Int);
        value.into_iter().for_each(|it| add_number(class, &it));
    }
}

fn of_constant(node: &Node<'_, Bits>) -> Option<Bits> {
    let lanes = lanes(node.attribute("value")?)?;
    let known = lanes.iter().filter_map(Scalar::as_int).cloned().map(Bits::exactly);
    known.reduce(|all, lane| all.either(&lane))
}

/// What holds whether `index` has 64 bits or 32.
fn on_every_target(node: &Node<'_, Bits>, result: &Bits) -> Option<Bits> {
    let wide = transfer(node, node.operands(), result.width())?;
    if !result.is_index && !node.operands().iter().any(|it| it.is_index) {
        return Some(wide);
    }
    let narrow_width = |bits: &Bits| if bits.is_index { NARROW_INDEX } else { bits.width() };
    let narrow = |bits: &Bits| bits.map(|it| it.resize_unsigned(narrow_width(bits)));
    let operands: SmallVec<[Bits; 3]> = node.operands().iter().map(|it| narrow(it)).collect();
    let operands: SmallVec<[&Bits; 3]> = operands.iter().collect();
    let narrow = transfer(node, &operands, narrow_width(result))?;
    let absent = !Int::low_mask(wide.width(), narrow.width());
    Some(wide.either(&narrow.map(|it| it.resize_unsigned(wide.width()) | &absent)))
}
