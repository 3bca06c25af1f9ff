//! A module of patterns and a program, through saturation and extraction.
#![no_main]

mod mutator;
mod pipeline;

use ematch_runtime::ir::Module;

const LIMITS: &str = "max-iters=3 max-nodes=500 max-search=200000";

const PIPELINES: &[&[(&str, &str)]] = &[
    &[
        ("equivalence-insert-graph", ""),
        ("ematch-saturate", LIMITS),
        ("equivalence-select-greedy", "default-cost=1"),
        ("equivalence-extract", "remove-graphs"),
    ],
    &[("ematch-saturate", LIMITS), ("equivalence-restore-invariants", "")],
    &[("ematch-optimize", "max-iters=3 max-nodes=500 max-search=200000 explain")],
    &[("equivalence-graph-contains", "max-search=200000")],
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(module) = Module::parse(text) else { return };
    for steps in PIPELINES {
        pipeline::run(&module, steps);
    }
});
