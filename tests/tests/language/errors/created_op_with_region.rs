ematch::patterns! {
    struct Set;
    wrong: toy.f() => func.func();
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
