ematch::patterns! {
    struct Set;
    wrong: arith.addf(x, 1e999) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
