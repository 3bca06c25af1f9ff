ematch::patterns! {
    struct Set;
    language calc { add(a, b); add(a, b, c); }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
