ematch::patterns! {
    struct Set;
    wrong: toy.f(x) -> vector<4xi8> => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
