ematch::patterns! {
    struct Set;
    wrong: toy.sum(..xs, x) => toy.sum(x, ..xs);
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
