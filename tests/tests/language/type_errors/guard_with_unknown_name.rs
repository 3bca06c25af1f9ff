ematch::patterns! {
    struct Set;
    wrong: arith.muli(x, n: u64) if n < limit => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
