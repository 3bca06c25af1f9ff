ematch::patterns! {
    struct Set;
    wrong: toy.f(n: u8) <=> toy.g({ n + 1 });
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
