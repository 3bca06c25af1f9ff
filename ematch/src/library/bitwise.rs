//! Boolean algebra on bits. `x ^ -1` is `~x`.

use std::ops::{BitAnd, BitOr, BitXor};

use super::Polynomials;
use super::guards::width;
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of `andi`, `ori` and `xori`.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Bitwise;

    analysis ConstantFolding;
    analysis Polynomials = Polynomials;
    analysis Pruning;

    for (op, unit, join) in [
        (arith.andi, -1, BitAnd::bitand),
        (arith.ori, 0, BitOr::bitor),
        (arith.xori, 0, BitXor::bitxor),
    ] {
        bit_comm:   op(a, b) => op(b, a);
        bit_unit:   op(x, unit) => x;
        bit_consts: op(op(x, a: Int), b: Int) => op(x, { join(a, b) });
        bit_far_consts: op(op(x, a: Int), op(y, b: Int))
            => op(op(x, y), { join(a, b) });
    }

    // Each law of `and` has a dual for `or`.
    for (op, dual, zero) in [(arith.andi, arith.ori, 0), (arith.ori, arith.andi, -1)] {
        annihilate:   op(_, constant @ zero) => constant;
        idempotent:   op(x, x) => x;
        repeat:       op(once @ op(_, b), b) => once;
        complement:   op(x, arith.xori(x, -1)) => zero;
        absorb:       op(a, dual(a, _)) => a;
        de_morgan:    op(arith.xori(a, -1), arith.xori(b, -1)) => arith.xori(dual(a, b), -1);
        bit_factor:   op(dual(a, b), dual(a, c)) => dual(a, op(b, c));
    }

    xor_self:    arith.xori(x, x) => 0;
    xor_cancel:  arith.xori(arith.xori(a, b), b) => a;
    xor_factor:  arith.xori(arith.andi(a, b), arith.andi(a, c)) => arith.andi(a, arith.xori(b, c));

    // Masks that hide or decide what came before.
    for op in [arith.ori, arith.xori] {
        mask_hides: arith.andi(op(x, a: Int), mask @ b: Int) if (a & b) == 0 => arith.andi(x, mask);
    }
    mask_decided: arith.andi(arith.ori(_, a: Int), mask @ b: Int) if (!a & b) == 0 => mask;
    set_hides:    arith.ori(arith.andi(x, a: Int), set @ b: Int) if (a | b) == -1 => arith.ori(x, set);
    set_decided:  arith.ori(arith.andi(_, a: Int), set @ b: Int) if (a & !b) == 0 => set;

    // Arithmetic on one bit.
    for (op, logic) in [(arith.addi, arith.xori), (arith.subi, arith.xori), (arith.muli, arith.andi)] {
        one_bit: op(a, b) -> t if width(&t) == 1 => logic(a, b);
    }
}
