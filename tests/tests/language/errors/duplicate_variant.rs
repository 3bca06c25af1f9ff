ematch::language! {
    enum Calc { mat_mul(a, b); mat__mul(a, b); }
}

fn main() {}
