ematch::patterns! {
    struct Set;
    for (op, one) in [(arith.addi, 0), (arith.muli)] {
        unit: op(x, one) => x;
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
