//! Choices between two values.
//!
//! A `select` hides the poison of the operand that it does not choose, so no rule here turns one
//! into an op that reads both, unless its condition reads both already.

use ematch_runtime::arith::IntPredicate as Predicate;

use super::guards::{Fixed, Portable, same_shape, width};
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of `select`, and of integer minima and maxima.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Selections;

    analysis ConstantFolding;
    analysis Pruning;

    select_true:  arith.select(1, a, _) => a;
    select_false: arith.select(0, _, b) => b;
    select_same:  arith.select(_, x, x) => x;
    select_not:   arith.select(arith.xori(c, -1), a, b) => arith.select(c, b, a);
    select_then:  arith.select(c, arith.select(c, a, _), b) => arith.select(c, a, b);
    select_else:  arith.select(c, a, arith.select(c, _, b)) => arith.select(c, a, b);
    select_eq:    arith.select(arith.cmpi(a, b) { predicate = eq }, a, b) => b;
    select_ne:    arith.select(arith.cmpi(a, b) { predicate = ne }, a, b) => a;
    for op in [arith.addi, arith.muli, arith.andi, arith.ori, arith.xori] {
        select_shared: arith.select(c, op(x, a), op(x, b)) => op(x, arith.select(c, a, b));
    }

    // The condition as a number.
    select_bit:     arith.select(c -> t, 1, 0) -> t => c;
    select_not_bit: arith.select(c -> t, 0, 1) -> t => arith.xori(c, -1);
    for (ext, set) in [(arith.extui, 1), (arith.extsi, -1)] {
        select_ext: arith.select(c -> bit, set, 0) -> t if width(&t) > 1 && same_shape(&bit, &t) => ext(c);
    }

    for (op, dual, strict, loose, wins) in [
        (arith.minsi, arith.maxsi, slt, sle, Predicate::Sle),
        (arith.maxsi, arith.minsi, sgt, sge, Predicate::Sge),
        (arith.minui, arith.maxui, ult, ule, Predicate::Ule),
        (arith.maxui, arith.minui, ugt, uge, Predicate::Uge),
    ] {
        extremum_strict: arith.select(arith.cmpi(a, b) { predicate = strict }, a, b) => op(a, b);
        extremum_loose:  arith.select(arith.cmpi(a, b) { predicate = loose }, a, b) => op(a, b);
        extremum_comm:   op(a, b) => op(b, a);
        extremum_self:   op(x, x) => x;
        extremum_repeat: op(once @ op(_, b), b) => once;
        extremum_absorb: op(a, dual(a, _)) => a;
        extremum_bound:  arith.cmpi(op(a, _), a) { predicate = loose } => 1;
        extremum_consts: op(op(x, a: Portable), b: Portable) => op(x, { if wins.holds(&a.0, &b.0) { a.0 } else { b.0 } });
    }

    // The ends of the range.
    for (min, max, is_least, is_greatest) in [
        (arith.minsi, arith.maxsi, Int::is_signed_min, Int::is_signed_max),
        (arith.minui, arith.maxui, Int::is_zero, Int::is_all_ones),
    ] {
        min_least:    min(_, end @ c: Fixed) if is_least(&c.0) => end;
        max_least:    max(x, c: Fixed) if is_least(&c.0) => x;
        min_greatest: min(x, c: Fixed) if is_greatest(&c.0) => x;
        max_greatest: max(_, end @ c: Fixed) if is_greatest(&c.0) => end;
    }
}
