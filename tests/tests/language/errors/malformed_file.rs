ematch::patterns! {
    struct Set;
    include "files/malformed.mlir";
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
