ematch::patterns! {
    struct Set;
    language calc { num { value: f32 }; }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
