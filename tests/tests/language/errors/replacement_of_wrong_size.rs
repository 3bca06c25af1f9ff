ematch::patterns! {
    struct Set;
    pattern wrong {
        let op = arith.mului_extended(x, 1);
        rewrite op { replace op with x; }
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
