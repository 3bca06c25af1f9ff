//! Integer comparisons. Swapping the operands is a rule, so a constant need only be on the right.

use std::cmp::Ordering;

use ematch_runtime::arith::IntPredicate as Predicate;

use super::guards::{Fixed, width};
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

/// The result of comparing any value with `bound`, if it is the same for all.
fn decided(predicate: Predicate, bound: &Int) -> Option<bool> {
    let least =
        if predicate.is_signed() { Int::signed_min(bound.width()) } else { bound.with_value(0) };
    let result = predicate.holds(bound, bound);
    [!&least, least].iter().all(|end| predicate.holds(end, bound) == result).then_some(result)
}

/// The result of comparing a value with one that is no less as an unsigned number, if that decides it.
fn decided_below(predicate: Predicate) -> Option<bool> {
    matches!(predicate, Predicate::Ule | Predicate::Ugt).then(|| predicate.accepts(Ordering::Less))
}

crate::patterns! {
    /// Identities of `cmpi`.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Comparisons;

    analysis ConstantFolding;
    analysis Pruning;

    cmp_swap: arith.cmpi(a, b) { predicate = p: Predicate } => arith.cmpi(b, a) { predicate = { p.swapped() } };
    cmp_not: arith.xori(arith.cmpi(a, b) { predicate = p: Predicate }, -1)
        => arith.cmpi(a, b) { predicate = { p.negated() } };
    cmp_nots: arith.cmpi(arith.xori(a, -1), arith.xori(b, -1)) { predicate } => arith.cmpi(b, a) { predicate };

    // Results that are known.
    cmp_self: arith.cmpi(x, x) { predicate = p: Predicate } => { Int::from(p.accepts(Ordering::Equal)) };
    cmp_bound: arith.cmpi(_, c: Fixed) { predicate = p: Predicate } => { Int::from(decided(p, &c.0)?) };
    below_zero: arith.cmpi(_, 0) { predicate = p: Predicate } => { Int::from(decided_below(p.swapped())?) };
    cmp_and: arith.cmpi(arith.andi(a, _), a) { predicate = p: Predicate } => { Int::from(decided_below(p)?) };
    cmp_or:  arith.cmpi(a, arith.ori(a, _)) { predicate = p: Predicate } => { Int::from(decided_below(p)?) };

    // Tests against zero.
    above_zero: arith.cmpi(x, zero @ 0) { predicate = ugt } => arith.cmpi(x, zero) { predicate = ne };
    below_one:  arith.cmpi(x, 1) { predicate = ult } => arith.cmpi(x, 0) { predicate = eq };

    // An equation keeps its solutions when both sides are changed in a way that can be undone.
    for op in [arith.subi, arith.xori] {
        eq_diff: arith.cmpi(op(a, b), 0) { predicate = p: Predicate } if p.is_equality()
            => arith.cmpi(a, b) { predicate = { p } };
    }
    for op in [arith.addi, arith.subi, arith.xori] {
        eq_shared: arith.cmpi(op(a, b), op(a, c)) { predicate = p: Predicate } if p.is_equality()
            => arith.cmpi(b, c) { predicate = { p } };
        eq_own: arith.cmpi(op(a, b), a) { predicate = p: Predicate } if p.is_equality()
            => arith.cmpi(b, 0) { predicate = { p } };
    }
    eq_offset: arith.cmpi(arith.addi(x, a: Int), b: Int) { predicate = p: Predicate }
        if p.is_equality() => arith.cmpi(x, { b - a }) { predicate = { p } };
    eq_flipped: arith.cmpi(arith.xori(x, a: Int), b: Int) { predicate = p: Predicate }
        if p.is_equality() => arith.cmpi(x, { a ^ b }) { predicate = { p } };

    // Extension keeps the order.
    cmp_extsi: arith.cmpi(arith.extsi(a -> t), arith.extsi(b -> t)) { predicate } => arith.cmpi(a, b) { predicate };
    cmp_extui: arith.cmpi(arith.extui(a -> t), arith.extui(b -> t)) { predicate = p: Predicate }
        if !p.is_signed() => arith.cmpi(a, b) { predicate = { p } };
    for ext in [arith.extui, arith.extsi] {
        ext_is_zero: arith.cmpi(ext(x), 0) { predicate = p: Predicate } if p.is_equality()
            => arith.cmpi(x, 0) { predicate = { p } };
    }

    // One bit is its own test.
    for (same, other, bit) in [(eq, ne, 1), (ne, eq, 0)] {
        bit_is:     arith.cmpi(x -> t, bit) { predicate = same } if width(&t) == 1 => x;
        bit_is_not: arith.cmpi(x -> t, bit) { predicate = other } if width(&t) == 1 => arith.xori(x, -1);
    }

    // Two tests of one pair.
    for (op, result) in [(arith.andi, 0), (arith.ori, -1), (arith.xori, -1)] {
        opposites: op(arith.cmpi(a, b) { predicate = p: Predicate }, arith.cmpi(a, b) { predicate = q: Predicate })
            if p == q.negated() => result;
    }
    for (less, at_most) in [(slt, sle), (ult, ule)] {
        less_or_equal: arith.ori(arith.cmpi(a, b) { predicate = less }, arith.cmpi(a, b) { predicate = eq })
            => arith.cmpi(a, b) { predicate = at_most };
        less_or_more: arith.ori(arith.cmpi(a, b) { predicate = less }, arith.cmpi(b, a) { predicate = less })
            => arith.cmpi(a, b) { predicate = ne };
        at_most_both: arith.andi(arith.cmpi(a, b) { predicate = at_most }, arith.cmpi(b, a) { predicate = at_most })
            => arith.cmpi(a, b) { predicate = eq };
        at_most_unequal: arith.andi(arith.cmpi(a, b) { predicate = at_most }, arith.cmpi(a, b) { predicate = ne })
            => arith.cmpi(a, b) { predicate = less };
    }
}
