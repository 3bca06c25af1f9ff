//! The passes of `ematch-opt`: a name and options, turned into a call.
//!
//! Each pass has a file of its name that declares its options and calls into a lower layer. To add
//! one, write that file and add a line to [`built_in`].

mod context;
mod cost_options;
mod input;
mod insight_options;
mod lowering;
mod options;
mod page;
mod pass;
mod rule_inputs;
mod saturation_options;
mod summary;

mod convert_ematch_to_match;
mod convert_ematch_to_pdl_interp;
mod convert_match_to_pdl_interp;
mod convert_pdl_to_match;
mod ematch_apply_pdl_interp;
mod ematch_check_patterns;
mod ematch_convert_pdl_to_pdl_interp;
mod ematch_optimize;
mod ematch_saturate;
mod ematch_saturate_benchmark;
mod ematchify;
mod equivalence_export;
mod equivalence_extract;
mod equivalence_graph_contains;
mod equivalence_graph_size;
mod equivalence_insert_graph;
mod equivalence_restore_invariants;
mod equivalence_select_constants;
mod equivalence_select_dag;
mod equivalence_select_greedy;
mod equivalence_select_ilp;
mod match_combine_matchers;

pub use context::{Context, Progress};
pub use options::{OptionValue, Options, OutputPath, PassOption};
pub use pass::Pass;
pub use summary::Summary;

/// Every pass that ships with ematch, in order of name.
pub fn built_in() -> Vec<Pass> {
    vec![
        // One line for each pass.
        convert_ematch_to_match::pass(),
        convert_ematch_to_pdl_interp::pass(),
        convert_match_to_pdl_interp::pass(),
        convert_pdl_to_match::pass(),
        ematch_apply_pdl_interp::pass(),
        ematch_check_patterns::pass(),
        ematch_convert_pdl_to_pdl_interp::pass(),
        ematch_optimize::pass(),
        ematch_saturate::pass(),
        ematch_saturate_benchmark::pass(),
        ematchify::pass(),
        equivalence_export::pass(),
        equivalence_extract::pass(),
        equivalence_graph_contains::pass(),
        equivalence_graph_size::pass(),
        equivalence_insert_graph::pass(),
        equivalence_restore_invariants::pass(),
        equivalence_select_constants::pass(),
        equivalence_select_dag::pass(),
        equivalence_select_greedy::pass(),
        equivalence_select_ilp::pass(),
        match_combine_matchers::pass(),
    ]
}
