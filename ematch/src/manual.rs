//! The manual's pages on `patterns!`. The others are in the repository's `docs` folder.

// The files are links to `docs/`, which `cargo package` copies. A page's links to other pages are
// defined here first, so that they lead to these modules.

/// [language]: crate::manual::language
///
#[doc = include_str!("../manual/tutorial.md")]
pub mod tutorial {}

/// [tutorial]: crate::manual::tutorial
///
#[doc = include_str!("../manual/language.md")]
pub mod language {}

/// [language]: crate::manual::language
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

// These pages are here only to have their examples tested.

#[cfg(doctest)]
#[doc = include_str!("../manual/checking.md")]
struct CheckingRules;

#[cfg(doctest)]
#[doc = include_str!("../manual/analyses.md")]
struct Analyses;

#[cfg(all(doctest, feature = "library"))]
#[doc = include_str!("../manual/library.md")]
struct BuiltInRules;

#[cfg(doctest)]
#[doc = include_str!("../manual/extraction.md")]
struct Extraction;

#[cfg(doctest)]
#[doc = include_str!("../manual/explanations.md")]
struct Explanations;

#[cfg(doctest)]
#[doc = include_str!("../manual/saturation.md")]
struct Saturation;

#[cfg(doctest)]
#[doc = include_str!("../manual/greedy.md")]
struct GreedyRewriting;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../manual/natives.md")]
struct NativeFunctions;

#[cfg(doctest)]
#[doc = include_str!("../manual/front-page.md")]
struct Readme;
