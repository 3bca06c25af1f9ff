ematch::patterns! {
    struct Set;
    wrong: arith.muli(x, n: u64) if n > 0 && is_short(n) => x;
}

fn is_short(text: &str) -> bool {
    text.len() < 4
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
