ematch::patterns! {
    struct Set;
    wrong: arith.addi(left, 0) => lefts;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
