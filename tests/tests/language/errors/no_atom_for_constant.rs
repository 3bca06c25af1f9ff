ematch::patterns! {
    struct Set;
    language calc { num { value: i64 }; add(a, b); }
    wrong: add(x, 0.5) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
