//! The integer range analysis.

use smallvec::SmallVec;

use super::Range;
use super::constant_folding::add_number;
use super::range::Bounds;
use crate::arith::{IntPredicate, Scalar, lanes};
use crate::ir::Type;
use crate::rules::{Analysis, Class, Node};

/// Bounds each integer of up to 64 bits from below and from above. The fact is a [`Range`].
///
/// A class whose range is one value gets that `arith.constant`, as does a comparison that the
/// ranges of its operands decide. Overflow flags add no knowledge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ranges;

impl Ranges {
    /// The node through which control flow states a fact. It has the operands `x` and `bound` and
    /// the `predicate` of `arith.cmpi`, and stands for `x` where `x predicate bound` holds.
    #[doc(hidden)]
    pub const ASSUME: &'static str = "ematch.assume";
}

impl Analysis for Ranges {
    type Fact = Range;

    const IS_SYMMETRIC: bool = true;

    fn unknown(ty: &Type) -> Range {
        Range::of_type(ty)
    }

    fn make(node: &Node<'_, Range>) -> Range {
        let (result, operands) = (Range::of_type(node.ty()), node.operands());
        let known = if result.width == 0 || operands.iter().any(|it| it.width == 0) {
            None
        } else if result.is_index || operands.iter().any(|it| it.is_index) {
            Range::on_every_target(|width| {
                let operands: SmallVec<[_; 3]> =
                    operands.iter().map(|it| it.on_target(width)).collect();
                let operands: SmallVec<[_; 3]> = operands.iter().collect();
                transfer(node, &operands, result.on_target(width).width)
            })
        } else {
            transfer(node, operands, result.width)
        };
        known.map_or(result, |mut known| {
            known.is_index = result.is_index;
            known
        })
    }

    fn merge(a: &Range, b: &Range) -> Range {
        if a == b || a.width == 0 || a.width != b.width { *a } else { a.both(b) }
    }

    fn modify(fact: &Range, class: &mut Class<'_>) {
        let value = fact.constant().map(Scalar::Int);
        value.into_iter().for_each(|it| add_number(class, &it));
    }
}

/// The range of an op's result, of `width` bits. `None` for an op that is unknown or ill-typed.
fn transfer(node: &Node<'_, Range>, operands: &[&Range], width: u8) -> Option<Range> {
    let predicate = || IntPredicate::from_attribute(node.attribute("predicate")?);
    match (node.name(), operands) {
        ("arith.constant", []) => {
            let lanes = lanes(node.attribute("value")?)?;
            let values = lanes.iter().filter_map(|it| it.as_int()?.to_i128());
            values.map(|it| Range::wrapping(width, (it, it))).reduce(|a, b| a.either(&b))
        }
        ("arith.cmpi", [a, b]) if width == 1 => {
            let result = a.decides(predicate()?, b)?.into();
            Some(Range::wrapping(1, (result, result)))
        }
        ("arith.select", [_, a, b]) if a.width == width && b.width == width => Some(a.either(b)),
        (Ranges::ASSUME, [x, bound]) if x.width == width => {
            let predicate = predicate()?;
            // Where the assumption is false the node stands for no value, not even for `x`.
            (x.decides(predicate, bound) != Some(false)).then(|| x.satisfying(predicate, bound))
        }
        (name, [a]) => unary(name, a, width),
        (name, [a, b]) if a.width == width && b.width == width => binary(name, a, b),
        _ => None,
    }
}

fn unary(name: &str, a: &Range, width: u8) -> Option<Range> {
    let (unsigned, signed) = (a.bounds(false), a.bounds(true));
    let within = |bounds| Range::wrapping(width, bounds);
    Some(match name {
        "arith.extsi" | "arith.index_cast" => within(signed),
        "arith.extui" | "arith.index_castui" => within(unsigned),
        "arith.trunci" => within(unsigned).both(&within(signed)),
        "math.absi" => within((signed.0.max(-signed.1).max(0), signed.1.max(-signed.0))),
        "math.ctpop" => within((unsigned.0.min(1), bit_length(unsigned.1).into())),
        "math.ctlz" | "math.cttz" => within((0, i128::from(width) - unsigned.0.min(1))),
        _ => return None,
    })
}

