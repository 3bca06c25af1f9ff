ematch::patterns! {
    struct Set;
    pattern wrong {
        let x: Val;
        let op = toy.f(x);
        rewrite op { replace op with x; }
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
