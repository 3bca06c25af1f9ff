ematch::patterns! {
    struct Set;
    wrong: arith.subi(x, x) <=> 0;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
