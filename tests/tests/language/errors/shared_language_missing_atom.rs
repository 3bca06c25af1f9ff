ematch::language! {
    enum Calc { num { value: i64 }; var { name: String }; add(a, b); neg(a); }
}

ematch::patterns! {
    struct Set;
    language Calc;

    literal: add(a, 0.5) => a;
}

fn main() {}
