ematch::patterns! {
    struct Set;
    wrong: toy.f(x) => arith.addi(x, x) { .. };
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
