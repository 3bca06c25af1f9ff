//! Limits, scheduling, goals and reports.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ematch::{Backoff, Goal, Module, Optimizer, Patterns, Report, Stop};

use crate::problem::{function, module, program, rules, term};

fn sums() -> Patterns {
    rules(
        "add_comm: (add ?a ?b) => (add ?b ?a)
         add_assoc: (add ?a (add ?b ?c)) => (add (add ?a ?b) ?c)
         mul_one: (mul ?a 1) => ?a",
    )
}

fn long_sum() -> Module {
    program(&["(add a (add b (add c (add d (add e (add f (add g (add h (add i (add j k))))))))))"])
}

fn report(optimizer: Optimizer<'_>, module: &Module) -> Report {
    let mut module = module.clone();
    let report = optimizer.saturate_in_place(&mut module).unwrap();
    crate::problem::module(&module.to_string());
    report
}

fn sizes(report: &Report) -> Vec<usize> {
    report.graphs()[0].iterations().iter().map(|it| it.nodes()).collect()
}

#[test]
fn an_iteration_that_changes_nothing_ends_the_run() {
    let report = report(Optimizer::new(&sums()), &program(&["(add a b)"]));
    assert_eq!(report.to_string(), "saturated after 2 iterations, with 3 e-classes and 4 e-nodes");
}

#[test]
fn the_limit_on_nodes_binds_within_an_iteration() {
    let report = report(Optimizer::new(&sums()).max_nodes(1000), &long_sum());
    assert_eq!(report.stop(), Stop::MaxNodes);
    assert!((1001..1010).contains(sizes(&report).last().unwrap()), "{report}");
}

#[test]
fn the_limit_on_nodes_binds_at_one_point_for_any_threads() {
    let texts = [1, 2, 5].map(|threads| {
        let mut module = long_sum();
        Optimizer::new(&sums())
            .max_nodes(30_000)
            .threads(threads)
            .saturate_in_place(&mut module)
            .unwrap();
        module.to_string()
    });
    assert!(texts.iter().all(|text| *text == texts[0]));
}

#[test]
fn the_limit_on_memory_binds_within_an_iteration() {
    let report = report(Optimizer::new(&sums()).max_memory(200_000), &long_sum());
    assert_eq!(report.stop(), Stop::MaxMemory);
    assert!(report.graphs()[0].size().nodes() < 3000, "{report}");
}

#[test]
fn time_and_interrupts_stop_every_graph() {
    let (rules, flag) = (sums(), AtomicBool::new(true));
    assert_eq!(
        report(Optimizer::new(&rules).time_limit(Duration::ZERO), &long_sum()).stop(),
        Stop::TimeLimit
    );
    assert_eq!(
        report(Optimizer::new(&rules).interrupt(&flag), &long_sum()).stop(),
        Stop::Interrupted
    );
}

