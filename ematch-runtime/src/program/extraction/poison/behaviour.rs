//! When the results of an op are poison.

use super::flags;
use super::identity::{Identities, Key};
use crate::arith::{self, Int, NARROW_INDEX, Operation};
use crate::ir::{Effects, Module, Name, OpId, ValueId};
use crate::program::extraction::unit::is_constant;

const SHIFTS: [&str; 3] = ["arith.shli", "arith.shrsi", "arith.shrui"];
const SELECTS: [&str; 2] = ["arith.select", "llvm.select"];
/// They give poison for some operands, whatever their flags.
const PARTIAL: [&str; 4] = ["arith.fptosi", "arith.fptoui", "math.clampf", "math.ipowi"];

/// Says whether some rule may match or create ops of a name.
pub(crate) type InRules<'r> = &'r (dyn Fn(&Name) -> bool + Sync);

/// When an op's results are poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Behaviour {
    /// If an operand is.
    Total,
    /// Also for some defined operands.
    Partial(Key),
    /// If an operand is, and at times that only the rules know: they answer for the ops they name.
    Ruled,
    /// If the condition or the chosen arm is. The key's arms may be in the other order.
    Select { key: Key, is_swapped: bool },
    /// Nobody knows: it may hide the poison of an operand, as `vector.extract` does.
    Foreign(Key),
    /// For reasons of its own: it has effects or regions.
    Opaque,
}

/// All that an op's behaviour depends on, beside the op.
pub(super) struct Behaviours<'r> {
    pub(super) identities: Identities,
    pub(super) in_rules: InRules<'r>,
}

impl Behaviours<'_> {
    pub(super) fn of(&self, module: &Module, op: OpId) -> Behaviour {
        match self.without_flags(module, op) {
            Behaviour::Total | Behaviour::Ruled if flags::has_any(module, op) => {
                Behaviour::Partial(self.identities.key(module, op))
            }
            behaviour => behaviour,
        }
    }

    /// How an op would behave if it had no flags.
    pub(super) fn without_flags(&self, module: &Module, id: OpId) -> Behaviour {
        let (op, key) = (&module[id], || self.identities.key(module, id));
        if !op.regions().is_empty() || module.effects(id) == Effects::Ordered {
            Behaviour::Opaque
        } else if is_constant(module, id)
            && op.attribute("value").is_some_and(|it| it.ty().is_some())
        {
            Behaviour::Total
        } else if SELECTS.contains(&&*op.name) && op.operands.len() == 3 {
            self.select(key())
        } else if Operation::decode(&op.name, &op.properties).is_none() {
            if (self.in_rules)(&op.name) { Behaviour::Ruled } else { Behaviour::Foreign(key()) }
        } else if PARTIAL.contains(&&*op.name) || self.may_shift_too_far(module, id) {
            Behaviour::Partial(key())
        } else {
            Behaviour::Total
        }
    }

    /// The amount of a shift, if it is a constant below the width on every target.
    pub(super) fn shift_amount(&self, module: &Module, amount: ValueId) -> Option<u32> {
        let bits = self.identities.integer(amount).and_then(Int::shift_amount)?;
        (bits < NARROW_INDEX || !is_index(module, amount)).then_some(bits)
    }

    fn may_shift_too_far(&self, module: &Module, op: OpId) -> bool {
        let amount = || module[op].operands.last().and_then(|&it| self.shift_amount(module, it));
        SHIFTS.contains(&&*module[op].name) && amount().is_none()
    }

    /// `select(!c, a, b)` gets the key of `select(c, b, a)`.
    fn select(&self, mut key: Key) -> Behaviour {
        let plain = self.identities.opposite(key.operands[0]);
        if let Some(condition) = plain {
            key.operands[0] = condition;
            key.operands.swap(1, 2);
        }
        Behaviour::Select { key, is_swapped: plain.is_some() }
    }
}

pub(super) fn is_index(module: &Module, value: ValueId) -> bool {
    arith::is_index(module.type_of(value))
}
