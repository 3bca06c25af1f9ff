ematch::patterns! {
    add_zero: arith.addi(x, 0) => x;
}

fn main() {}