fn binary(name: &str, a: &Range, b: &Range) -> Option<Range> {
    let width = a.width;
    let within = |bounds| Range::wrapping(width, bounds);
    let ((ua, ub), (sa, sb)) =
        ((a.bounds(false), b.bounds(false)), (a.bounds(true), b.bounds(true)));
    // For ops that wrap, and so may read their operands either way.
    let wrapping =
        |op: fn(i128, i128) -> i128| within(corners(ua, ub, op)).both(&within(corners(sa, sb, op)));
    // A shift by more than the width is like one by the width.
    let amounts = (ub.0.min(width.into()), ub.1.min(width.into()));
    let all_bits = (1 << bit_length(ua.1.max(ub.1))) - 1;
    Some(match name {
        "arith.addi" | "arith.subi" if a.is_full() || b.is_full() => Range::full(width),
        "arith.addi" => wrapping(|a, b| a + b),
        "arith.subi" => wrapping(|a, b| a - b),
        "arith.muli" => within(product(ua, ub, width)).both(&within(product(sa, sb, width))),
        "arith.shli" => {
            let factors = (1 << amounts.0, 1 << amounts.1);
            within(product(ua, factors, width)).both(&within(product(sa, factors, width)))
        }
        "arith.shrui" => within(corners(ua, amounts, |a, b| a >> b)),
        "arith.shrsi" => within(corners(sa, amounts, |a, b| a >> b)),
        "arith.andi" => within((0, ua.1.min(ub.1))),
        "arith.ori" => within((ua.0.max(ub.0), all_bits)),
        "arith.xori" if sb == (-1, -1) => within((!ua.1, !ua.0)).both(&within((!sa.1, !sa.0))),
        "arith.xori" if sa == (-1, -1) => return binary(name, b, a),
        "arith.xori" => within((0, all_bits)),
        "arith.minui" => within(corners(ua, ub, i128::min)).both(&a.either(b)),
        "arith.maxui" => within(corners(ua, ub, i128::max)).both(&a.either(b)),
        "arith.minsi" => within(corners(sa, sb, i128::min)).both(&a.either(b)),
        "arith.maxsi" => within(corners(sa, sb, i128::max)).both(&a.either(b)),
        // In the total model `x / 0` is 0 and `x % 0` is `x`.
        "arith.divui" if ub.0 == 0 => within((0, ua.1)),
        "arith.divui" => within(corners(ua, ub, |a, b| a / b)),
        "arith.divsi" if sb.0 > 0 || sb.1 < 0 => within(corners(sa, sb, |a, b| a / b)),
        "arith.remui" if ub.0 == 0 => within((0, ua.1)),
        "arith.remui" => within((0, ua.1.min(ub.1 - 1))),
        "arith.remsi" if sb.0 > 0 || sb.1 < 0 => {
            let most = sb.1.max(-sb.0) - 1;
            within((sa.0.clamp(-most, 0), sa.1.clamp(0, most)))
        }
        _ => return None,
    })
}

/// The bounds of a function that is monotonic in each operand.
fn corners(a: Bounds, b: Bounds, op: fn(i128, i128) -> i128) -> Bounds {
    let [p, q, r, s] = [op(a.0, b.0), op(a.0, b.1), op(a.1, b.0), op(a.1, b.1)];
    (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

/// The bounds of a product, or bounds that hold every value of the width.
fn product(a: Bounds, b: Bounds, width: u8) -> Bounds {
    let bits = |(low, high): Bounds| bit_length(high.max(-low));
    if bits(a) + bits(b) < i128::BITS { corners(a, b, |a, b| a * b) } else { (0, 1 << width) }
}

fn bit_length(value: i128) -> u32 {
    i128::BITS - value.leading_zeros()
}
