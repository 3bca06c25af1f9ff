//! Random programs do after optimisation all that they did before.
//!
//! `EMATCH_SEEDS=10000` or `EMATCH_SEEDS=500..600` chooses other programs than the usual few. If it
//! names one program, a failure is reduced to a few ops.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ematch::library::{self, FastMath, Library, Promises, Resynthesis};
use ematch::{
    Costs, Dialects, Module, Natives, Optimizer, Outcome, Patterns, Rules, Source, Stage, Stop,
};
use ematch_runtime::passes::{Context, built_in};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::generator::{INPUTS, Kind, program};
use crate::interpreter::{FROZEN, Halt, Interpreter, Run};
use crate::reduce::reduce;
use crate::runner::{LOWERING, mlir_opt_each, run_each};

/// How many programs share one run of MLIR's tools.
const BATCH: usize = 25;
const STAGES: [Stage; 5] =
    [Stage::Placement, Stage::Weights, Stage::Branches, Stage::Facts, Stage::Memory];

ematch::patterns! {
    /// True of defined values, and careless of poison, traps and types.
    struct Careless;

    add_assoc: arith.addi(arith.addi(a, b), c) <=> arith.addi(a, arith.addi(b, c));
    any_flags: arith.addi(a, b) { .. } => arith.addi(b, a);
    sub_as_xor: arith.xori(arith.xori(a, b), arith.xori(a, c)) => arith.xori(b, c);
    remainder: arith.subi(x, arith.muli(arith.divui(x, y), y)) => arith.remui(x, y);
    quotient: arith.remui(x, y) => arith.subi(x, arith.muli(arith.divui(x, y), y));
    // It makes ill-formed ops of floats, pointers and `i1`.
    branchless: arith.select(c, a, b) -> t
        => arith.xori(b, arith.andi(arith.xori(a, b), arith.extsi(c) -> t));
}

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("EMATCH_SEEDS") else { return 0..usual };
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |it: &str| it.parse().expect("EMATCH_SEEDS is COUNT or START..END");
    number(start)..number(end)
}

fn batches(seeds: Range<u64>) -> Vec<Vec<u64>> {
    Vec::from_iter(seeds).chunks(BATCH).map(<[_]>::to_vec).collect()
}

fn try_parse(text: &str) -> Result<Module, String> {
    let mut dialects = Dialects::default();
    dialects.assume_pure("test.first");
    Module::parse_with(Source::new("random.mlir", text), &dialects).map_err(|it| it.to_string())
}

