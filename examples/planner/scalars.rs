//! Rules on expressions.

ematch::patterns! {
    pub struct Scalars;
    language crate::language::Plan;

    sum: add(a: i64, b: i64) => { a.checked_add(b) };
    compare: less(a: i64, b: i64) => truth { value = { a < b } };
    and_true: and(a, true) | and(true, a) => a;
    flip: equal(a, b) => equal(b, a);
}
