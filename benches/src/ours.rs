//! ematch as an engine. `benches/run` writes a `main` that calls it with the compiled rule sets.

use ematch::{Backoff, Dialects, Module, Optimizer, Patterns, Rules, Source};

use crate::{Job, Measurement, Result, rules_in_rust, timed};

/// Runs the job with the rules that it names, or else with its `rules.mlir`, read now.
pub fn main(compiled: &[(&str, &dyn Rules)]) -> Result {
    let job = Job::from_arguments()?;
    let Some(name) = &job.rules else {
        return run(&job, &Patterns::from_module(&read(&job, "rules.mlir")?)?);
    };
    match compiled.iter().find(|(known, _)| known == name) {
        Some(&(_, rules)) => run(&job, rules),
        None => rules_in_rust::ours::run(name, &job)?.print(),
    }
}

fn read(job: &Job, file: &str) -> Result<Module> {
    let mut dialects = Dialects::default();
    dialects.assume_pure("*");
    Ok(Module::parse_with(Source::read(job.folder.join(file))?, &dialects)?)
}

fn run(job: &Job, rules: &dyn Rules) -> Result {
    let module = read(job, "input.mlir")?;
    let limited = job.match_limit.map(|limit| Backoff::default().match_limit(limit));
    let optimizer = Optimizer::new(&rules)
        .max_iterations(job.iterations)
        .max_nodes(job.max_nodes.unwrap_or(usize::MAX))
        .backoff(limited.or(job.max_nodes.map(|_| Backoff::default())))
        .threads(job.threads);

    let mut measurement = Measurement::new(job);
    let saturated = measurement.time(|| optimizer.saturate(&module))?;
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
