ematch::patterns! {
    struct Set;
    language calc { var { name: String }; num { value: i64 }; call(x) { f: String }; }
    wrong: call(x) { f = 1 } => x;
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
