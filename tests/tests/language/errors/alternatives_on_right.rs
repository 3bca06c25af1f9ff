ematch::patterns! {
    struct Set;
    wrong: toy.f(x) => toy.g(x) | toy.h(x);
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
