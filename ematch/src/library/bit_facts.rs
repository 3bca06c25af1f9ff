//! Rules that need to know some bits of a value.

use super::guards::{Fixed, Power};
use crate::Int;
use crate::analysis::{Bits, ConstantFolding, KnownBits, Pruning};
use crate::natives::{Context, Value};

fn bits<'a>(cx: &'a Context<'_>, value: Value) -> Option<&'a Bits> {
    cx.fact::<KnownBits>(value)
}

/// Whether each bit is known to be 0 in `a` or 1 in `b`.
fn is_within(cx: &Context<'_>, a: Value, b: Value) -> Option<bool> {
    Some((bits(cx, a)?.zeros() | bits(cx, b)?.ones()).is_all_ones())
}

/// Whether each bit is known to be 0 in one of the two.
fn are_disjoint(cx: &Context<'_>, a: Value, b: Value) -> Option<bool> {
    Some((bits(cx, a)?.zeros() | bits(cx, b)?.zeros()).is_all_ones())
}

crate::patterns! {
    /// Identities that hold of values with some bits known, and the analysis that finds those bits.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct BitFacts;

    analysis ConstantFolding;
    analysis KnownBits;
    analysis Pruning;

    mask_keeps_all: arith.andi(a, b) if is_within(cx, a, b)? => a;
    sets_nothing:   arith.ori(a, b) if is_within(cx, a, b)? => b;
    for op in [arith.addi, arith.xori] {
        no_carry: op(a, b) if are_disjoint(cx, a, b)? => arith.ori(a, b);
    }
    for op in [arith.ori, arith.xori] {
        mask_hides_bits: arith.andi(op(x, y), mask @ _c: Int) if are_disjoint(cx, y, mask)? => arith.andi(x, mask);
    }

    // Without a sign, the cheaper unsigned op will do.
    divsi_unsigned: arith.divsi(x, p: Power) if p.0.bits + 1 < p.0.limit && bits(cx, x)?.is_non_negative()
        => arith.shrui(x, { p.0.constant(p.0.bits) });
    remsi_unsigned: arith.remsi(x, p: Power) if p.0.bits + 1 < p.0.limit && bits(cx, x)?.is_non_negative()
        => arith.andi(x, { Int::low_mask(p.0.width, p.0.bits) });
    extsi_unsigned: arith.extsi(x) if bits(cx, x)?.is_non_negative() => arith.extui(x);
    absi_unsigned:  math.absi(x) if bits(cx, x)?.is_non_negative() => x;

    remui_small: arith.remui(x, n: Fixed) if (!bits(cx, x)?.zeros()).cmp_unsigned(&n.0).is_lt() => x;
}
