//! The `math` dialect: the identities that do not depend on how a maths library rounds.

use super::guards::keeps_whole;
use crate::analysis::{ConstantFolding, Pruning};
use crate::{Float, Int};

crate::patterns! {
    /// Identities of `math`'s ops.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Functions;

    analysis ConstantFolding;
    analysis Pruning;

    absi_twice: math.absi(once @ math.absi(_)) => once;
    absi_neg:   math.absi(arith.subi(0, x)) => math.absi(x);
    absi_extui: math.absi(wide @ arith.extui(_)) => wide;
    absi_square: arith.muli(math.absi(x), math.absi(x)) => arith.muli(x, x);

    ipow_zero: math.ipowi(_, 0) => 1;
    ipow_one:  math.ipowi(x, n: Int) if n == 1 && n.width() > 1 => x;
    ipow_two:  math.ipowi(x, n: Int) if n == 2 && n.width() > 2 => arith.muli(x, x);

    // Ops that change only the sign, under ops that ignore it.
    absf_twice:    math.absf(once @ math.absf(_)) => once;
    absf_neg:      math.absf(arith.negf(x)) => math.absf(x);
    absf_copysign: math.absf(math.copysign(x, _)) => math.absf(x);
    absf_square:   arith.mulf(math.absf(x), math.absf(x)) => arith.mulf(x, x);
    for sign in [arith.negf, math.absf] {
        copysign_onto: math.copysign(sign(x), y) => math.copysign(x, y);
        for test in [math.isnan, math.isinf, math.isfinite, math.isnormal] {
            class_ignores_sign: test(sign(x)) => test(x);
        }
    }
    copysign_self:     math.copysign(x, x) => x;
    copysign_positive: math.copysign(x, c: Float) if !c.is_negative() => math.absf(x);
    copysign_of_abs:   math.copysign(x, math.absf(_)) => math.absf(x);
    copysign_twice:    math.copysign(math.copysign(x, _), y) => math.copysign(x, y);

    // A whole number is not rounded again.
    for round in [math.floor, math.ceil, math.trunc, math.round, math.roundeven] {
        round_twice: round(once @ round(_)) => once;
        round_integer: round(whole @ (arith.sitofp | arith.uitofp)(_)) -> t if keeps_whole(&t) => whole;
    }

    powf_zero:  math.powf(_, 0.0) => 1.0;
    powf_one:   math.powf(x, 1.0) => x;
    fpowi_zero: math.fpowi(_, 0) => 1.0;
    fpowi_one:  math.fpowi(x, n: Int) if n == 1 && n.width() > 1 => x;

    fma_comm: math.fma(a, b, c) { fastmath } => math.fma(b, a, c) { fastmath };
    fma_one:  math.fma(a, 1.0, c) => arith.addf(a, c);
    fma_zero: math.fma(a, b, -0.0) => arith.mulf(a, b);
    fma_negs: math.fma(arith.negf(a), arith.negf(b), c) => math.fma(a, b, c);
}
