ematch::patterns! {
    struct Set;
    dialect "files/malformed.dialect";
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
