ematch::patterns! {
    struct Set;
    wrong: arith.muli(x, n: u64) if n.count_ones() => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
