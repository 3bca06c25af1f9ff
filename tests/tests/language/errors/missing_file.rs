ematch::patterns! {
    struct Set;
    include "files/absent.mlir";
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
