ematch::patterns! {
    struct Set;
    wrong: toy.f(x) => arith.negf(x, x);
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
