//! The rules that `--ematch-optimize` uses: identities of `arith` and `math`, at every width.
//!
//! [`Library`] is all of them, with constant folding. Its parts can be used alone, and any of them
//! beside rules of your own.
//!
//! An e-graph uses an equality in both directions, so each rule here obeys more than a peephole
//! rule must. [`RuleChecker::strict`](crate::RuleChecker::strict) tests the first three:
//!
//! - On defined inputs its sides are poison, or trap, together. Only a rule that gives a cheaper
//!   term may drop overflow flags, or the `fastmath` flags that permit it.
//! - It holds when poison and traps are replaced by fixed values, so that an op which never runs
//!   cannot merge two constants.
//! - It holds on vectors, and whether `index` has 32 or 64 bits.
//! - It creates no op that may trap.
//!
//! Commutativity is here, so the other rules need only one order of operands. Associativity is not,
//! since it makes exponentially many terms: rules look through just enough of a sum to cancel a
//! term or to join two constants. Many rules would run for ever without
//! [`Pruning`](crate::analysis::Pruning), so each set brings it.
//!
//! Flags that a rule binds to `_f` or `_g` may be anything, and are dropped.

mod bit_facts;
mod bitwise;
mod casts;
mod comparisons;
mod extended;
mod floats;
mod functions;
mod guards;
mod mixed_comparisons;
mod products;
mod selections;
mod shifts;
mod sums;

pub use bit_facts::BitFacts;
pub use bitwise::Bitwise;
pub use casts::Casts;
pub use comparisons::Comparisons;
pub use extended::Extended;
pub use floats::Floats;
pub use functions::Functions;
pub use products::Products;
pub use selections::Selections;
pub use shifts::Shifts;
pub use sums::Sums;

crate::patterns! {
    /// Every built-in rule, with constant folding and known bits.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Library;

    use Sums;
    use Products;
    use Extended;
    use Bitwise;
    use BitFacts;
    use Shifts;
    use Comparisons;
    use Selections;
    use Casts;
    use Floats;
    use Functions;
}
