//! The known bits of an op's result, from those of its operands.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::Bits;
use crate::arith::{Int, IntPredicate};
use crate::rules::Node;

/// `width` is that of the result. Gives nothing for an op that is not known or is ill-typed.
pub(super) fn transfer(node: &Node<'_, Bits>, operands: &[&Bits], width: u32) -> Option<Bits> {
    match (node.name(), operands) {
        _ if operands.iter().any(|it| it.width() == 0) => None,
        ("arith.select", [condition, a, b]) if a.width() == width && b.width() == width => {
            Some(match condition.constant() {
                Some(chosen) => if chosen.is_zero() { *b } else { *a }.clone(),
                None => a.either(b),
            })
        }
        ("arith.cmpi", [a, b]) if a.width() == b.width() && width == 1 => {
            let predicate = IntPredicate::from_attribute(node.attribute("predicate")?)?;
            Some(compare(predicate, a, b).map_or(Bits::unknown(1), |it| Bits::exactly(it.into())))
        }
        (name, [a]) => unary(name, a, width),
        (name, [a, b]) if a.width() == width && b.width() == width => binary(name, a, b),
        _ => None,
    }
}

fn unary(name: &str, a: &Bits, width: u32) -> Option<Bits> {
    let count_up_to = |most: u32| Bits::at_most(&Int::new(width, most.into()));
    Some(match name {
        "arith.extsi" | "arith.index_cast" => a.map(|it| it.resize_signed(width)),
        "arith.extui" | "arith.index_castui" | "arith.trunci" => {
            Bits::new(!a.greatest().resize_unsigned(width), a.ones.resize_unsigned(width))
        }
        "math.ctpop" => count_up_to(a.greatest().count_ones()),
        "math.ctlz" => count_up_to(a.ones.leading_zeros()),
        "math.cttz" => count_up_to(a.ones.trailing_zeros()),
        _ => return None,
    })
}

fn binary(name: &str, a: &Bits, b: &Bits) -> Option<Bits> {
    Some(match name {
        "arith.andi" => Bits::new(&a.zeros | &b.zeros, &a.ones & &b.ones),
        "arith.ori" => Bits::new(&a.zeros & &b.zeros, &a.ones | &b.ones),
        "arith.xori" => Bits::new(
            (&a.zeros & &b.zeros) | (&a.ones & &b.ones),
            (&a.zeros & &b.ones) | (&a.ones & &b.zeros),
        ),
        "arith.addi" => add(a, b, 0),
        "arith.subi" => add(a, &b.not(), 1),
        "arith.muli" => multiply(a, b),
        "arith.shli" | "arith.shrui" | "arith.shrsi" => shift(name, a, b),
        // In the total model `x / 0` is 0 and `x % 0` is `x`.
        "arith.divui" => {
            let quotient = a.greatest().div_rem_unsigned(&b.ones);
            Bits::at_most(&quotient.map_or(a.greatest(), |it| it.0))
        }
        "arith.remui" if b.ones.is_zero() => Bits::at_most(&a.greatest()),
        "arith.remui" => Bits::at_most(&a.greatest()).both(&Bits::at_most(&(b.greatest() - 1))),
        "arith.minui" => {
            a.either(b).both(&Bits::at_most(&a.greatest())).both(&Bits::at_most(&b.greatest()))
        }
        "arith.maxsi" => {
            let sign = (&a.zeros | &b.zeros) & Int::signed_min(a.width());
            a.either(b).both(&Bits::new(sign, Int::new(a.width(), 0)))
        }
        "arith.maxui" | "arith.minsi" => a.either(b),
        _ => return None,
    })
}

/// A bit of the sum is known if the operands' are, and the least and the greatest sum agree on it.
fn add(a: &Bits, b: &Bits, carry: i64) -> Bits {
    let (least, greatest) = (&a.ones + &b.ones + carry, a.greatest() + b.greatest() + carry);
    let known = (&a.zeros | &a.ones) & (&b.zeros | &b.ones) & !(&least ^ greatest);
    Bits::new(!&least & &known, least & known)
}

/// The low bits follow from the operands' low bits, and the high ones are 0 if it cannot wrap.
fn multiply(a: &Bits, b: &Bits) -> Bits {
    let known_low = |it: &Bits| (!(&it.zeros | &it.ones)).trailing_zeros();
    let zero_low = |it: &Bits| it.greatest().trailing_zeros();
    let count = (known_low(a) + zero_low(b)).min(known_low(b) + zero_low(a));
    let mask = Int::low_mask(a.width(), count);
    let low = Bits::exactly(&a.ones * &b.ones).map(|it| it & &mask);
    let (a, b) = (a.greatest(), b.greatest());
    let fits = a.leading_zeros() + b.leading_zeros() >= a.width();
    if fits { low.both(&Bits::at_most(&(a * b))) } else { low }
}

fn shift(name: &str, a: &Bits, amount: &Bits) -> Bits {
    let least = amount.ones.shift_amount().unwrap_or(0);
    let shifted = match name {
        "arith.shli" => Bits::new(!a.greatest().shl(least), a.ones.shl(least)),
        "arith.shrui" => Bits::new(!a.greatest().shr_unsigned(least), a.ones.shr_unsigned(least)),
        _ => a.map(|it| it.shr_signed(least)),
    };
    if amount.constant().and_then(Int::shift_amount).is_some() {
        return shifted;
    }
    // A longer shift keeps only the run of equal bits at the end that it fills.
    let width = a.width();
    match name {
        "arith.shli" => {
            Bits::new(Int::low_mask(width, shifted.greatest().trailing_zeros()), Int::new(width, 0))
        }
        "arith.shrsi" if a.ones.is_negative() => Bits::at_most(&!shifted.ones).not(),
        _ => Bits::at_most(&shifted.greatest()),
    }
}

/// The result, if it is the same for all values with these bits.
fn compare(predicate: IntPredicate, a: &Bits, b: &Bits) -> Option<bool> {
    // With its sign bit flipped, a signed number is ordered like an unsigned one.
    let range = |it: &Bits| {
        let sign = Int::signed_min(it.width()) * i64::from(predicate.is_signed());
        let unknown = !(&it.zeros | &it.ones);
        let least = (&it.ones ^ sign) & !&unknown;
        (least.clone(), least | unknown)
    };
    let ((a_least, a_greatest), (b_least, b_greatest)) = (range(a), range(b));
    let possible = [
        (Less, a_least.cmp_unsigned(&b_greatest).is_lt()),
        (Equal, ((&a.zeros & &b.ones) | (&a.ones & &b.zeros)).is_zero()),
        (Greater, a_greatest.cmp_unsigned(&b_least).is_gt()),
    ];
    let mut results = possible.into_iter().filter(|it| it.1).map(|it| predicate.accepts(it.0));
    results.next().filter(|&first| results.all(|it| it == first))
}
