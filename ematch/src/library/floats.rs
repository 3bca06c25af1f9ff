//! Float arithmetic. As in LLVM, it need not keep the sign or the payload of a NaN.
//!
//! No rule changes how a result is rounded, whatever the flags: an e-graph in which sums could be
//! reassociated would find two different constants equal.

use std::cmp::Ordering::{Equal, Greater, Less};

use ematch_runtime::arith::{FastMath, FloatPredicate as Predicate};

use super::guards::{is_exact, is_lossless, width};
use super::mixed_comparisons::as_integers;
use crate::analysis::{ConstantFolding, Pruning};
use crate::natives::FromItem;
use crate::{Attribute, Float, Int};

/// Flags under which the total model treats both signs alike: neither `nnan` nor `nsz`. With those,
/// the refinement [`FastMath`](super::FastMath) moves signs.
struct Symmetric;

impl FromItem for Symmetric {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        FastMath::from_attribute(attribute).filter(|it| !it.nnan && !it.nsz).map(|_| Self)
    }
}

crate::patterns! {
    /// Identities of `arith`'s ops on floats.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Floats;

    analysis ConstantFolding;
    analysis Pruning;

    for op in [arith.addf, arith.mulf, arith.minimumf, arith.maximumf, arith.minnumf, arith.maxnumf] {
        float_comm: op(a, b) { fastmath } => op(b, a) { fastmath };
    }

    // Under `nsz` the unit of addition is 0.0. Were -0.0 one too, their sum would equal both.
    addf_zero: arith.addf(x, -0.0) { fastmath = flags: FastMath } if !flags.nsz => x;
    subf_zero: arith.subf(x, 0.0) { fastmath = _f } => x;
    mulf_one:  arith.mulf(x, 1.0) { fastmath = _f } => x;
    divf_one:  arith.divf(x, 1.0) { fastmath = _f } => x;
    mulf_two:  arith.mulf(x, 2.0) { fastmath } => arith.addf(x, x) { fastmath };
    divf_pow2: arith.divf(x, c: Float) { fastmath } => arith.mulf(x, { c.exact_inverse()? }) { fastmath };

    // What flags permit.
    addf_zero_nsz: arith.addf(x, 0.0) { fastmath = [nsz, ..] } => x;
    subf_self:     arith.subf(x, x) { fastmath = [nnan, ..] } => 0.0;
    mulf_zero:     arith.mulf(_, 0.0) { fastmath = [nnan, nsz, ..] } => 0.0;
    divf_self:     arith.divf(x, x) { fastmath = [nnan, ..] } => 1.0;

    // Signs.
    negf_twice:   arith.negf(arith.negf(x) { fastmath = _f }) { fastmath = _g } => x;
    negf_as_sub:  arith.subf(-0.0, x) { fastmath } => arith.negf(x) { fastmath };
    addf_neg:     arith.addf(a, arith.negf(b) { fastmath = _f }) { fastmath = flags: Symmetric }
        => arith.subf(a, b) { fastmath = flags };
    subf_neg:     arith.subf(a, arith.negf(b) { fastmath = _f }) { fastmath = flags: Symmetric }
        => arith.addf(a, b) { fastmath = flags };
    mulf_neg_one: arith.mulf(x, -1.0) { fastmath = flags: Symmetric } => arith.negf(x) { fastmath = flags };
    for op in [arith.mulf, arith.divf] {
        negs_cancel:    op(arith.negf(a) { fastmath = _f }, arith.negf(b) { fastmath = _g }) { fastmath = flags: FastMath }
            if !(flags.nnan && flags.nsz) => op(a, b) { fastmath = flags };
        neg_into_const: op(arith.negf(x) { fastmath = _f }, c: Float) { fastmath = flags: Symmetric }
            => op(x, { -c }) { fastmath = flags };
        neg_of_scaled:  arith.negf(op(x, c: Float) { fastmath = flags: Symmetric }) { fastmath = _f }
            => op(x, { -c }) { fastmath = flags };
    }

    for (op, number, far) in [
        (arith.minimumf, arith.minnumf, f64::INFINITY),
        (arith.maximumf, arith.maxnumf, f64::NEG_INFINITY),
    ] {
        float_extremum_self:   (op | number)(x, x) { fastmath = _f } => x;
        // The inner op may give either zero only if the outer one may.
        float_extremum_repeat: op(once @ op(_, b) { fastmath = flags: FastMath }, b) { fastmath = _f } if !flags.nsz => once;
        float_extremum_repeat_nsz: op(once @ op(_, b) { fastmath = _f }, b) { fastmath = [nsz, ..] } => once;
        float_extremum_unit:   op(x, c: Float) { fastmath = _f } if c.is(far) => x;
        float_extremum_nan:    number(x, c: Float) { fastmath = _f } if c.is_nan() => x;
        float_extremum_end:    number(_, end @ c: Float) { fastmath = _f } if c.is(-far) => end;
    }

    cmpf_swap: arith.cmpf(a, b) { predicate = p: Predicate, fastmath }
        => arith.cmpf(b, a) { predicate = { p.swapped() }, fastmath };
    cmpf_not: arith.xori(arith.cmpf(a, b) { predicate = p: Predicate, fastmath }, -1)
        => arith.cmpf(a, b) { predicate = { p.negated() }, fastmath };
    cmpf_negs: arith.cmpf(arith.negf(a) { fastmath = _f }, arith.negf(b) { fastmath = _g }) { predicate, fastmath }
        => arith.cmpf(b, a) { predicate, fastmath };
    cmpf_extf: arith.cmpf(arith.extf(a -> t) -> wide, arith.extf(b -> t)) { predicate, fastmath }
        if is_lossless(&t, &wide) => arith.cmpf(a, b) { predicate, fastmath };
    for (cast, signed) in [(arith.sitofp, true), (arith.uitofp, false)] {
        cmpf_of_integer: arith.cmpf(cast(x -> from) -> to, c: Float) { predicate = p: Predicate, fastmath = _f }
            if is_exact(&from, &to) && let Some((q, bound)) = as_integers(p, c, width(&from), signed)
            => arith.cmpi(x, { bound }) { predicate = { q } };
    }
    cmpf_always: arith.cmpf(_, _) { predicate = p: Predicate, fastmath = _f }
        => { Int::from(p.decided_by(&[Some(Less), Some(Equal), Some(Greater), None])?) };
    cmpf_self: arith.cmpf(x, x) { predicate = p: Predicate, fastmath = _f }
        => { Int::from(p.decided_by(&[Some(Equal), None])?) };
    cmpf_nan: arith.cmpf(_, c: Float) { predicate = p: Predicate, fastmath = _f }
        if c.is_nan() => { Int::from(p.accepts(None)) };
}
