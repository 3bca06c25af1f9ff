ematch::patterns! {
    struct Set;
    wrong: arith.muli(x, n: u64) if n.pow("two") == 1 => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
