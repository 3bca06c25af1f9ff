ematch::patterns! {
    struct Set;
    wrong: x => toy.f(x);
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
