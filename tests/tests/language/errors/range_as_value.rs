ematch::patterns! {
    struct Set;
    wrong: toy.sum(..xs) => toy.first(xs);
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
