//! Integer multiplication and division. At `i1` the constant 1 is also -1, hence the width guards.

use super::Polynomials;
use super::guards::{Portable, Power};
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of `muli`, the divisions and the remainders.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Products;

    analysis ConstantFolding;
    analysis Polynomials = Polynomials;
    analysis Pruning;

    mul_comm:    arith.muli(a, b) { overflowFlags } => arith.muli(b, a) { overflowFlags };
    mul_zero:    arith.muli(_, 0) { .. } => 0;
    mul_one:     arith.muli(x, n: Int) { .. } if n == 1 && n.width() > 1 => x;
    mul_neg_one: arith.muli(x, -1) { overflowFlags = _f } => arith.subi(0, x);
    mul_pow2:    arith.muli(x, p: Power) { overflowFlags = _f } if p.0.bits > 0
        => arith.shli(x, { p.0.constant(p.0.bits) });
    mul_two:     arith.muli(x, 2) { overflowFlags = _f } => arith.addi(x, x);

    // The normal form has no brackets, so it finds no common factor.
    for op in [arith.addi, arith.subi] {
        factor: op(arith.muli(a, b), arith.muli(a, c)) => arith.muli(a, op(b, c));
    }

    // Divisions by constants that cannot trap.
    for op in [arith.divui, arith.divsi, arith.ceildivui, arith.ceildivsi, arith.floordivsi] {
        div_one: op(x, n: Int) { .. } if n == 1 && n.width() > 1 => x;
    }
    divui_pow2: arith.divui(x, p: Power) => arith.shrui(x, { p.0.constant(p.0.bits) });
    remui_pow2: arith.remui(x, p: Power) => arith.andi(x, { Int::low_mask(p.0.width, p.0.bits) });
    remsi_one:  arith.remsi(_, n: Int) if n == 1 && n.width() > 1 => 0;
    floordiv_pow2: arith.floordivsi(x, p: Power) if p.0.bits + 1 < p.0.limit
        => arith.shrsi(x, { p.0.constant(p.0.bits) });
    for (div, rem) in [(arith.divui, arith.remui), (arith.divsi, arith.remsi)] {
        rem_twice: rem(once @ rem(_, y), y) => once;
        div_add_rem: arith.addi(arith.muli(div(x, divisor @ n: Portable), divisor), rem(x, divisor))
            if n.0 != 0 && n.0 != -1 => x;
    }
}
