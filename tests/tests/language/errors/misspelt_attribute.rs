ematch::patterns! {
    struct Set;
    wrong: arith.cmpi(x, x) { predicat = eq } => true;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
