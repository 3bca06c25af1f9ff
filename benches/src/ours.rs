//! ematch as an engine. `benches/run` writes a one-line `main` for each rule set that calls it.

use ematch::{Backoff, Dialects, Module, Optimizer, Patterns, Rules, Source};

use crate::{Job, Measurement, Result, timed};

/// Runs the job with rules that `patterns!` compiled.
pub fn run_compiled(rules: &dyn Rules) -> Result {
    run(&Job::from_arguments()?, rules)
}

/// Runs the job with its `rules.mlir`, read now.
pub fn run_loaded() -> Result {
    let job = Job::from_arguments()?;
    let rules = Patterns::from_module(&read(&job, "rules.mlir")?)?;
    run(&job, &rules)
}

fn read(job: &Job, file: &str) -> Result<Module> {
    let mut dialects = Dialects::default();
    dialects.assume_pure("*");
    Ok(Module::parse_with(Source::read(job.folder.join(file))?, &dialects)?)
}

fn run(job: &Job, rules: &dyn Rules) -> Result {
    let module = read(job, "input.mlir")?;
    let optimizer = Optimizer::new(&rules)
        .max_iterations(job.iterations)
        .max_nodes(job.max_nodes.unwrap_or(usize::MAX))
        .backoff(job.max_nodes.map(|_| Backoff::default()))
        .threads(job.threads);

    let mut measurement = Measurement::new(job);
    let saturated = timed(&mut measurement.seconds, || optimizer.saturate(&module))?;
    measurement.note_peak_memory();
    for graph in saturated.report().graphs() {
        let sizes = graph.iterations().iter().map(|it| (it.classes(), it.nodes()));
        measurement.add_graph(&sizes.collect::<Vec<_>>());
    }
    if job.extract {
        let size = timed(measurement.extraction_seconds.insert(0.0), || saturated.tree_size());
        measurement.tree_size = size.and_then(|size| size.try_into().ok());
    }
    measurement.print()
}
