ematch::patterns! {
    struct Set;
    include "files/shifts.mlir" { "shifts.log2" = u64::ilog2 }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
