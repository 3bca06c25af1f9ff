ematch::language! {
    enum Calc { num { value: i64 }; var { name: String }; add(a, b); neg(a); }
}

ematch::patterns! {
    struct Set;
    language Calc;

    strings: "(neg ?a)" => 0;
}

fn main() {}
