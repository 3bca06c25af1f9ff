ematch::patterns! {
    struct Set;
    wrong: toy.less(a, b) => arith.cmpi(a, b);
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
