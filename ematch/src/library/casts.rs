//! Conversions. A rule applies only where its right side has the type of its left.

use ematch_runtime::arith::NARROW_INDEX;

use super::guards::{Amount, float_width, is_exact, is_lossless, width};
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

crate::patterns! {
    /// Identities of extensions, truncations and the other casts.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Casts;

    analysis ConstantFolding;
    analysis Pruning;

    for ext in [arith.extui, arith.extsi] {
        ext_twice:    ext(ext(x)) => ext(x);
        trunc_undoes: arith.trunci(ext(x)) { overflowFlags = _f } => x;
        trunc_less:   arith.trunci(ext(x -> from)) { overflowFlags = _f } -> to
            if width(&from) < width(&to) => ext(x);
        trunc_more:   arith.trunci(ext(x -> from)) { overflowFlags = _f } -> to
            if width(&from) > width(&to) => arith.trunci(x);

        // The low bits of these ops depend on the low bits of their operands alone.
        for op in [arith.addi, arith.subi, arith.muli] {
            narrow: arith.trunci(op(ext(a -> t), ext(b -> t))) -> t => op(a, b);
            narrow_const: arith.trunci(op(ext(x -> t), c: Int)) -> t => op(x, { c.resize_unsigned(width(&t)) });
        }
        for op in [arith.andi, arith.ori, arith.xori] {
            ext_factor: op(ext(a -> t), ext(b -> t)) => ext(op(a, b) -> t);
        }
    }
    extsi_of_extui: arith.extsi(arith.extui(x)) => arith.extui(x);
    trunc_twice:    arith.trunci(arith.trunci(x) { overflowFlags = _f }) { overflowFlags = _g }
        => arith.trunci(x);

    // The high bits of `extui` are zero, and `trunci` drops them.
    extui_of_trunc: arith.extui(arith.trunci(x -> t) -> low) -> t
        => arith.andi(x, { Int::low_mask(width(&t), width(&low)) });
    mask_after_extui: arith.andi(wide @ arith.extui(_ -> t), mask: Int)
        if mask.resize_unsigned(width(&t)) == -1 => wide;
    shift_after_extui: arith.shrui(arith.extui(_ -> t), a: Amount) if a.bits >= width(&t) => 0;
    mask_before_trunc: arith.trunci(arith.andi(x, mask: Int)) -> t
        if mask.resize_unsigned(width(&t)) == -1 => arith.trunci(x);
    shift_before_trunc: arith.trunci(arith.shli(_, a: Amount)) -> t if a.bits >= width(&t) => 0;
    sign_before_trunc: arith.trunci(arith.shrsi(x, by @ a: Amount)) -> t if a.bits + width(&t) <= a.width
        => arith.trunci(arith.shrui(x, by));

    for (cast, ext) in [(arith.index_cast, arith.extsi), (arith.index_castui, arith.extui)] {
        through_index: cast(cast(x -> t)) -> t if (1..=NARROW_INDEX).contains(&width(&t)) => x;
        through_wide:  cast(cast(x) -> wide) if width(&wide) >= 64 => x;
        index_of_ext:  cast(ext(x)) => cast(x);
    }

    bitcast_same:  arith.bitcast(x) => x;
    bitcast_twice: arith.bitcast(arith.bitcast(x)) => arith.bitcast(x);

    sitofp_of_extsi: arith.sitofp(arith.extsi(x)) => arith.sitofp(x);
    for cast in [arith.sitofp, arith.uitofp] {
        float_of_extui: cast(arith.extui(x)) => arith.uitofp(x);
    }
    extf_twice:    arith.extf(arith.extf(x -> from) -> wide) if is_lossless(&from, &wide) => arith.extf(x);
    truncf_undoes: arith.truncf(arith.extf(x -> from) -> wide) if is_lossless(&from, &wide) => x;
    truncf_flagged: arith.truncf(arith.extf(x -> from) { fastmath = _f } -> wide) { fastmath = _g }
        if is_lossless(&from, &wide) => x;
    truncf_more: arith.truncf(arith.extf(x -> from) -> wide) -> to
        if is_lossless(&from, &wide) && float_width(&from) > float_width(&to) => arith.truncf(x);
    truncf_less: arith.truncf(arith.extf(x -> from) -> wide) -> to
        if is_lossless(&from, &wide) && is_lossless(&from, &to) && float_width(&from) < float_width(&to)
        => arith.extf(x);
    for cast in [arith.sitofp, arith.uitofp] {
        float_of_small: (arith.truncf | arith.extf)(cast(x -> from) -> to) if is_exact(&from, &to) => cast(x);
    }
}
