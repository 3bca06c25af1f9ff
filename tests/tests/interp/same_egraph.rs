//! Saturation gives one e-graph, whatever form the rules come in and whatever runs them.

use ematch_tests::random_pdl::Problem;

use crate::egraph::{EGraph, describe};
use crate::oracle;
use crate::support::{mlir_opt_each, run_passes, run_pure};

pub const LOWER: &str = "ematch-convert-pdl-to-pdl-interp";
const STAGES: [&str; 5] = [
    "convert-pdl-to-match",
    "ematchify",
    "match-combine-matchers=defer-loops",
    "convert-ematch-to-match",
    "convert-match-to-pdl-interp",
];

pub fn saturated(problem: &Problem, patterns: &str, options: &str) -> String {
    let (text, saturate) = (problem.with_patterns(patterns), format!("ematch-saturate={options}"));
    let passes = ["equivalence-insert-graph", &saturate];
    let output = run_pure(&passes, &text);
    output.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The same matcher with a branch, never taken, that makes it no tree: it must run as bytecode.
pub fn tangled(lowered: &str) -> String {
    let entry = "@matcher(%arg0: !pdl.operation) {\n";
    let detour = "pdl_interp.is_not_null %arg0 : !pdl.operation -> ^start, ^never
        ^never: %unused = pdl_interp.create_type i1 pdl_interp.finalize ^start:\n";
    assert!(lowered.contains(entry));
    lowered.replace(entry, &format!("{entry}{detour}"))
}

#[test]
fn as_by_brute_force() {
    let (problems, mut grown) = (Problem::first(30), 0);
    for (seed, problem) in problems.iter().enumerate() {
        let pdl = format!("module {{\n{}}}", problem.patterns);
        let after = |count| saturated(problem, &pdl, &format!("max-iters={count}"));
        let mut expected = EGraph::read(&after(0)).remove(0);
        let size = expected.nodes.len();
        for count in 1..=3 {
            oracle::iterate(&mut expected, &problem.patterns);
            let (found, expected) = (describe(&after(count)), expected.describe());
            let context = || format!("seed {seed}, iteration {count}:\n{}", problem.to_module());
            assert!(found == expected, "{}\n{found}\n\n{expected}", context());
        }
        grown += usize::from(expected.nodes.len() > size);
    }
    assert!(grown * 4 > problems.len() * 3, "only {grown} e-graphs grew");
}

#[test]
fn from_pdl_from_every_printed_stage_and_from_bytecode() {
    for (seed, problem) in Problem::first(8).iter().enumerate() {
        let pdl = format!("module {{\n{}}}", problem.patterns);
        let lowered = run_passes(&[LOWER], &pdl).unwrap();
        let mut forms = vec![(LOWER, lowered.clone())];
        // Only a tree tries every member for the op behind a range.
        let asks_of_range = |line: &str| line.contains("get_defining_op") && line.contains("range");
        if !lowered.lines().any(asks_of_range) {
            forms.push(("bytecode", tangled(&lowered)));
        }
        let mut text = pdl.clone();
        for stage in STAGES {
            text = run_passes(&[stage], &text).unwrap();
            forms.push((stage, text.clone()));
        }
        let graph = |patterns, options| describe(&saturated(problem, patterns, options));
        let expected = graph(&pdl, "max-iters=3");
        assert_eq!(graph(&pdl, "max-iters=3 eager-rewrite=false"), expected, "seed {seed}");
        for (name, form) in &forms {
            let found = graph(form, "max-iters=3");
            assert!(found == expected, "seed {seed}, {name}:\n{pdl}\n{found}\n\n{expected}");
        }
    }
}

#[test]
fn from_pdl_and_from_bytecode_in_loops_and_branches() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");
    let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}.mlir")).unwrap();
    let pdl = run_passes(&[], &read("rules")).unwrap();
    let bytecode = tangled(&run_passes(&[LOWER], &pdl).unwrap());
    for name in
        ["cf_dominance", "guarded_division", "loop_carried", "outer_reuse", "sibling_branches"]
    {
        let sizes = |patterns: &str| {
            let patterns = patterns.replacen("module", "module @patterns", 1);
            let text = format!("{patterns} module @ir {{ {} }}", read(name));
            let passes = [
                "equivalence-insert-graph",
                "ematch-saturate=max-iters=3",
                "equivalence-graph-size",
            ];
            run_passes(&passes, &text).unwrap().split_once("module").unwrap().0.to_owned()
        };
        assert_eq!(sizes(&bytecode), sizes(&pdl), "{name}");
        assert_ne!(sizes("module {}"), sizes(&pdl), "{name}");
    }
}

/// MLIR's lowering with a union for each replacement.
fn made_constructive(lowered: &str) -> String {
    let line = |(number, line): (usize, &str)| {
        let replaced = line.trim().strip_prefix("pdl_interp.replace ");
        match replaced.and_then(|it| it.split_once(" with (")) {
            Some((op, values)) => format!(
                "%new{number} = pdl_interp.create_range {}
                ematch.union {op} : !pdl.operation, %new{number} : !pdl.range<value>\n",
                values.trim_end_matches(')')
            ),
            None if line.contains("pdl_interp.erase") => String::new(),
            None => format!("{line}\n"),
        }
    };
    lowered.lines().enumerate().map(line).collect()
}

/// Such a matcher does not look into classes, which makes no difference while each has one member.
#[test]
#[ignore = "needs mlir-opt"]
fn from_mlirs_lowering_in_the_first_iteration() {
    let problems = Problem::first(40);
    let patterns: Vec<_> = problems.iter().map(|problem| problem.patterns.clone()).collect();
    let lowered = mlir_opt_each("--convert-pdl-to-pdl-interp", &patterns);
    for (seed, (problem, lowered)) in problems.iter().zip(lowered).enumerate() {
        let graph = |patterns: &str| describe(&saturated(problem, patterns, "max-iters=1"));
        let expected = graph(&format!("module {{\n{}}}", problem.patterns));
        let theirs = made_constructive(&lowered);
        for found in [graph(&theirs), graph(&tangled(&theirs))] {
            assert!(found == expected, "seed {seed}:\n{theirs}\n{found}\n\n{expected}");
        }
    }
}
