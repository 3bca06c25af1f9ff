//! Rules that order joins and choose how to run them.

use crate::statistics::provides;

ematch::patterns! {
    pub struct Joins;
    language crate::language::Plan;

    swap: cross(a, b) => cross(b, a);
    rotate: cross(cross(a, b), c) => cross(a, cross(b, c));
    hash: filter(equal(a, b), cross(left, right)) if provides(cx, left, a) && provides(cx, right, b)
        => hash_join(a, b, left, right);
}
