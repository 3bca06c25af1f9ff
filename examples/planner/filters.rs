//! Rules that move filters toward the tables.

use crate::statistics::provides;

ematch::patterns! {
    pub struct Filters;
    language crate::language::Plan;

    no_filter: filter(true, input) => input;
    split: filter(and(a, b), input) => filter(a, filter(b, input));
    reorder: filter(a, filter(b, input)) => filter(b, filter(a, input));
    push: filter(condition, cross(left, right)) if provides(cx, left, condition)
        => cross(filter(condition, left), right);
}
