//! A module of patterns and a program, or of either, through the greedy driver and other passes.
#![no_main]

mod mutator;
mod pipeline;

use ematch_runtime::ir::Module;

const INSERT: (&str, &str) = ("equivalence-insert-graph", "");
const EXTRACT: (&str, &str) = ("equivalence-extract", "");
const GREEDY: (&str, &str) = ("ematch-apply-pdl-interp", "max-rewrites=50");
const SELECT: (&str, &str) = ("equivalence-select-greedy", "default-cost=1");

const PIPELINES: &[&[(&str, &str)]] = &[
    &[GREEDY],
    &[("ematch-convert-pdl-to-pdl-interp", "")],
    &[
        ("convert-pdl-to-match", ""),
        ("ematchify", ""),
        ("match-combine-matchers", ""),
        ("convert-ematch-to-match", ""),
        ("convert-match-to-pdl-interp", ""),
        ("convert-ematch-to-pdl-interp", ""),
    ],
    &[INSERT, ("equivalence-graph-size", ""), SELECT, EXTRACT],
    &[
        ("equivalence-restore-invariants", ""),
        ("equivalence-select-dag", "default-cost=1"),
        EXTRACT,
    ],
    &[("equivalence-select-constants", ""), EXTRACT],
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(module) = Module::parse(text) else { return };
    for steps in PIPELINES {
        pipeline::run(&module, steps);
    }
});
