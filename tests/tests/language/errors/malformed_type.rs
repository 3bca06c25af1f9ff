ematch::patterns! {
    struct Set;
    wrong: toy.f(x) -> "vector<4>" => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
