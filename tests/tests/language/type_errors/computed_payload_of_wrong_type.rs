ematch::patterns! {
    struct Set;
    language calc { var { name: String }; num { value: i64 }; call(x) { f: String }; }
    wrong: call(_) { f } => { f.len() > 1 };
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
