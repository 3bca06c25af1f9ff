ematch::patterns! {
    struct Set;
    wrong: arith.extui(x) => arith.extsi(x) -> wide;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
