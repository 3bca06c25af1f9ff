ematch::patterns! {
    struct Set;
    wrong: toy.less(a, b) => arith.cmpi(a, b) { predicate = sltt };
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
