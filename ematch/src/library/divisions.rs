//! Divisions by constants. They have no normal form and no small decision diagram, so each law is a
//! rule. None creates a division that can trap.

use ematch_runtime::arith::IntPredicate as Predicate;

use super::guards::{Amount, Divisor, Power};
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of nested divisions and remainders, and of comparisons of them.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Divisions;

    analysis ConstantFolding;
    analysis Pruning;

    for (div, rem) in [(arith.divui, arith.remui), (arith.divsi, arith.remsi)] {
        div_twice:  div(div(x, a: Divisor), b: Divisor) => div(x, { a.times(b.value)? });
        rem_of_rem: rem(rem(x, a: Divisor), by @ b: Divisor) if a.value % b.value == 0 => rem(x, by);
        div_of_rem: div(rem(_, a: Divisor), b: Divisor) if a.value <= b.value => 0;
        sub_multiple_of_quotient: arith.subi(x, arith.muli(div(x, by @ _n: Divisor), by)) => rem(x, by);
    }
    div_of_shift: arith.divui(arith.shrui(x, a: Amount), b: Divisor)
        => arith.divui(x, { b.times(1u64.checked_shl(a.bits)?)? });
    shift_of_div: arith.shrui(arith.divui(x, b: Divisor), a: Amount)
        => arith.divui(x, { b.times(1u64.checked_shl(a.bits)?)? });
    neg_quotient: arith.subi(0, arith.divsi(x, n: Divisor)) if n.value > 1 => arith.divsi(x, { -n.times(1)? });

    // A quotient is below `k` where the dividend is below `k` divisors.
    quotient_is_zero: arith.cmpi(arith.divui(x, by @ _n: Divisor), 0) { predicate = p: Predicate } if p.is_equality()
        => arith.cmpi(x, by) { predicate = { if p == Predicate::Eq { Predicate::Ult } else { Predicate::Uge } } };
    for (strict, loose) in [(ult, ule), (uge, ugt)] {
        quotient_below: arith.cmpi(arith.divui(x, n: Divisor), k: Divisor) { predicate = strict }
            => arith.cmpi(x, { n.times(k.value)? }) { predicate = strict };
        quotient_at_most: arith.cmpi(arith.divui(x, n: Divisor), k: Divisor) { predicate = loose }
            => arith.cmpi(x, { n.times(k.value + 1)? - 1 }) { predicate = loose };
    }
    multiple_of_power: arith.cmpi(arith.remsi(x, p: Power), zero @ 0) { predicate = q: Predicate }
        if q.is_equality() && p.0.bits + 1 < p.0.limit
        => arith.cmpi(arith.andi(x, { Int::low_mask(p.0.width, p.0.bits) }), zero) { predicate = { q } };

    // How `mod` and `floordiv` of the affine dialect are lowered.
    floored_remainder: arith.select(
        arith.cmpi(r @ arith.remsi(x, by @ p: Power), 0) { predicate = slt },
        arith.addi(r, by),
        r
    ) if p.0.bits + 1 < p.0.limit => arith.andi(x, { Int::low_mask(p.0.width, p.0.bits) });
    floored_quotient: arith.select(
        negative @ arith.cmpi(x, 0) { predicate = slt },
        arith.subi(-1, q @ arith.divsi(arith.select(negative, arith.subi(-1, x), x), p: Power)),
        q
    ) if p.0.bits + 1 < p.0.limit => arith.shrsi(x, { p.0.constant(p.0.bits) });
}
