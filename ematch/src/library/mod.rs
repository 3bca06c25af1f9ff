//! The rules that `--ematch-optimize` uses: identities of `arith` and `math`, at every width.
//!
//! [`Library`] is all the equalities. Its parts can be used alone, and any of them beside rules of
//! your own. [`optimizer`] adds the rewrites that hold in one direction only.
//!
//! An e-graph uses an equality in both directions, so each rule here obeys more than a peephole
//! rule must. [`RuleChecker::strict`](crate::RuleChecker::strict) tests the first three:
//!
//! - On defined inputs its sides are poison, or trap, together. Only a rule that gives a cheaper
//!   term may drop overflow flags or `fastmath` flags.
//! - It holds when poison and traps are replaced by fixed values, so that an op which never runs
//!   cannot merge two constants.
//! - It holds on vectors, and whether `index` has 32 or 64 bits.
//! - It creates no op that may trap.
//!
//! Commutativity is here, so the other rules need only one order of operands. Associativity is not,
//! since it makes exponentially many terms: the analysis [`Polynomials`] does its
//! work. Many rules would run for ever without
//! [`Pruning`](crate::analysis::Pruning), so each set brings it.
//!
//! Flags that a rule binds to `_f` or `_g` may be anything, and are dropped.

mod bit_facts;
mod bitwise;
mod casts;
mod comparisons;
mod divisions;
mod extended;
mod fast_math;
mod floats;
mod functions;
mod guards;
mod llvm;
mod mixed_comparisons;
mod poison_flags;
mod polynomials;
mod products;
mod promises;
mod range_facts;
mod resynthesis;
mod selections;
mod shifts;
mod sums;
mod tensors;

use std::sync::Arc;

pub use bit_facts::BitFacts;
pub use bitwise::Bitwise;
pub use casts::Casts;
pub use comparisons::Comparisons;
pub use divisions::Divisions;
pub use extended::Extended;
pub use fast_math::FastMath;
pub use floats::Floats;
pub use functions::Functions;
pub use llvm::Llvm;
pub use polynomials::Polynomials;
pub use products::Products;
pub use promises::Promises;
pub use range_facts::RangeFacts;
pub use resynthesis::Resynthesis;
pub use selections::Selections;
pub use shifts::Shifts;
pub use sums::Sums;
pub use tensors::{ReassociatedFloats, Tensors};

use crate::{Optimizer, Refinement};

/// The optimizer that `--ematch-optimize` runs: [`Library`] and [`Tensors`], with the refinements
/// [`Resynthesis`], [`Promises`], [`Llvm`] and [`FastMath`].
pub fn optimizer() -> Optimizer<'static> {
    refinements().into_iter().fold(Optimizer::new(&(Library, Tensors)), Optimizer::refinement)
}

pub(crate) fn refinements() -> Vec<Arc<dyn Refinement>> {
    vec![Arc::new(Resynthesis::default()), Arc::new(Promises), Arc::new(Llvm), Arc::new(FastMath)]
}

crate::patterns! {
    /// Every built-in equality, with the analyses that they use.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Library;

    use Sums;
    use Products;
    use Divisions;
    use Extended;
    use Bitwise;
    use BitFacts;
    use RangeFacts;
    use Shifts;
    use Comparisons;
    use Selections;
    use Casts;
    use Floats;
    use Functions;
}
