ematch::patterns! {
    struct Set;
    wrong: arith.addi(x) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
