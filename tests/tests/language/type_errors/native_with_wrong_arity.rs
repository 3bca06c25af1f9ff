ematch::patterns! {
    struct Set;
    include "files/shifts.mlir" {
        is_cheap = |a: u64, b: u64| a < b,
        "shifts.log2" = u64::ilog2,
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
