ematch::patterns! {
    struct Set;
    wrong: toy.f(n: u8) => { (n, n) };
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
