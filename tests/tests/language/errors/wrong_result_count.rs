ematch::patterns! {
    struct Set;
    wrong: arith.addi(x, 0) -> (t, t) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
