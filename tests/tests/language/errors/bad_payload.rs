ematch::patterns! {
    struct Set;
    language calc { num { value: u8 }; }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
