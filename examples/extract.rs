//! Extracts from an e-graph in `egraph-serialize` JSON, and prints the DAG cost.
//!
//! `cargo run --release --example extract -- FILE.json tree|dag|ilp [SECONDS]`

use std::process::ExitCode;
use std::time::{Duration, Instant};

use ematch::Error;
use ematch::extract::{Ilp, Selection, Snapshot, Trees};

const USAGE: &str = "usage: extract FILE.json tree|dag|ilp [SECONDS]";
const DEFAULT_SECONDS: u64 = 50;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [file, method] => extract(file, method, DEFAULT_SECONDS),
        [file, method, seconds] => match seconds.parse() {
            Ok(seconds) => extract(file, method, seconds),
            Err(_) => Err(Error::new(USAGE)),
        },
        _ => Err(Error::new(USAGE)),
    };
    match outcome {
        Ok(cost) => {
            println!("{cost}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn extract(file: &str, method: &str, seconds: u64) -> Result<f64, Error> {
    let text = std::fs::read_to_string(file)
        .map_err(|error| Error::new(format!("cannot read '{file}': {error}")))?;
    let problem = Snapshot::from_json(file, &text)?.to_problem();
    let (graph, roots) = (problem.graph(), problem.roots());
    if roots.is_empty() {
        return Err(Error::new(format!("{file}: \"root_eclasses\" names no class to extract")));
    }

    let start = Instant::now();
    let selection = match method {
        "tree" => Trees::new(graph).into_selection(),
        "dag" => Selection::sharing(graph, roots),
        "ilp" => {
            let outcome =
                Ilp::default().time_limit(Duration::from_secs(seconds)).solve(graph, roots);
            eprintln!(
                "{}",
                if outcome.is_optimal() { "proved optimal" } else { "not proved optimal" }
            );
            outcome.into_selection()
        }
        _ => return Err(Error::new(USAGE)),
    };
    eprintln!("{} nodes in {:.3} s", graph.node_count(), start.elapsed().as_secs_f64());
    problem.dag_cost(&selection).ok_or_else(|| Error::new("a root holds no finite term"))
}
