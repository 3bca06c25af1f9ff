ematch::patterns! {
    struct Set;
    analysis String;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
