//! Turning a comparison of a converted integer with a float into one of integers.

use std::cmp::Ordering::{Equal, Greater, Less};

use ematch_runtime::arith::{FloatPredicate, IntPredicate};

use crate::{Float, Int};

/// The predicate and the bound that test an integer as `predicate` and `bound` test its float.
///
/// The conversion must be exact, and `width` from 1 to 53.
pub(super) fn as_integers(
    predicate: FloatPredicate,
    bound: Float,
    width: u32,
    signed: bool,
) -> Option<(IntPredicate, Int)> {
    let bound = bound.to_f64().filter(|it| !it.is_nan())?;
    let least = if signed { -(1i64 << (width - 1)) } else { 0 };
    let whole = (bound.floor() as i64).clamp(least, least + (1 << width) - 1);
    // No integer of the type lies between `whole` and `bound`, so only `whole` itself can differ.
    let at_whole = predicate.accepts((whole as f64).partial_cmp(&bound));
    let wanted = [predicate.accepts(Some(Less)), at_whole, predicate.accepts(Some(Greater))];
    let fits = |it: &IntPredicate| {
        (it.is_equality() || it.is_signed() == signed)
            && [Less, Equal, Greater].map(|order| it.accepts(order)) == wanted
    };
    Some(match IntPredicate::ALL.iter().map(|entry| entry.0).find(fits) {
        Some(found) => (found, Int::new(width, whole.into())),
        // The result is the same for all integers, as is that of a comparison with the least.
        None => (if at_whole { IntPredicate::Uge } else { IntPredicate::Ult }, Int::new(width, 0)),
    })
}
