//! The `math` dialect: the identities that do not depend on how a maths library rounds.

use ematch_runtime::arith::{FastMath, Permissions};

use super::guards::keeps_whole;
use crate::analysis::{ConstantFolding, Pruning};
use crate::{Attribute, Float, Int};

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
    absf_twice:    math.absf(math.absf(x) { fastmath = _f }) { fastmath } => math.absf(x) { fastmath };
    absf_neg:      math.absf(arith.negf(x) { fastmath = _f }) { fastmath } => math.absf(x) { fastmath };
    absf_copysign: math.absf(math.copysign(x, _) { fastmath = _f }) { fastmath } => math.absf(x) { fastmath };
    absf_square:   arith.mulf(math.absf(x) { fastmath = _f }, math.absf(x) { fastmath = _g }) { fastmath }
        => arith.mulf(x, x) { fastmath };
    for sign in [arith.negf, math.absf] {
        copysign_onto: math.copysign(sign(x) { fastmath = _f }, y) { fastmath } => math.copysign(x, y) { fastmath };
        for test in [math.isnan, math.isinf, math.isfinite, math.isnormal] {
            class_ignores_sign: test(sign(x) { fastmath = _f }) { fastmath } => test(x) { fastmath };
        }
    }
    copysign_self:     math.copysign(x, x) { fastmath = _f } => x;
    copysign_positive: math.copysign(x, c: Float) { fastmath = flags: FastMath }
        if !c.is_negative() && (c.is_finite() || !(flags.nnan || flags.ninf)) => math.absf(x) { fastmath = flags };
    copysign_of_abs:   math.copysign(x, math.absf(_) { fastmath = _f }) { fastmath } => math.absf(x) { fastmath };
    copysign_twice:    math.copysign(math.copysign(x, _) { fastmath = _f }, y) { fastmath }
        => math.copysign(x, y) { fastmath };

    // A whole number is not rounded again.
    for round in [math.floor, math.ceil, math.trunc, math.round, math.roundeven] {
        round_twice: round(once @ round(_) { fastmath = _f }) { fastmath = _g } => once;
        round_integer: round(whole @ (arith.sitofp | arith.uitofp)(_)) { fastmath = _f } -> t if keeps_whole(&t) => whole;
    }

    powf_zero:  math.powf(_, 0.0) { fastmath = _f } => 1.0;
    powf_one:   math.powf(x, 1.0) { fastmath = _f } => x;
    fpowi_zero: math.fpowi(_, 0) { fastmath = _f } => 1.0;
    fpowi_one:  math.fpowi(x, n: Int) { fastmath = _f } if n == 1 && n.width() > 1 => x;

    fma_comm: math.fma(a, b, c) { fastmath } => math.fma(b, a, c) { fastmath };
    fma_one:  math.fma(a, 1.0, c) { fastmath } => arith.addf(a, c) { fastmath = { without_nsz(&fastmath) } };
    fma_zero: math.fma(a, b, -0.0) { fastmath } => arith.mulf(a, b) { fastmath = { without_nsz(&fastmath) } };
    fma_negs: math.fma(arith.negf(a) { fastmath = _f }, arith.negf(b) { fastmath = _g }, c) { fastmath }
        => math.fma(a, b, c) { fastmath };
}

/// In the total model, `nsz` changes the sign of some sums and products, but of no `fma`.
fn without_nsz(flags: &Attribute) -> Option<Attribute> {
    Some(Permissions::from_attribute(flags)?.without(Permissions::NSZ).to_attribute())
}
