ematch::patterns! {
    struct Set;
    wrong: toy.f(x) => toy.g(x, _);
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
