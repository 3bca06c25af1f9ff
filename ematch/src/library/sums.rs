//! Integer addition and subtraction. `0 - x` is negation, and `x ^ -1` is `~x`.

use super::Polynomials;
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of `addi` and `subi`.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Sums;

    analysis ConstantFolding;
    analysis Polynomials = Polynomials;
    analysis Pruning;

    add_comm: arith.addi(a, b) { overflowFlags } => arith.addi(b, a) { overflowFlags };
    add_zero: arith.addi(x, 0) { .. } => x;
    sub_zero: arith.subi(x, 0) { .. } => x;
    sub_self: arith.subi(x, x) { .. } => 0;

    // The normal form cancels terms too, but only in sums that are short enough for it.
    add_then_sub:    arith.subi(arith.addi(a, b) { overflowFlags = _f }, b) { overflowFlags = _g } => a;
    sub_then_add:    arith.addi(arith.subi(a, b) { overflowFlags = _f }, b) { overflowFlags = _g } => a;
    sub_own_diff:    arith.subi(a, arith.subi(a, b) { overflowFlags = _f }) { overflowFlags = _g } => b;

    // Negation and complement.
    add_neg:         arith.addi(a, arith.subi(0, b) { overflowFlags = _f }) { overflowFlags = _g }
        => arith.subi(a, b);
    sub_neg:         arith.subi(a, arith.subi(0, b)) => arith.addi(a, b);
    neg_diff:        arith.subi(0, arith.subi(a, b)) => arith.subi(b, a);
    not_as_sub:      arith.subi(-1, x) => arith.xori(x, -1);

    // Rules and comparisons then meet only sums.
    sub_const: arith.subi(x, c: Int) => arith.addi(x, { -c });
}
