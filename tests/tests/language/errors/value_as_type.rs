ematch::patterns! {
    struct Set;
    wrong: arith.extui(x) => arith.extsi(x) -> x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
