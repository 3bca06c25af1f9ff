//! E-graphs of a user's own language: all that a project which comes from egg needs.

#![forbid(unsafe_code)]

mod analyses;
mod backoff;
mod calculus;
mod datalog;
mod graphs;
mod lambda;
mod languages;
mod logic;
mod modules;
mod on_demand;
mod ratio;
mod rewrites;
mod rust_in_rules;
mod sessions;

use ematch::{Backoff, EGraph, Optimizer, Pattern, Rules, Stop};

/// An optimizer with the scheduler and the limits that egg's runner has by default, but for time.
fn like_egg(rules: &dyn Rules) -> Optimizer<'_> {
    let backoff = Backoff::default().all_or_nothing(true);
    Optimizer::new(rules).backoff(backoff).max_iterations(30).max_nodes(10_000)
}

/// Whether the class of a term comes to match all of some patterns within the optimizer's limits.
fn reaches(
    egraph: &mut EGraph,
    (language, optimizer): (&dyn Rules, &Optimizer<'_>),
    start: &str,
    goals: &[&str],
) -> bool {
    let root = egraph.add_str(start).unwrap();
    let goals = goals.iter().map(|goal| Pattern::parse(language, goal).unwrap());
    let mut session =
        goals.fold(egraph.session(optimizer), |session, goal| session.until(root, goal));
    let report = session.run().unwrap();
    println!("{start}: {report}");
    report.stop() == Stop::Goal
}
