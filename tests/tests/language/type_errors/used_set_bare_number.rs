#![deny(deprecated)]

ematch::patterns! {
    struct First;
    language c { num { value: i64 }; var { name: String }; add(a, b); neg(a); }
}

ematch::patterns! {
    struct Second;
    use First;

    literal: c.add(a, 0) => a;
}

fn main() {}
