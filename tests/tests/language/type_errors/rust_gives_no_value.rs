ematch::patterns! {
    struct Set;
    wrong: toy.f(_) => rust { 1 };
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
