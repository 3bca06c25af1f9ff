ematch::patterns! {
    struct Set;
    wrong: arith.addi(x, 0) = x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
