ematch::patterns! {
    struct Set;
    include "files/shifts.mlir" {
        is_chep = |n: u64| n < 9,
        "shifts.log2" = u64::ilog2,
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
