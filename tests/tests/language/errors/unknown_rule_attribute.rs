ematch::patterns! {
    struct Set;
    #[priority(2)]
    wrong: toy.f(x) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
