ematch::patterns! {
    struct Set;
    first: toy.f(x) => x
    second: toy.g(x) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
