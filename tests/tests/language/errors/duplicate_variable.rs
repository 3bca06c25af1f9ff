ematch::patterns! {
    struct Set;
    wrong: toy.f(x @ toy.g(_), x @ toy.h(_)) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
