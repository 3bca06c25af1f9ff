//! The methods of [`Int`] as formulas, for when it is [traced](super::trace).
//!
//! Each calls the method itself on the plain numbers. A method that has no translation here reads the
//! number, which is always sound.

use std::cmp::Ordering;

use super::trace::{ask, compute};
use super::{Formula, Int};

pub(super) fn combine(
    operands: [&Int; 2],
    function: &'static str,
    plain: impl FnOnce(&Int, &Int) -> Int,
) -> Int {
    compute(operands, |[a, b]| plain(&a, &b), |[a, b]| a.binary(function, &b))
}

pub(super) fn shift(
    int: &Int,
    amount: u32,
    function: &'static str,
    plain: fn(&Int, u32) -> Int,
) -> Int {
    let formula = |[a]: [Formula; 1]| a.binary(function, &a.number(amount.min(a.width())));
    compute([int], |[a]| plain(&a, amount), formula)
}

pub(super) fn resize(int: &Int, width: u32, signed: bool) -> Int {
    let plain = if signed { Int::resize_signed } else { Int::resize_unsigned };
    compute([int], |[a]| plain(&a, width), |[a]| a.resize(width, signed))
}

pub(super) fn abs(int: &Int) -> Int {
    compute([int], |[a]| a.abs(), |[a]| a.is_negative().choose(&a.unary("bvneg"), &a))
}

/// The two must have one width.
pub(super) fn equals(a: &Int, b: &Int) -> bool {
    ask([a, b], |[a, b]| a == b, |[a, b], truth| a.equals(&b).is(truth))
}

/// `less` is the function that compares as `plain` does.
pub(super) fn compare(
    operands: [&Int; 2],
    less: &'static str,
    plain: fn(&Int, &Int) -> Ordering,
) -> Ordering {
    let condition = |[a, b]: [Formula; 2], order| match order {
        Ordering::Less => a.test(less, &b),
        Ordering::Equal => a.equals(&b),
        Ordering::Greater => b.test(less, &a),
    };
    ask(operands, |[a, b]| plain(&a, &b), condition)
}

pub(super) fn bit(int: &Int, index: u32) -> bool {
    index < int.width() && ask([int], |[a]| a.bit(index), |[a], truth| a.bit(index).is(truth))
}

/// Each power of two gets a path of its own, since a solver divides far better by a literal.
pub(super) fn exact_log2(int: &Int) -> Option<u32> {
    let condition = |[a]: [Formula; 1], truth| {
        let without_lowest = a.binary("bvand", &a.binary("bvsub", &a.number(1)));
        (!a.is_zero() & without_lowest.is_zero()).is(truth)
    };
    let value = int.untraced();
    let is_power = ask([int], |[a]| a.is_power_of_two(), condition);
    (is_power && equals(int, &value)).then(|| value.trailing_zeros())
}

pub(super) fn shift_amount(int: &Int) -> Option<u32> {
    let condition = |[a]: [Formula; 1], amount: Option<u32>| match amount {
        Some(amount) => a.equals(&a.number(amount)),
        None => a.test("bvuge", &a.number(a.width())),
    };
    ask([int], |[a]| a.shift_amount(), condition)
}

pub(super) fn count_ones(int: &Int) -> u32 {
    ask([int], |[a]| a.count_ones(), |[a], count| a.count_ones().equals(&a.number(count)))
}

pub(super) fn leading_zeros(int: &Int) -> u32 {
    let condition = |[a]: [Formula; 1], count| match a.width() - count {
        0 => a.is_zero(),
        rest => a.extract(rest - 1, count + 1).equals(&Int::new(count + 1, 1).into()),
    };
    ask([int], |[a]| a.leading_zeros(), condition)
}

pub(super) fn trailing_zeros(int: &Int) -> u32 {
    let condition = |[a]: [Formula; 1], count| match a.width() - count {
        0 => a.is_zero(),
        _ => a.extract(0, count + 1).equals(&Int::signed_min(count + 1).into()),
    };
    ask([int], |[a]| a.trailing_zeros(), condition)
}
