ematch::patterns! {
    struct Set;
    for op in [arith.addi, arith.muli] {
        wrong: op(x, x) => y;
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
