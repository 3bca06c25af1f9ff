ematch::patterns! {
    struct Set;
    twice: toy.f(x) => x;
    twice: toy.g(x) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
