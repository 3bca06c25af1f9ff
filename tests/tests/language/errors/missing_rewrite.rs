ematch::patterns! {
    struct Set;
    pattern wrong {
        let op = toy.f(_);
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
