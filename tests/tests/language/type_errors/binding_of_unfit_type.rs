ematch::patterns! {
    struct Set;
    wrong: arith.muli(x, n: char) if n == 'a' => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
