ematch::language! {
    enum Calc { num { value: i64 }; var { name: String }; add(a, b); neg(a); }
}

ematch::patterns! {
    struct Set;
    language Calc;

    typo: ad(a, _) => a;
}

fn main() {}
