ematch::patterns! {
    struct Set;
    wrong: arith.cmpi(x, x) { predicate = sltt } => false;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
