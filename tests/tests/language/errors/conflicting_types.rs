ematch::patterns! {
    struct Set;
    wrong: toy.f(x -> i8) -> i16 => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