fn parse(text: &str) -> Module {
    try_parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn runs(module: &Module, seed: u64, frozen: i64) -> Vec<Run> {
    let mut interpreter = Interpreter::new(module).freezing_to(frozen);
    let mut runs = Vec::<Run>::new();
    for inputs in &INPUTS {
        // What a trap leaves in a global is undefined, so the runs after one start afresh.
        if runs.last().is_some_and(is_trapped) {
            interpreter = Interpreter::new(module).freezing_to(frozen);
        }
        runs.push(interpreter.run(&format!("p{seed}"), inputs));
    }
    runs
}

fn is_trapped(run: &Run) -> bool {
    matches!(run.halt, Some(Halt::Trapped(_)))
}

/// A program that was optimised well.
struct Optimised {
    /// What it did before.
    runs: Vec<Run>,
    text: String,
    outcome: Outcome,
}

/// Optimises a program, or says what is wrong with the result.
fn optimise(optimizer: &Optimizer<'_>, old: &Module, seed: u64) -> Result<Optimised, String> {
    let mut new = old.clone();
    let outcome = catch_unwind(AssertUnwindSafe(|| optimizer.run(&mut new)));
    let outcome = outcome.map_err(|_| "panics: see above")?.map_err(|it| format!("fails: {it}"))?;
    let text = new.to_string();
    let new = try_parse(&text).map_err(|error| format!("cannot be read again: {error}"))?;
    let (before, mut interpreter) = (runs(old, seed, FROZEN), Interpreter::new(&new));
    for (number, (before, inputs)) in before.iter().zip(&INPUTS).enumerate() {
        let after = interpreter.run(&format!("p{seed}"), inputs);
        if !after.refines(before) {
            // `freeze` may make any value of poison. Where that shows, there is no one right run.
            if [0, -1].iter().any(|&frozen| runs(old, seed, frozen)[number] != *before) {
                break;
            }
            return Err(format!("differs: on {inputs:?}\n  before {before:?}\n  after {after:?}"));
        }
        if is_trapped(before) {
            interpreter = Interpreter::new(&new);
        }
    }
    if outcome.skipped_functions() > 0 {
        return Err("is left alone: the rules may have proved something false".into());
    }
    if outcome.cost_after() > outcome.cost_before() {
        return Err(format!("costs more: {outcome}"));
    }
    Ok(Optimised { runs: before, text, outcome })
}

/// The failures of one test, which goes on after each so as to name all seeds.
struct Failures {
    seeds: Range<u64>,
    found: Vec<String>,
}

impl Failures {
    fn new(usual: u64) -> Self {
        Self { seeds: seeds(usual), found: Vec::new() }
    }

    fn add(&mut self, seed: u64, fault: &str) {
        println!("seed {seed} {fault:.2000}");
        self.found.push(format!("{seed} {}", kind_of(fault)));
    }

    fn print_if_alone(&self, program: &str) {
        if self.seeds.clone().count() == 1 {
            println!("{program}");
        }
    }

    /// Runs a check on a program. If that is the only one, a failure is reduced and printed.
    fn check<T>(
        &mut self,
        seed: u64,
        (module, optimizer): (Module, &Optimizer<'_>),
        check: impl Fn(&Module) -> Result<T, String>,
    ) -> Option<T> {
        let fault = match check(&module) {
            Ok(passed) => return Some(passed),
            Err(fault) => fault,
        };
        self.add(seed, &fault);
        if self.seeds.clone().count() == 1 {
            let fails = |it: &Module| check(it).is_err_and(|it| kind_of(&it) == kind_of(&fault));
            let mut module = reduce(module, fails);
            println!("reduced, it {}\n{module}", check(&module).err().unwrap());
            if optimizer.run(&mut module).is_ok() {
                println!("and becomes\n{module}");
            }
        }
        None
    }

    fn optimise(&mut self, optimizer: &Optimizer<'_>, seed: u64, text: &str) -> Option<Optimised> {
        self.check(seed, (parse(text), optimizer), |it| optimise(optimizer, it, seed))
    }

    /// What `mlir-opt` makes of the programs that it accepts.
    fn mlir_opt(&mut self, passes: &[&str], programs: Vec<(u64, String)>) -> Vec<(u64, String)> {
        self.in_one_run(&programs, &|_, texts| mlir_opt_each(passes, texts))
    }

    /// Gives a tool all programs at once, or if it fails each alone.
    fn in_one_run<T>(&mut self, programs: &[(u64, String)], tool: &Tool<'_, T>) -> Vec<(u64, T)> {
        let (seeds, texts): (Vec<_>, Vec<_>) = programs.iter().cloned().unzip();
        match (tool(&seeds, &texts), &seeds[..]) {
            (Ok(results), _) => seeds.into_iter().zip(results).collect(),
            (Err(complaint), &[seed]) => {
                self.add(seed, &format!("is refused by MLIR: {complaint}"));
                self.print_if_alone(&texts[0]);
                Vec::new()
            }
            _ => programs.chunks(1).flat_map(|it| self.in_one_run(it, tool)).collect(),
        }
    }

    #[track_caller]
    fn assert_none(self) {
        assert!(self.found.is_empty(), "of the seeds {:?}: {}", self.seeds, self.found.join("; "));
        println!("the seeds {:?} pass", self.seeds);
    }
}

type Tool<'a, T> = dyn Fn(&[u64], &[String]) -> Result<Vec<T>, String> + 'a;

fn kind_of(fault: &str) -> &str {
    fault.split(':').next().unwrap_or(fault)
}

/// The careless rules as the macro compiles them, and as `pdl`, `match` and `pdl_interp`.
fn careless_forms() -> Vec<Box<dyn Rules + Send>> {
    let mut forms: Vec<Box<dyn Rules + Send>> = vec![Box::new(Careless)];
    for lowering in [None, Some("convert-pdl-to-match"), Some("ematch-convert-pdl-to-pdl-interp")] {
        let mut module = Module::parse(&Careless.to_pdl().unwrap()).unwrap();
        if let Some(pass) = built_in().into_iter().find(|it| Some(it.name()) == lowering) {
            pass.run(&mut module, &pass.parse_options("").unwrap(), &mut Context::default())
                .unwrap();
        }
        let patterns = Patterns::from_module(&module).unwrap();
        forms.push(Box::new(patterns.with_natives(Natives::of(Careless))));
    }
    forms
}

/// Random costs draw the selection to members that nobody would want, and any stage may be off.
fn with_random_settings(optimizer: Optimizer<'_>, seed: u64) -> Optimizer<'_> {
    let mut random = SmallRng::seed_from_u64(seed);
    let names = "constant addi subi muli andi ori xori shli divui remui select cmpi extsi extui";
    let costs = names.split(' ').fold(Costs::default(), |costs, name| {
        costs.with(&format!("arith.{name}"), random.random_range(0..8))
    });
    let optimizer = optimizer.costs(costs).max_nodes(random.random_range(400..1500));
    let optimizer = optimizer.max_recheck(if random.random() { 0 } else { usize::MAX });
    STAGES.iter().fold(optimizer, |optimizer, &it| optimizer.stage(it, random.random_bool(0.85)))
}

/// Optimises wild programs with careless rules, and passes on each batch of results.
fn optimise_wild(failures: &mut Failures, mut then: impl FnMut(&mut Failures, Vec<(u64, String)>)) {
    let rules: Vec<_> = careless_forms().into_iter().map(|it| (Library, it)).collect();
    let refining = |rules| {
        Optimizer::new(rules)
            .refinement(Resynthesis::default())
            .refinement(Promises)
            .refinement(FastMath)
    };
    let mut optimizers: Vec<_> = rules.iter().map(|it| Some(refining(it))).collect();
    for batch in batches(failures.seeds.clone()) {
        let mut results = Vec::new();
        for seed in batch {
            let slot = &mut optimizers[seed as usize % rules.len()];
            let optimizer = with_random_settings(slot.take().unwrap(), seed);
            let result = failures.optimise(&optimizer, seed, &program(seed, Kind::Wild));
            results.extend(result.map(|it| (seed, it.text)));
            *slot = Some(optimizer);
        }
        then(failures, results);
    }
}

#[test]
fn show_the_same_and_no_poison_in_an_interpreter() {
    let (optimizer, mut failures, mut improved) = (library::optimizer(), Failures::new(20), 0);
    for seed in failures.seeds.clone() {
        let Some(result) = failures.optimise(&optimizer, seed, &program(seed, Kind::Runnable))
        else {
            continue;
        };
        let is_defined = |run: &Run| !is_trapped(run) && !run.shown.contains(&None);
        assert!(result.runs.iter().all(is_defined), "seed {seed} is undefined: {:?}", result.runs);
        improved += usize::from(result.outcome.cost_after() < result.outcome.cost_before());
    }
    let count = failures.seeds.clone().count();
    failures.assert_none();
    assert!(improved * 10 >= count * 9, "only {improved} programs got cheaper");
}

#[test]
fn are_refined_with_opaque_ops_and_careless_rules() {
    let mut failures = Failures::new(20);
    optimise_wild(&mut failures, |_, _| {});
    failures.assert_none();
}

#[test]
fn gain_nothing_from_a_second_run() {
    let (optimizer, mut failures, mut complete) = (library::optimizer(), Failures::new(30), 0);
    let twice = |module: &Module| {
        let mut module = module.clone();
        let first = optimizer.run(&mut module).map_err(|it| format!("fails: {it}"))?;
        if first.saturation().stop() != Stop::Saturated {
            return Ok(false);
        }
        let second = optimizer.run(&mut module).map_err(|it| format!("fails again: {it}"))?;
        match second.improved_functions() {
            0 => Ok(true),
            _ => Err(format!("gains again: {second}\n{module}")),
        }
    };
    for seed in failures.seeds.clone() {
        let module = parse(&program(seed, Kind::Runnable));
        complete += usize::from(failures.check(seed, (module, &optimizer), twice) == Some(true));
    }
    let count = failures.seeds.clone().count();
    failures.assert_none();
    assert!(complete * 2 >= count, "a limit cut all but {complete} first runs");
}

/// It also shows that the programs give each stage work. Weights and placement go by estimates, so
/// they may lose on one program.
#[test]
#[ignore = "optimises each program six times"]
fn run_less_for_each_stage() {
    let programs: Vec<_> = seeds(20).map(|it| (it, parse(&program(it, Kind::Runnable)))).collect();
    let executed_cost = |optimizer: Optimizer<'_>| -> u64 {
        let cost = |(seed, module): &(u64, Module)| {
            let mut module = module.clone();
            optimizer.run(&mut module).unwrap();
            let mut interpreter = Interpreter::new(&module);
            INPUTS.iter().for_each(|inputs| drop(interpreter.run(&format!("p{seed}"), inputs)));
            interpreter.executed_cost(|_| true)
        };
        programs.iter().map(cost).sum()
    };
    let with_all = executed_cost(library::optimizer());
    for stage in STAGES {
        let without = executed_cost(library::optimizer().stage(stage, false));
        println!("{stage:?}: {without} without, {with_all} with");
        assert!(with_all < without, "{stage:?}: {without} without, {with_all} with");
    }
}

#[test]
#[ignore = "needs the MLIR tools"]
fn stay_valid_for_mlir_opt_with_opaque_ops_and_careless_rules() {
    let mut failures = Failures::new(100);
    optimise_wild(&mut failures, |failures, results| drop(failures.mlir_opt(&[], results)));
    failures.assert_none();
}

/// Optimises programs, and compares what the interpreter and `mlir-runner` show.
///
/// `-O0` traps on a hoisted division, and `-O2` acts on a misplaced flag.
fn compare_under_mlir_runner(passes_before: &[&str], passes_after: &[&str]) {
    let (optimizer, mut failures) = (library::optimizer(), Failures::new(50));
    for (number, batch) in batches(failures.seeds.clone()).into_iter().enumerate() {
        let programs = batch.iter().map(|&seed| (seed, program(seed, Kind::Runnable))).collect();
        let programs = if passes_before.is_empty() {
            programs
        } else {
            failures.mlir_opt(passes_before, programs)
        };
        let optimised =
            |(seed, text): (u64, String)| Some((seed, failures.optimise(&optimizer, seed, &text)?));
        let results: Vec<_> = programs.into_iter().filter_map(optimised).collect();
        let texts = results.iter().map(|(seed, it)| (*seed, it.text.clone())).collect();
        let lowered = failures.mlir_opt(passes_after, texts);
        let level = if number % 8 == 1 { "-O2" } else { "-O0" };
        for (seed, shown) in
            failures.in_one_run(&lowered, &|seeds, texts| run_each(seeds, texts, level))
        {
            let runs = &results.iter().find(|it| it.0 == seed).unwrap().1.runs;
            let expected: Vec<_> = runs.iter().map(|it| it.shown.clone()).collect();
            let shown: Vec<Vec<_>> =
                shown.into_iter().map(|it| it.into_iter().map(Some).collect()).collect();
            if shown != expected {
                failures
                    .add(seed, &format!("differs at {level}: {shown:?}\n  before {expected:?}"));
                failures.print_if_alone(&lowered[0].1);
            }
        }
    }
    failures.assert_none();
}

#[test]
#[ignore = "needs the MLIR tools"]
fn show_the_same_under_mlir_runner() {
    compare_under_mlir_runner(&[], &LOWERING);
}

#[test]
#[ignore = "needs the MLIR tools"]
fn show_the_same_under_mlir_runner_if_lowered_to_llvm_first() {
    compare_under_mlir_runner(&LOWERING, &[]);
}
