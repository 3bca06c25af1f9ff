ematch::patterns! {
    struct Set;
    wrong: toy.f(x) => toy.g(x) -> { "i32" };
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
