ematch::patterns! {
    struct Set;
    wrong: (t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)(
        (t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)(
        (t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)(
        (t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)(
        (t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)(
        (t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)(
        (t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)((t.a | t.b)(x)))))))))))))))))))))))))))))))))))))))) => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
