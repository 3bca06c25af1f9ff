//! Searches that take exponential time and add nothing.

use ematch::{Backoff, Goal, Module, Optimizer, Patterns, Stop};
use ematch_runtime::passes;

use crate::problem::{module, pdl, program, rule, rules};

const NEVER_MATCHES: &str =
    "(f (or (or (or (or (or (or (or (or (g ?x) ?a) ?b) ?c) ?d) ?e) ?f) ?g) ?h)) => ?x";
const ALWAYS_MATCHES: &str =
    "(f (or (or (or (or (or (or (or (or ?x ?a) ?b) ?c) ?d) ?e) ?f) ?g) ?h)) => (f ?x)";

fn absorb() -> Patterns {
    rules("absorb: (or x ?a) => x")
}

/// After `absorb`, the class of `x` holds 40 nodes that have it as their first operand.
fn masks() -> Module {
    let mut terms: Vec<_> = (0..40).map(|number| format!("(or x {number})")).collect();
    terms.push("(f x)".into());
    program(&terms.iter().map(String::as_str).collect::<Vec<_>>())
}

fn deep(text: &str, is_general: bool) -> Patterns {
    Patterns::parse(&pdl("deep", &rule(text), is_general)).unwrap()
}

fn stop(optimizer: Optimizer<'_>) -> Stop {
    optimizer.saturate(&masks()).unwrap().report().stop()
}

#[test]
fn the_limit_stops_matches_that_fail_late_or_add_nothing() {
    for text in [NEVER_MATCHES, ALWAYS_MATCHES] {
        for is_general in [false, true] {
            let (absorb, deep) = (absorb(), deep(text, is_general));
            let optimizer = Optimizer::new(&absorb).then(&deep).max_search(20_000);
            assert_eq!(stop(optimizer), Stop::MaxSearch, "{text}");
        }
    }
}

#[test]
fn with_back_off_the_limit_follows_that_on_nodes() {
    let (absorb, deep) = (absorb(), deep(NEVER_MATCHES, false));
    let optimizer = Optimizer::new(&absorb).then(&deep).backoff(Backoff::default());
    assert_eq!(stop(optimizer.max_nodes(500)), Stop::MaxSearch);
}

#[test]
fn the_search_for_a_goal_has_the_same_limit_and_ends_at_its_first_match() {
    for (text, expected) in [(NEVER_MATCHES, Stop::MaxSearch), (ALWAYS_MATCHES, Stop::Goal)] {
        let (absorb, goal) = (absorb(), deep(text, false));
        let optimizer = Optimizer::new(&absorb).goal(Goal::Matches(&goal));
        assert_eq!(stop(optimizer.max_search(20_000)), expected);
    }
}

#[test]
fn the_limit_cuts_at_one_match_for_any_threads() {
    // Many roots with many matches that seldom add a node: threads share such a search.
    let mut terms: Vec<_> = (0..12).map(|number| format!("(or x {number})")).collect();
    terms.extend((0..6000).map(|number| format!("(f x (g {number}))")));
    let module = program(&terms.iter().map(String::as_str).collect::<Vec<_>>());
    let (absorb, mark) = (absorb(), rules("mark: (f (or (or ?x ?a) ?b) ?y) => (h ?x ?y)"));
    let sizes = [1, 2, 5].map(|threads| {
        let optimizer = Optimizer::new(&absorb).then(&mark).max_search(700_000).threads(threads);
        let report = optimizer.saturate(&module).unwrap().report().clone();
        assert_eq!(report.stop(), Stop::MaxSearch);
        report.graphs()[0].size().nodes() - report.graphs()[0].iterations()[0].nodes()
    });
    // A root costs 1 + 12 + 144 visits, and adds its node after the first 24.
    assert_eq!(sizes, [sizes[0]; 3]);
    assert!((4400..4500).contains(&sizes[0]), "{sizes:?}");
}

#[test]
fn asking_what_a_graph_contains_fails_at_the_limit() {
    let mut graph = masks();
    Optimizer::new(&absorb()).saturate_in_place(&mut graph).unwrap();
    let patterns = pdl("deep", &rule(ALWAYS_MATCHES), false);
    let program = graph.to_string().replacen("module", "module @ir", 1);
    let mut input = module(&format!("module @patterns {{ {patterns} }} {program}"));
    let passes = passes::built_in();
    let pass = passes.iter().find(|it| it.name() == "equivalence-graph-contains").unwrap();
    let options = pass.parse_options("max-search=20000").unwrap();
    let error = pass.run(&mut input, &options, &mut Default::default()).unwrap_err();
    assert_eq!(error.message(), "the search for the patterns does not end within max-search=20000");
}
