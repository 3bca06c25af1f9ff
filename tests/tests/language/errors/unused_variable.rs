ematch::patterns! {
    struct Set;
    wrong: arith.muli(x, 0) => 0;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
