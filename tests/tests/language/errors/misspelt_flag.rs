ematch::patterns! {
    struct Set;
    wrong: arith.subf(x, x) { fastmath = [nonan, ..] } => 0.0;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
