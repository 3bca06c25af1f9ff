//! Rules that need to know the range of a value.

use ematch_runtime::arith::IntPredicate::{self, Sle, Ule, Ult};

use super::guards::Power;
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning, Ranges};
use crate::natives::{Context, Value};

/// Whether the ranges of two values show that `a predicate b` always holds.
fn always(cx: &Context<'_>, a: Value, predicate: IntPredicate, b: Value) -> Option<bool> {
    cx.fact::<Ranges>(a)?.decides(predicate, cx.fact::<Ranges>(b)?)
}

fn has_no_sign(cx: &Context<'_>, value: Value) -> Option<bool> {
    Some(cx.fact::<Ranges>(value)?.is_non_negative())
}

crate::patterns! {
    /// Identities that hold of values within some bounds, and the analysis that finds those bounds.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct RangeFacts;

    analysis ConstantFolding;
    analysis Pruning;
    analysis Ranges;

    for (min, max, at_most) in [(arith.minsi, arith.maxsi, Sle), (arith.minui, arith.maxui, Ule)] {
        min_decided: min(a, b) if always(cx, a, at_most, b)? => a;
        max_decided: max(a, b) if always(cx, a, at_most, b)? => b;
    }
    remui_below: arith.remui(x, n) if always(cx, x, Ult, n)? => x;
    remsi_below: arith.remsi(x, n) if has_no_sign(cx, n)? && always(cx, x, Ult, n)? => x;
    mask_above:  arith.andi(x, mask @ m: Int) if (&m + 1).is_power_of_two() && always(cx, x, Ule, mask)? => x;

    // Without a sign, the cheaper unsigned op will do.
    divsi_positive: arith.divsi(x, p: Power) if p.0.bits + 1 < p.0.limit && has_no_sign(cx, x)?
        => arith.shrui(x, { p.0.constant(p.0.bits) });
    remsi_positive: arith.remsi(x, p: Power) if p.0.bits + 1 < p.0.limit && has_no_sign(cx, x)?
        => arith.andi(x, { Int::low_mask(p.0.width, p.0.bits) });
    absi_positive: math.absi(x) if has_no_sign(cx, x)? => x;
}
