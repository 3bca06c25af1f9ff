//! Random programs compute the same before and after they are optimised.

use std::fmt::Write;
use std::ops::Range;

use ematch::library::Library;
use ematch::{Module, Optimizer};

use crate::interpreter::Interpreter;
use crate::mlir::{SHOW, run_main};
use crate::random_program::{INPUTS, functions};

/// How many programs share one run of the MLIR tools.
const BATCH: u64 = 25;

/// `EMATCH_SEEDS=0..2000` chooses other programs than the usual few.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("EMATCH_SEEDS") else { return usual };
    let (start, end) = range.split_once("..").expect("EMATCH_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Some programs, and a `@main` that runs each on all inputs.
fn module_text(seeds: Range<u64>) -> String {
    let mut text: String = seeds.clone().map(functions).collect();
    text += SHOW;
    text += "func.func @main() {\n";
    for (row, inputs) in INPUTS.iter().enumerate() {
        for (name, value) in ["a", "b", "c"].iter().zip(inputs) {
            writeln!(text, "%{name}{row} = arith.constant {value} : i64").unwrap();
        }
    }
    for (seed, row) in seeds.flat_map(|seed| (0..INPUTS.len()).map(move |row| (seed, row))) {
        let (result, arguments) = (format!("%r{seed}_{row}"), format!("%a{row}, %b{row}, %c{row}"));
        writeln!(text, "{result} = call @p{seed}({arguments}) : (i64, i64, i64) -> i64").unwrap();
        writeln!(text, "call @show({result}) : (i64) -> ()").unwrap();
    }
    text + "return\n}\n"
}

fn optimize(text: &str) -> String {
    let mut module = Module::parse(text).unwrap();
    let outcome = Optimizer::new(&Library).run(&mut module).unwrap();
    println!("{outcome}");
    assert!(outcome.cost_after() < outcome.cost_before());
    module.to_string()
}

/// What each program shows on all inputs.
fn interpret(text: &str, seeds: Range<u64>, when: &str) -> Vec<Vec<i64>> {
    let module = Module::parse(text).unwrap_or_else(|error| panic!("{when}: {error}"));
    let mut interpreter = Interpreter::new(&module);
    let mut run = |seed, inputs: &[i64; 3]| {
        let shown = interpreter.run(&format!("p{seed}"), inputs);
        shown.unwrap_or_else(|fault| panic!("seed {seed} {when}, on {inputs:?}: {fault}"))
    };
    seeds.map(|seed| INPUTS.iter().flat_map(|inputs| run(seed, inputs)).collect()).collect()
}

fn assert_shows(mut shown: &[i64], expected: &[Vec<i64>], first_seed: u64, when: &str) {
    for (seed, expected) in (first_seed..).zip(expected) {
        assert_eq!(shown.split_off(..expected.len()), Some(&expected[..]), "seed {seed} {when}");
    }
    assert_eq!(shown, [0; 0], "{when}");
}

/// Gives the text before and after, and what both show.
fn optimize_and_compare(seeds: Range<u64>) -> ([String; 2], Vec<Vec<i64>>) {
    let before = module_text(seeds.clone());
    let after = optimize(&before);
    if let Some(folder) = std::env::var_os("EMATCH_KEEP").map(std::path::PathBuf::from) {
        std::fs::write(folder.join("before.mlir"), &before).unwrap();
        std::fs::write(folder.join("after.mlir"), &after).unwrap();
    }
    let expected = interpret(&before, seeds.clone(), "before");
    let shown = interpret(&after, seeds.clone(), "after").concat();
    assert_shows(&shown, &expected, seeds.start, "after");
    ([before, after], expected)
}

fn batches(seeds: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    seeds.clone().step_by(BATCH as usize).map(move |start| start..seeds.end.min(start + BATCH))
}

#[test]
fn show_the_same_and_no_poison_in_an_interpreter() {
    batches(seeds(0..10)).for_each(|batch| drop(optimize_and_compare(batch)));
}

/// `-O0` traps on a hoisted division, and `-O2` acts on a misplaced flag.
#[test]
#[ignore = "needs the MLIR tools"]
fn show_the_same_under_mlir_runner() {
    for batch in batches(seeds(10..35)) {
        let ([before, after], expected) = optimize_and_compare(batch.clone());
        for (text, when, level) in
            [(&before, "before", "-O0"), (&after, "after", "-O0"), (&after, "after", "-O2")]
        {
            assert_shows(
                &run_main(text, level),
                &expected,
                batch.start,
                &format!("{when}, at {level}"),
            );
        }
    }
}
