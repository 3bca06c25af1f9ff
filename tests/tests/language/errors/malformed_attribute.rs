ematch::patterns! {
    struct Set;
    wrong: toy.f(x) { k = attr("[1,") } => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
