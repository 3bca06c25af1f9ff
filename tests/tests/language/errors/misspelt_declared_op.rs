ematch::patterns! {
    struct Set;
    language calc { num { value: i64 }; add(a, b); }
    wrong: ad(x, 0) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
