ematch::patterns! {
    struct Set;
    wrong: toy.f(x) { k = 1, k = 2 } => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
