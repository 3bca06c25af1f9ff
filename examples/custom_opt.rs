//! An `ematch-opt` of one's own: compiled rules run beside those of a file, which may call Rust.
//!
//! ```text
//! cargo run --example custom_opt -- examples/rules/input.mlir \
//!     --ematch-optimize=patterns-file=examples/rules/shifts.mlir
//! ```

use ematch::Natives;
use ematch::cli::Driver;

ematch::patterns! {
    struct Products;

    mul_comm:  arith.muli(a, b) => arith.muli(b, a);
    factor:    arith.addi(arith.muli(x, a), arith.muli(x, b)) => arith.muli(x, arith.addi(a, b));
    fold_sum:  arith.addi(a: i64, b: i64) => { a.wrapping_add(b) };
}

fn main() -> std::process::ExitCode {
    let natives = Natives::new()
        .constraint("has_one_bit", |n: u64| n.is_power_of_two())
        .rewrite("lowest_bit", |n: u64| n.trailing_zeros());
    Driver::new().name("custom_opt").rules(Products).natives(natives).main()
}
