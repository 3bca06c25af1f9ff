ematch::language! {
    enum Calc { #[constant] neg(a); }
}

fn main() {}
