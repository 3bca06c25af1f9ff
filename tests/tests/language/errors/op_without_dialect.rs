ematch::patterns! {
    struct Set;
    wrong: addi(x, 0) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
