//! Loaded rules: the `ematch` ops, the bytecode and natives, under the greedy driver and saturation.

mod bad_input;
mod built_in_natives;
mod bytecode;
mod careless_rules;
mod conformance;
mod deferred;
mod differential;
mod disabled_rules;
mod egraph;
mod failing_natives;
mod folding;
mod greedy;
mod mutation;
mod natives;
mod natives_on_e_graphs;
mod ops;
mod oracle;
mod queries;
mod same_egraph;
mod saturation;
mod several_roots;
mod support;
