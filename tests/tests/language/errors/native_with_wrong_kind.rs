ematch::patterns! {
    struct Set;
    include "files/shifts.mlir" {
        is_cheap = |ty: ematch::Type| ty.integer_width().is_some(),
        "shifts.log2" = u64::ilog2,
    }
}

fn main() {
    ematch::Rules::rule_names(&Set);
}
