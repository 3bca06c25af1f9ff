//! The manual's pages on the Rust API. The others are in the repository's `docs` folder.

// These pages live in the crate, since a package holds no file from outside it. A page's links to
// other pages are defined here first, so that they lead to these modules.

/// [language]: crate::manual::language
///
#[doc = include_str!("../manual/tutorial.md")]
pub mod tutorial {}

/// [analyses]: crate::manual::writing_analyses
/// [e-graphs]: crate::manual::e_graphs
/// [tutorial]: crate::manual::tutorial
///
#[doc = include_str!("../manual/language.md")]
pub mod language {}

/// [analyses]: crate::manual::writing_analyses
/// [language]: crate::manual::language
/// [sessions]: crate::manual::sessions
///
#[doc = include_str!("../manual/e-graphs.md")]
pub mod e_graphs {}

/// [e-graphs]: crate::manual::e_graphs
///
#[doc = include_str!("../manual/writing-analyses.md")]
pub mod writing_analyses {}

#[doc = include_str!("../manual/sessions.md")]
pub mod sessions {}

#[doc = include_str!("../manual/ir.md")]
pub mod ir {}

/// [analyses]: crate::manual::writing_analyses
/// [e-graphs]: crate::manual::e_graphs
/// [language]: crate::manual::language
/// [sessions]: crate::manual::sessions
///
#[doc = include_str!("../manual/coming-from-egg.md")]
pub mod coming_from_egg {}

/// A bound native must take what the file passes, which is known only once its types are.
///
/// ```compile_fail,E0080
/// ematch::patterns! {
///     struct Shifts;
///     include "manual/shifts.mlir" {
///         has_one_bit = |ty: ematch::Type| ty.integer_width().is_some(),
///         lowest_bit = u64::trailing_zeros,
///     }
/// }
/// ematch::Rules::rule_names(&Shifts);
/// ```
#[cfg(doctest)]
struct NativeOfTheWrongKind;
