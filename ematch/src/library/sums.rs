//! Integer addition and subtraction. `0 - x` is negation, and `x ^ -1` is `~x`.

use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of `addi` and `subi`.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Sums;

    analysis ConstantFolding;
    analysis Pruning;

    add_comm: arith.addi(a, b) { overflowFlags } => arith.addi(b, a) { overflowFlags };
    add_zero: arith.addi(x, 0) { .. } => x;
    sub_zero: arith.subi(x, 0) { .. } => x;
    sub_self: arith.subi(x, x) { .. } => 0;

    // Terms that cancel.
    add_then_sub:    arith.subi(arith.addi(a, b) { overflowFlags = _f }, b) { overflowFlags = _g } => a;
    sub_then_add:    arith.addi(arith.subi(a, b) { overflowFlags = _f }, b) { overflowFlags = _g } => a;
    sub_own_diff:    arith.subi(a, arith.subi(a, b) { overflowFlags = _f }) { overflowFlags = _g } => b;
    sub_own_sum:     arith.subi(a, arith.addi(a, b)) => arith.subi(0, b);
    diff_sub_first:  arith.subi(arith.subi(a, b) { overflowFlags = _f }, a) { overflowFlags = _g }
        => arith.subi(0, b);
    sum_sub_sum:     arith.subi(arith.addi(a, b), arith.addi(a, c)) => arith.subi(b, c);
    sum_sub_diff:    arith.subi(arith.addi(a, b), arith.subi(a, c)) => arith.addi(b, c);
    diffs_from_one:  arith.subi(arith.subi(a, b), arith.subi(a, c)) => arith.subi(c, b);
    diffs_of_one:    arith.subi(arith.subi(a, c), arith.subi(b, c)) => arith.subi(a, b);
    telescope:       arith.addi(arith.subi(a, b), arith.subi(b, c)) => arith.subi(a, c);
    sum_add_diff:    arith.addi(arith.addi(a, b), arith.subi(c, b)) => arith.addi(a, c);
    deep_sum_sub:    arith.subi(arith.addi(arith.addi(a, b), c), a) => arith.addi(b, c);
    deep_diff_sub:   arith.subi(arith.subi(arith.addi(a, b), c), a) => arith.subi(b, c);
    deep_diff_add:   arith.addi(arith.addi(arith.subi(a, b), c), b) => arith.addi(a, c);

    // Negation and complement.
    add_neg:         arith.addi(a, arith.subi(0, b) { overflowFlags = _f }) { overflowFlags = _g }
        => arith.subi(a, b);
    sub_neg:         arith.subi(a, arith.subi(0, b)) => arith.addi(a, b);
    neg_diff:        arith.subi(0, arith.subi(a, b)) => arith.subi(b, a);
    add_own_not:     arith.addi(x, arith.xori(x, -1)) => -1;
    not_as_sub:      arith.subi(-1, x) => arith.xori(x, -1);
    not_add_const:   arith.addi(arith.xori(x, -1), c: Int) => arith.subi({ c - 1 }, x);
    not_of_sum:      arith.xori(arith.addi(x, c: Int), -1) => arith.subi({ !c }, x);
    not_of_diff:     arith.xori(arith.subi(c: Int, x), -1) => arith.addi(x, { !c });
    not_sub_not:     arith.subi(arith.xori(a, -1), arith.xori(b, -1)) => arith.subi(b, a);

    // Constants that meet.
    sub_const: arith.subi(x, c: Int) => arith.addi(x, { -c });
    const_sub_diff: arith.subi(a: Int, arith.subi(b: Int, x) { overflowFlags = _f }) { overflowFlags = _g }
        => arith.addi(x, { a - b });
    for (op, sign) in [(arith.addi, 1), (arith.subi, -1)] {
        add_consts: arith.addi(op(x, a: Int) { overflowFlags = _f }, b: Int) { overflowFlags = _g }
            => arith.addi(x, { b + a * sign });
        sub_consts: arith.subi(op(x, a: Int) { overflowFlags = _f }, b: Int) { overflowFlags = _g }
            => arith.addi(x, { a * sign - b });
        diff_with_const: op(arith.subi(a: Int, x) { overflowFlags = _f }, b: Int) { overflowFlags = _g }
            => arith.subi({ a + b * sign }, x);
        const_sub_sum: arith.subi(a: Int, op(x, b: Int) { overflowFlags = _f }) { overflowFlags = _g }
            => arith.subi({ a - b * sign }, x);
        offsets: op(arith.addi(x, a: Int), arith.addi(y, b: Int))
            => arith.addi(op(x, y), { a + b * sign });
        // With a constant for `y`, this would make ever new offsets of `x`.
        far_consts: arith.addi(op(arith.addi(x, a: Int), y), b: Int)
            if cx.fact::<ConstantFolding>(y)?.is_none() => arith.addi(op(x, y), { a + b });
    }
}
