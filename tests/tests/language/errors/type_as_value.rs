ematch::patterns! {
    struct Set;
    wrong: arith.extui(_) -> t => t;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
