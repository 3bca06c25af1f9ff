ematch::patterns! {
    struct Set;
    pattern wrong {
        let op = arith.mului_extended(x, 1);
        rewrite op { union op.2, x; }
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
