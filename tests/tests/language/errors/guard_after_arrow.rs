ematch::patterns! {
    struct Set;
    wrong: arith.muli(x, n: u8) => x if n == 1;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
