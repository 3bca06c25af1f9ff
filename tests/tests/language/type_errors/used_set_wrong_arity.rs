#![deny(deprecated)]

ematch::patterns! {
    struct First;
    language c { num { value: i64 }; var { name: String }; add(a, b); neg(a); }
}

ematch::patterns! {
    struct Second;
    use First;

    arity: c.neg(a) => c.add(a, a, a);
}

fn main() {}