#[test]
fn a_hook_sees_each_iteration_and_can_stop() {
    let (rules, mut seen) = (sums(), Vec::new());
    let optimizer = Optimizer::new(&rules).on_iteration(|graph| {
        seen.push((graph.name().to_owned(), graph.nodes()));
        if graph.iteration() == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let report = report(optimizer, &long_sum());
    assert_eq!(report.stop(), Stop::Hook);
    assert_eq!(seen, sizes(&report).into_iter().map(|it| ("f".to_owned(), it)).collect::<Vec<_>>());
}

#[test]
fn a_goal_stops_as_soon_as_it_holds() {
    let (sums, module) =
        (sums(), program(&["(add a (add b (add c d)))", "(add (add b (add c d)) a)"]));
    let equal = report(Optimizer::new(&sums).goal(Goal::EqualResults), &module);
    assert_eq!((equal.stop(), sizes(&equal).len()), (Stop::Goal, 1));

    let wanted = rules("wanted: (add (add (add a b) c) d) => a");
    let found = report(Optimizer::new(&sums).goal(Goal::Matches(&wanted)), &module);
    assert_eq!((found.stop(), sizes(&found).len()), (Stop::Goal, 2));

    let inner = rules("inner: (add d c) => a");
    assert_eq!(
        report(Optimizer::new(&sums).goal(Goal::Matches(&inner)), &module).stop(),
        Stop::Saturated
    );
}

#[test]
fn globs_choose_rules() {
    let (sums, module) = (sums(), program(&["(mul (add a (add b c)) 1)"]));
    let fired = |optimizer: Optimizer<'_>| {
        let report = report(optimizer.count_rules(true), &module);
        let fired = report.rules().iter().filter(|rule| rule.matches() > 0);
        fired.map(|rule| rule.name().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(fired(Optimizer::new(&sums).enable("add_*")), ["add_comm", "add_assoc"]);
    assert_eq!(fired(Optimizer::new(&sums).enable("add_*").disable("*_a????")), ["add_comm"]);
    let error = Optimizer::new(&sums).disable("mul_on").saturate(&module).unwrap_err();
    assert_eq!(error.message(), "no rule is named 'mul_on'; did you mean 'mul_one'?");
}

#[test]
fn phases_run_in_order_and_a_rule_that_comes_back_misses_nothing() {
    let steps = rules("first: (f ?x) => (g ?x)\nsecond: (g ?x) => (h (f (k ?x)))");
    let module = program(&["(f a)", "(h (g (k a)))"]);
    let are_equal = |phases: &[&str]| {
        let optimizer =
            Optimizer::new(&steps).max_iterations(1).phases(phases.iter().map(|it| [*it]));
        optimizer.saturate(&module).unwrap().are_equal(0, [0, 1]).unwrap()
    };
    assert!(!are_equal(&["first", "second"]));
    assert!(!are_equal(&["second", "first", "first"]));
    assert!(are_equal(&["first", "second", "first"]));
}

#[test]
fn a_later_set_starts_where_the_earlier_one_ended() {
    let (expand, cancel) =
        (rules("expand: (f ?x) => (g (g ?x))"), rules("cancel: (g (g ?x)) => ?x"));
    let module = program(&["(f a)", "a"]);
    let are_equal = |it: Optimizer<'_>| it.saturate(&module).unwrap().are_equal(0, [0, 1]);
    assert_eq!(are_equal(Optimizer::new(&expand).then(&cancel)), Some(true));
    assert_eq!(are_equal(Optimizer::new(&cancel).then(&expand)), Some(false));
}

#[test]
fn a_banned_rule_is_no_saturation() {
    let (sums, module) = (sums(), program(&["(add a b)", "(add c d)", "(add e f)"]));
    let optimizer =
        || Optimizer::new(&sums).backoff(Backoff::default().match_limit(1).ban_length(1000));
    assert_eq!(report(optimizer().max_iterations(2), &module).stop(), Stop::MaxIters);
    let finished = report(optimizer(), &module);
    assert_eq!((finished.stop(), finished.graphs()[0].size().nodes()), (Stop::Saturated, 12));
}

#[test]
fn the_report_counts_each_rule() {
    let report =
        report(Optimizer::new(&sums()).count_rules(true), &program(&["(mul (add a b) 1)"]));
    assert_eq!(
        report.rule_table(),
        "rule        matches  new nodes     unions  bans\n\
         add_comm          2          1          0     0\n\
         mul_one           2          0          1     0\n\
         never fired: add_assoc\n"
    );
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["graphs"][0]["stop"], "saturated");
    assert_eq!(json["graphs"][0]["iterations"][0], serde_json::json!({"classes": 4, "nodes": 6}));
    assert_eq!(json["rules"][2]["unions"], 1);
}

#[test]
fn functions_give_one_report_on_any_threads() {
    let sum = |count: usize| (0..count).fold("z".to_owned(), |sum, it| format!("(add {it} {sum})"));
    let text: String =
        (0..600).map(|it| function(&format!("f{it}"), &[term(&sum(it % 5))])).collect();
    let outcomes = [1, 2, 7].map(|threads| {
        let (mut module, rules) = (module(&text), sums());
        let optimizer = Optimizer::new(&rules).threads(threads).count_rules(true);
        (optimizer.saturate_in_place(&mut module).unwrap().to_json(), module.to_string())
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}
