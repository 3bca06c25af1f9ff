//! `-ematch-saturate-benchmark`.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::ematch_saturate::{MAX_ITERS, MAX_NODES};
use super::input::NO_GRAPH;
use super::rule_inputs::{PATTERNS_FILE, RuleInputs};
use super::saturation_options::{self, Steering, limit};
use super::{
    Context, Options, Pass, PassOption, convert_ematch_to_pdl_interp,
    ematch_convert_pdl_to_pdl_interp,
};
use crate::engine::{Limits, Timings};
use crate::ir::{Error, Module};
use crate::optimizer::Optimizer;

const NUM_RUNS: PassOption<usize> = PassOption::new("num-runs", "10", "How often to saturate");
const PHASES: [&str; 6] = ["import", "index", "search+apply", "rebuild", "export", "total"];

pub(super) fn pass() -> Pass {
    let pass =
        Pass::new("ematch-saturate-benchmark", "Time saturation on copies of the program", run)
            .option(&NUM_RUNS)
            .option(&MAX_ITERS)
            .option(&MAX_NODES)
            .option(&PATTERNS_FILE);
    saturation_options::declare(pass)
}

fn run(module: &mut Module, options: &Options, context: &mut Context) -> Result<(), Error> {
    let (inputs, interrupt) = (RuleInputs::find(module, options, context)?, context.interrupt());
    let steering = Steering::read(options, module, context)?;
    let optimizer = Optimizer::new(&inputs.rules)
        .max_iterations(options.get(&MAX_ITERS))
        .max_nodes(limit(options.get(&MAX_NODES)));
    let mut optimizer = steering.apply(optimizer, context);
    optimizer.settings.is_timed = true;

    let (mut runs, mut last_report) = (Vec::new(), None);
    while runs.len() < options.get(&NUM_RUNS) && !interrupt.load(Ordering::Relaxed) {
        let mut copy = module.clone();
        let start = Instant::now();
        let saturated = optimizer.saturate_graphs(&copy, inputs.program, Limits::SATURATE)?;
        let saturation = start.elapsed();
        let report = saturated.export(&mut copy);
        let (Timings { import, index, search, rebuild }, total) =
            (report.timings(), start.elapsed());
        runs.push([import, index, search, rebuild, total - saturation, total]);
        last_report = Some(report);
    }
    match last_report {
        Some(report) if report.graphs().is_empty() => context.warn(NO_GRAPH),
        Some(report) => {
            report.warnings().iter().for_each(|warning| context.warn(warning));
            context.remark(format!("{} run(s), each {report}\n{}", runs.len(), table(&runs)));
        }
        None => context.warn("ematch-saturate-benchmark made no run"),
    }
    if let Some(holder) = inputs.holder {
        if module.children(holder).any(|op| module[op].name == "pdl.pattern") {
            ematch_convert_pdl_to_pdl_interp::lower(module, holder)?;
        }
        convert_ematch_to_pdl_interp::lower(module, holder);
    }
    Ok(())
}

fn table(runs: &[[Duration; PHASES.len()]]) -> String {
    let mut lines =
        vec![format!("{:12} {:>10} {:>10} {:>10}", "phase (ms)", "min", "median", "max")];
    for (number, phase) in PHASES.into_iter().enumerate() {
        let mut times: Vec<f64> = runs.iter().map(|run| run[number].as_secs_f64() * 1e3).collect();
        times.sort_by(f64::total_cmp);
        let (min, max) = (times[0], times[times.len() - 1]);
        let median = times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]);
        lines.push(format!("{phase:12} {min:>10.3} {median:>10.3} {max:>10.3}"));
    }
    lines.join("\n")
}
