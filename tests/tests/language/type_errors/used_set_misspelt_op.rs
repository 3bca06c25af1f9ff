#![deny(deprecated)]

ematch::patterns! {
    struct First;
    language c { num { value: i64 }; var { name: String }; add(a, b); neg(a); }
}

ematch::patterns! {
    struct Second;
    use First;

    typo: c.ad(a, _) => a;
}

fn main() {}
