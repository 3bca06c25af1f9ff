ematch::patterns! {
    struct Set;
    language calc { var { name: String }; num { value: i64 }; call(x) { f: String }; }
    wrong: call(_) { f } => num { value = f };
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
