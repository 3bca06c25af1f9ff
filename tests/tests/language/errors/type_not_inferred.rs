ematch::patterns! {
    struct Set;
    wrong: toy.f(x) => arith.trunci(arith.extui(x));
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
