ematch::patterns! {
    struct Set;
    wrong: arith.addi(arith.mului_extended(x, x), 0) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
