//! Shifts. One by the width or more is poison, so most rules need a constant amount.

use super::guards::Amount;
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of `shli`, `shrui` and `shrsi`.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Shifts;

    analysis ConstantFolding;
    analysis Pruning;

    for shift in [arith.shli, arith.shrui, arith.shrsi] {
        shift_zero: shift(x, 0) { .. } => x;
        shift_twice: shift(shift(x, a: Amount), b: Amount) if a.bits + b.bits < a.limit
            => shift(x, { a.constant(a.bits + b.bits) });
        for op in [arith.andi, arith.ori, arith.xori] {
            shift_factor: op(shift(a, by @ _n: Amount), shift(b, by)) => shift(op(a, b), by);
        }
    }
    for shift in [arith.shli, arith.shrui] {
        shift_out: shift(shift(_, a: Amount), b: Amount) if a.bits + b.bits >= a.width => 0;
    }
    shift_to_sign: arith.shrsi(arith.shrsi(x, a: Amount), b: Amount)
        if a.is_fixed() && a.bits + b.bits >= a.width => arith.shrsi(x, { a.constant(a.width - 1) });
    sign_of_shift: arith.shrui(arith.shrsi(x, _a: Amount), top @ b: Amount) if b.bits + 1 == b.width
        => arith.shrui(x, top);

    // A shift there and back is a mask.
    for right in [arith.shrui, arith.shrsi] {
        clear_low: arith.shli(right(x, by @ a: Amount), by) => arith.andi(x, { a.constant(-1).shl(a.bits) });
    }
    clear_high: arith.shrui(arith.shli(x, by @ a: Amount), by) if a.is_fixed()
        => arith.andi(x, { a.constant(-1).shr_unsigned(a.bits) });

    // Masks that keep all that a shift leaves, or none of it.
    mask_after_shl: arith.andi(shifted @ arith.shli(_, a: Amount), mask: Int)
        if (!mask).shr_unsigned(a.bits) == 0 => shifted;
    mask_after_shr: arith.andi(shifted @ arith.shrui(_, a: Amount), mask: Int)
        if (!mask).shl(a.bits) == 0 => shifted;
    mask_before_shl: arith.shli(arith.andi(x, mask: Int), by @ a: Amount)
        if (!mask).shl(a.bits) == 0 => arith.shli(x, by);
    mask_before_shr: arith.shrui(arith.andi(x, mask: Int), by @ a: Amount)
        if (!mask).shr_unsigned(a.bits) == 0 => arith.shrui(x, by);
    mask_below_shl: arith.andi(arith.shli(_, a: Amount), mask: Int) if mask.shr_unsigned(a.bits) == 0 => 0;
    mask_below_shr: arith.shrui(arith.andi(_, mask: Int), a: Amount) if mask.shr_unsigned(a.bits) == 0 => 0;
}
