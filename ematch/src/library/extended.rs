//! The ops with two results. Analyses do not look into them, so their constants are folded here.

use super::guards::{Amount, Fixed, width};
use crate::Int;
use crate::analysis::{ConstantFolding, Pruning};

/// The upper half of the product of two integers that `extend` widens.
fn high_half(a: &Int, b: &Int, extend: fn(&Int, u32) -> Int) -> Int {
    let width = a.width();
    (extend(a, 2 * width) * extend(b, 2 * width)).shr_unsigned(width).resize_unsigned(width)
}

crate::patterns! {
    /// Identities of `addui_extended`, `mului_extended` and `mulsi_extended`.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Extended;

    analysis ConstantFolding;
    analysis Pruning;

    pattern wide_add_comm {
        let sum = arith.addui_extended(a, b) -> (t, bit);
        rewrite sum {
            let swapped = arith.addui_extended(b, a) -> (t, bit);
            replace sum with (swapped.0, swapped.1);
        }
    }
    pattern wide_add_zero {
        let sum = arith.addui_extended(x, 0) -> (_t, bit);
        rewrite sum {
            replace sum with (x, arith.constant { value = 0 } -> bit);
        }
    }
    pattern wide_add_low {
        let sum = arith.addui_extended(a, b) -> (t, _bit);
        rewrite sum {
            union sum.0, arith.addi(a, b) -> t;
        }
    }
    pattern wide_add_consts {
        let sum = arith.addui_extended(a: Fixed, b: Fixed) -> (_t, bit);
        rewrite sum {
            union sum.1, arith.constant { value = { Int::from((!a.0).cmp_unsigned(&b.0).is_lt()) } } -> bit;
        }
    }

    for (op, ext, extend) in [
        (arith.mului_extended, arith.extui, Int::resize_unsigned),
        (arith.mulsi_extended, arith.extsi, Int::resize_signed),
    ] {
        pattern wide_mul_comm {
            let product = op(a, b) -> (t, t);
            rewrite product {
                let swapped = op(b, a) -> (t, t);
                replace product with (swapped.0, swapped.1);
            }
        }
        pattern wide_mul_zero {
            let product = op(_, zero @ 0) -> (t, t);
            rewrite product {
                replace product with (zero, zero);
            }
        }
        pattern wide_mul_low {
            let product = op(a, b) -> (t, t);
            rewrite product {
                union product.0, arith.muli(a, b) -> t;
            }
        }
        pattern wide_mul_consts {
            let product = op(a: Fixed, b: Fixed) -> (t, t);
            rewrite product {
                union product.1, arith.constant { value = { high_half(&a.0, &b.0, extend) } } -> t;
            }
        }
        pattern wide_mul_spelt_out {
            let high = arith.trunci(arith.shrui(arith.muli(ext(a -> t), ext(b -> t)), by: Amount)) -> t;
            if by.bits == width(&t) && by.width >= 2 * by.bits;
            rewrite high {
                let product = op(a, b) -> (t, t);
                replace high with product.1;
            }
        }
    }
    pattern wide_mului_one {
        let product = arith.mului_extended(x, 1) -> (t, t);
        rewrite product {
            replace product with (x, arith.constant { value = 0 } -> t);
        }
    }
    pattern wide_mulsi_one {
        let product = arith.mulsi_extended(x, n: Fixed) -> (t, t);
        if n.0 == 1 && n.0.width() > 1;
        rewrite product {
            let top = arith.constant { value = { n.0.with_value(n.0.width() - 1) } } -> t;
            replace product with (x, arith.shrsi(x, top) -> t);
        }
    }
}
