//! The flags that make an op poison more often, or let it give another value.
//!
//! Taking them off is always correct. So an op that a rule created keeps its flags only if an op
//! of the original is sure to be poison whenever they make it so.

use super::behaviour::{Behaviours, is_index};
use super::identity::Key;
use crate::arith::{Int, NARROW_INDEX, Scalar};
use crate::ir::{Dictionary, Module, OpId};

const FLAGS: [&str; 6] =
    ["overflowFlags", "isExact", "fastmath", "fastmathFlags", "isDisjoint", "nonNeg"];

fn defaults(module: &Module, op: OpId) -> Dictionary {
    module.dialects().split_attributes(&module[op].name, &[]).0
}

pub(super) fn has_any(module: &Module, op: OpId) -> bool {
    let mut flags = module[op].properties.iter().filter(|(name, _)| FLAGS.contains(&name.as_str()));
    flags.any(|(name, value)| defaults(module, op).get(name) != Some(value))
}

pub(in crate::program::extraction) fn drop_flags(module: &mut Module, op: OpId) {
    let defaults = defaults(module, op);
    for flag in FLAGS {
        match defaults.get(flag) {
            Some(default) => module[op].properties.insert(flag, default.clone()),
            None => drop(module[op].properties.remove(flag)),
        }
    }
}

/// Whether `old`, an op of the same e-class as `new`, breaks its flags whenever `new` does.
pub(super) fn answers_for(old: &Key, new: OpId, module: &Module, known: &Behaviours<'_>) -> bool {
    let (op, identities) = (&module[new], &known.identities);
    let is_shared = |value| old.operands.contains(&identities.class(value));
    if let Some(flags) = op.properties.get("fastmath") {
        // These flags speak of the operands and the result alone.
        let is_finite = |value| {
            identities.number(value).and_then(Scalar::as_float).is_some_and(|it| it.is_finite())
        };
        return old.properties.get("fastmath") == Some(flags)
            && op.operands.iter().all(|&value| is_shared(value) || is_finite(value));
    }
    let ("arith.shli", "arith.muli", &[value, amount]) = (&*op.name, &*old.name, &op.operands[..])
    else {
        return false;
    };
    // A shift into the sign bit overflows for other operands than the product does.
    let is_power = |factor: &Int| {
        let width = if is_index(module, amount) { NARROW_INDEX } else { factor.width() };
        let bits = known.shift_amount(module, amount).filter(|bits| bits + 1 < width);
        bits.is_some() && factor.exact_log2() == bits
    };
    let is_product = |[left, right]: [usize; 2]| {
        old.operands[left] == identities.class(value)
            && identities.integer(old.operands[right]).is_some_and(is_power)
    };
    old.properties == op.properties && [[0, 1], [1, 0]].into_iter().any(is_product)
}
