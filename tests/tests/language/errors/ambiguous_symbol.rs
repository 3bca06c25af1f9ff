ematch::patterns! {
    struct Set;
    language calc { add(a, b) as "+"; sum(..) as "+"; }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
