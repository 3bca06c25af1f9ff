ematch::patterns! {
    struct Set;
    wrong: arith.cmpi(x, x) { predicate = "eq" } => true;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
