//! Rough costs, which decide only what is offered. Selection then uses the real ones.

use crate::Int;

pub(super) const OP: u32 = 12;
pub(super) const MULTIPLICATION: u32 = 3 * OP;

/// The cost of a term. An operand that has several uses counts for each with a share of its cost.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    pub(super) total: u32,
    /// How many loops the term must be computed in.
    pub(super) depth: u8,
    /// The cost of the ops that must be computed in as many.
    innermost: u32,
    /// How many of the ops nothing else uses.
    pub(super) own_ops: u16,
}

impl Cost {
    /// A value that is there already.
    pub(super) fn of_value(depth: u8) -> Self {
        Self { depth, ..Self::default() }
    }

    /// An op that costs `own`, on these operands.
    pub(super) fn join(self, other: Self, own: u32) -> Self {
        let depth = self.depth.max(other.depth);
        let innermost = |it: Self| if it.depth == depth { it.innermost } else { 0 };
        let sum = |a: u32, b: u32| (a + b + own).min(u32::MAX / 4);
        Self {
            total: sum(self.total, other.total),
            depth,
            innermost: sum(innermost(self), innermost(other)),
            own_ops: self.own_ops.saturating_add(other.own_ops).saturating_add(1),
        }
    }

    /// The share of one of several uses.
    pub(super) fn shared(self, uses: u8) -> Self {
        let share = |cost: u32| if uses == u8::MAX { 0 } else { cost / u32::from(uses) };
        Self { total: share(self.total), innermost: share(self.innermost), own_ops: 0, ..self }
    }

    pub(super) fn is_below(self, other: Self) -> bool {
        (self.total, self.innermost) < (other.total, other.innermost)
    }
}

/// The cost of multiplying by a constant.
pub(super) fn scaling_cost(factor: &Int) -> u32 {
    match factor {
        _ if factor.is_one() => 0,
        _ if factor.is_power_of_two() => OP,
        _ => MULTIPLICATION,
    }
}
