//! The cost of the ops that run, beside that after MLIR's own passes.

use std::path::{Path, PathBuf};

use ematch::library;
use ematch::{Module, Optimizer};
use ematch_runtime::ir::{Effects, OpId};

use crate::interpreter::Interpreter;
use crate::runner::mlir_opt_each;

const PEER: [&str; 3] = ["--canonicalize", "--cse", "--loop-invariant-code-motion"];

/// The kernels, and then the whole programs. Each has its name and its text.
fn programs() -> Vec<(String, String)> {
    let files = |folder: &str| {
        let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
        let mut paths: Vec<PathBuf> = entries.map(|it| it.unwrap().path()).collect();
        paths.retain(|it| {
            it.extension().is_some_and(|it| it == "mlir") && !it.ends_with("rules.mlir")
        });
        paths.sort();
        paths
    };
    let read = |path: PathBuf| {
        (path.file_stem().unwrap().to_string_lossy().into(), std::fs::read_to_string(path).unwrap())
    };
    files("kernels").into_iter().chain(files("programs")).map(read).collect()
}

struct Execution {
    /// What `@main` returns, or what `@kernel` leaves in its buffers.
    result: String,
    cost: u64,
    /// The part of the cost that is due to ops which may trap.
    trapping: u64,
}

fn execute(text: &str) -> Execution {
    let module = Module::parse(text).unwrap();
    let mut interpreter = Interpreter::new(&module);
    let result = if text.contains("@kernel(") {
        format!("{:?}", interpreter.run_on_samples("kernel").unwrap())
    } else {
        let run = interpreter.run("main", &[]);
        assert!(run.halt.is_none() && run.shown[0].is_some(), "{run:?}");
        format!("{run:?}")
    };
    let may_trap =
        |op: OpId| module[op].regions().is_empty() && module.effects(op) == Effects::MayTrap;
    Execution {
        result,
        cost: interpreter.executed_cost(|_| true),
        trapping: interpreter.executed_cost(may_trap),
    }
}

fn optimised(optimizer: &Optimizer<'_>, text: &str) -> String {
    let mut module = Module::parse(text).unwrap();
    optimizer.run(&mut module).unwrap();
    module.to_string()
}

#[test]
fn falls_in_each_kernel_and_the_results_stay() {
    let optimizer = library::optimizer();
    for (name, text) in programs().iter().filter(|it| it.1.contains("@kernel(")) {
        let (before, after) = (execute(text), execute(&optimised(&optimizer, text)));
        assert!(before.result == after.result, "{name} computes something else");
        assert!(after.cost < before.cost, "{name}: {} -> {}", before.cost, after.cost);
    }
}

/// With `--nocapture` it prints the table in `docs/control.md`.
#[test]
#[ignore = "needs the MLIR tools"]
fn is_never_above_that_after_mlir_opt_but_for_ops_that_may_trap() {
    let (optimizer, (names, texts)): (_, (Vec<_>, Vec<_>)) =
        (library::optimizer(), programs().into_iter().unzip());
    let (peers, mut dearer) = (mlir_opt_each(&PEER, &texts).unwrap(), Vec::new());
    println!(
        "| Program | Input | `mlir-opt` | `--ematch-optimize` |\n| --- | ---: | ---: | ---: |"
    );
    for ((name, text), peer) in names.iter().zip(&texts).zip(&peers) {
        let [input, peer, ours] = [text, peer, &optimised(&optimizer, text)].map(|it| execute(it));
        assert!(input.result == ours.result, "{name} computes something else");
        println!("| `{name}` | {} | {} | {} |", input.cost, peer.cost, ours.cost);
        if ours.cost > peer.cost + ours.trapping.saturating_sub(peer.trapping) {
            dearer.push(name);
        }
    }
    assert!(dearer.is_empty(), "{dearer:?} run more than after mlir-opt");
}
