//! A language that the tests write rules for from another crate.

ematch::language! {
    /// Arrays, and what changes their shape.
    pub enum Array {
        /// An array of this many elements.
        input { length: std::num::NonZeroU32 };
        /// Two arrays, one after the other.
        concat(a, b);
    }
}
