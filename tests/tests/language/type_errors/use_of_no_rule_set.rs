ematch::patterns! {
    struct Set;
    use 1u8;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
