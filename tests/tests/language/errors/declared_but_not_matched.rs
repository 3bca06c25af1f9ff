ematch::patterns! {
    struct Set;
    pattern wrong {
        let y: Value;
        let op = toy.f(_);
        rewrite op { replace op with y; }
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
