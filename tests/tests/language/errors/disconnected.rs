ematch::patterns! {
    struct Set;
    pattern wrong {
        let one = toy.f(x);
        let other = toy.g(y);
        rewrite one { replace one with toy.h(x, y); }
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
