//! What the ops of `arith` and `math` compute, bit for bit.
//!
//! Constant folding, the built-in natives, the analyses and the rule checker all use this one
//! semantics. [`Operation`] works on single numbers; [`fold`] lifts it to attributes, vectors and
//! the two widths of `index`.

mod constant;
mod flags;
mod float;
mod float_ops;
mod fold;
mod formula;
mod int;
mod int_operators;
mod int_ops;
mod int_traced;
mod math_functions;
mod operation;
pub(crate) mod trace;

pub use constant::{Scalar, ScalarType, lanes};
pub use flags::{FastMath, Flags, FloatPredicate, IntPredicate, Overflow, Permissions};
pub use float::{Float, Format};
pub use fold::{Folded, NARROW_INDEX, fold, fold_to_any, is_index};
pub(crate) use formula::{Assignment, Formula, Unknowns};
pub use int::Int;
pub use operation::{Operation, Outcome, Status};
