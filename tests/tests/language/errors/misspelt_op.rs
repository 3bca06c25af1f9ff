ematch::patterns! {
    struct Set;
    wrong: arith.adi(x, 0) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
