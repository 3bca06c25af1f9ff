//! Makes doctests of the Rust examples in the README and in `docs/`.

#[doc = include_str!("../../docs/checking.md")]
struct CheckingRules;

#[doc = include_str!("../../docs/analyses.md")]
struct Analyses;

#[doc = include_str!("../../docs/library.md")]
struct BuiltInRules;

#[doc = include_str!("../../docs/extraction.md")]
struct Extraction;

#[doc = include_str!("../../docs/costs.md")]
struct Costs;

#[doc = include_str!("../../docs/explanations.md")]
struct Explanations;

#[doc = include_str!("../../docs/saturation.md")]
struct Saturation;

#[doc = include_str!("../../docs/greedy.md")]
struct GreedyRewriting;

#[doc = include_str!("../../docs/natives.md")]
struct NativeFunctions;

#[doc = include_str!("../../docs/tensors.md")]
struct Tensors;

#[doc = include_str!("../../README.md")]
struct Readme;
