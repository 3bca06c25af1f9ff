ematch::language! {
    enum Calc { num { value: i64 }; var { name: String }; add(a, b); neg(a); }
}

ematch::patterns! {
    struct Set;
    language Calc;

    language other { x; }
}

fn main() {}
