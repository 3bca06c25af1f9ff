//! Whatever a rule does with a match, its left side gets joins and semi-naive search.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ematch::analysis::{Analysis, Node};
use ematch::natives::{Context, Value};
use ematch::{EGraph, Natives, Optimizer, Patterns, Report, Rules, Stop, Type};

/// Whether a class holds `zero`, or is the `neg` of one that does.
struct IsZero;

impl Analysis for IsZero {
    type Fact = bool;

    fn unknown(_: &Type) -> bool {
        false
    }

    fn make(node: &Node<'_, bool>) -> bool {
        node.name() == "t.zero" || (node.name() == "t.neg" && *node.operands()[0])
    }

    fn merge(a: &bool, b: &bool) -> bool {
        *a || *b
    }
}

static GUARD_CALLS: AtomicUsize = AtomicUsize::new(0);

fn counted_is_zero(cx: &Context<'_>, value: Value) -> bool {
    GUARD_CALLS.fetch_add(1, Ordering::Relaxed);
    cx.fact::<IsZero>(value) == Some(&true)
}

/// Whether a value is the `neg` of a class that holds `zero`, found by walking the e-graph.
fn negates_zero(cx: &Context<'_>, value: Value) -> bool {
    let named = |value, name| cx.defining_ops(value).into_iter().find(|&op| cx.name(op) == name);
    named(value, "t.neg").is_some_and(|op| named(cx.operands(op)[0], "t.zero").is_some())
}

ematch::patterns! {
    #[derive(Default)]
    struct T {
        is_open: AtomicBool,
    }

    language t { n { value: i64 }; zero; pick(c, x); same(a, b); mark(a); neg(a); timer(a); }
    analysis IsZero;

    // Counts down, one step in each iteration.
    tick: timer(n { value = left: i64 }) if left > 0 => timer(n { value = { left - 1 } });
    ring: timer(n { value = 0 }) => zero();

    deep_plain: pick(same(mark(_), _), x) => x;
    deep_rust: pick(same(mark(_), _), x) => rust { x };
    in_rust: pick(_, x) => rust { x };
    counted: pick(c, x) if counted_is_zero(cx, c) => x;
    by_fact: pick(c, x) if *cx.fact::<IsZero>(c)? => x;
    by_walk: pick(c, x) if negates_zero(cx, c) => x;
    by_walk_in_rust: pick(c, x) => rust { (negates_zero(cx, c)).then_some(x) };
    by_state: pick(c, x) if cx.fact::<IsZero>(c).is_some() && self.is_open.load(Ordering::Relaxed) => x;
}

fn with_timer<'r>(rules: &'r dyn Rules, rule: &str) -> Optimizer<'r> {
    Optimizer::new(rules).enable("tick").enable("ring").enable(rule).count_rules(true)
}

fn matches_of(report: &Report, rule: &str) -> usize {
    report.rules().iter().find(|it| it.name() == rule).unwrap().matches()
}

/// The set as loaded `pdl`, which calls the same Rust.
fn loaded() -> Patterns {
    ematch_tests::reloaded(&T::default()).with_natives(Natives::of(T::default()))
}

#[test]
fn a_right_side_in_rust_visits_no_more_nodes_than_a_plain_one() {
    const SIZE: i64 = 60;
    let (compiled, loaded) = (T::default(), loaded());
    for rules in [&compiled as &dyn Rules, &loaded] {
        for rule in ["deep_plain", "deep_rust"] {
            // Each `pick` looks at each `same`, whose first operand is a large class with no `mark`.
            let mut graph = EGraph::new(&compiled);
            let (large, test) = (graph.add(T::n(-1)).unwrap(), graph.add(T::n(-2)).unwrap());
            for number in 0..SIZE {
                let member = graph.add(T::n(10_000 + number)).unwrap();
                graph.union(large, member).unwrap();
                let same = graph.add(T::same(large, T::n(number))).unwrap();
                graph.union(test, same).unwrap();
                graph.add(T::pick(test, T::n(number))).unwrap();
            }
            let square = (SIZE * SIZE) as usize;
            let mut stop = |visits| {
                let optimizer = Optimizer::new(rules).enable(rule).max_search(visits);
                graph.saturate(&optimizer).unwrap().stop()
            };
            assert_eq!(
                [stop(4 * square), stop(square / 2)],
                [Stop::Saturated, Stop::MaxSearch],
                "{rule}"
            );
        }
    }
}

#[test]
fn a_match_is_not_tried_again_while_nothing_that_it_read_changes() {
    let run = |rules: &dyn Rules, rule| {
        let mut graph = EGraph::new(&T::default());
        graph.add(T::timer(T::n(10))).unwrap();
        graph.add(T::pick(T::n(100), T::mark(T::n(200)))).unwrap();
        let report = graph.saturate(&with_timer(rules, rule)).unwrap();
        assert!(report.graphs()[0].iterations().len() > 10);
        report
    };
    for rules in [&T::default() as &dyn Rules, &loaded()] {
        // The second match is that of the same node, once it has joined the class of `x`.
        assert!(matches_of(&run(rules, "in_rust"), "in_rust") <= 2);
        GUARD_CALLS.store(0, Ordering::Relaxed);
        run(rules, "counted");
        assert_eq!(GUARD_CALLS.load(Ordering::Relaxed), 1);
    }
}

/// No node of the match changes: only a class two levels below it does, many iterations later.
#[test]
fn a_match_is_tried_again_when_what_it_read_changes() {
    for rules in [&T::default() as &dyn Rules, &loaded()] {
        for rule in ["by_fact", "by_walk", "by_walk_in_rust"] {
            // In the larger graph, later iterations search only near the changes.
            for padding in [0, 200] {
                let mut graph = EGraph::new(&T::default());
                (0..padding).for_each(|number| _ = graph.add(T::mark(T::n(-1 - number))));
                let chosen = graph.add(T::n(100)).unwrap();
                let pick = graph.add(T::pick(T::neg(T::timer(T::n(5))), chosen)).unwrap();
                graph.saturate(&with_timer(rules, rule)).unwrap();
                assert!(graph.are_equal(pick, chosen), "{rule}");
            }
        }
    }
}

#[test]
fn a_guard_that_reads_self_is_asked_in_each_iteration() {
    let rules = T::default();
    let mut graph = EGraph::new(&rules);
    graph.add(T::timer(T::n(5))).unwrap();
    let chosen = graph.add(T::n(100)).unwrap();
    let pick = graph.add(T::pick(T::n(200), chosen)).unwrap();
    let optimizer = with_timer(&rules, "by_state").on_iteration(|progress| {
        rules.is_open.store(progress.iteration() >= 3, Ordering::Relaxed);
        ControlFlow::Continue(())
    });
    graph.saturate(&optimizer).unwrap();
    assert!(graph.are_equal(pick, chosen));
}

ematch::patterns! {
    struct Pairs;

    pattern halves {
        let split = t.split(x) -> (t, t);
        let join = t.join(split.1, split.0) -> t;
        rewrite join {
            replace join with t.swap(x) -> t;
        }
    }
    pattern split_twice {
        let split = t.split(t.twice(x)) -> (t, t);
        rewrite split {
            replace split with (x, x);
        }
    }
    grow: t.grow(x) => t.grow(t.next(x));
}

#[test]
fn ops_with_several_results_are_joined_and_matched_once() {
    let module = crate::problem::module(
        r#"func.func @f(%x: i32, %y: i32) -> (i32, i32, i32, i32, i32) {
          %x0, %x1 = "t.split"(%x) : (i32) -> (i32, i32)
          %y0, %y1 = "t.split"(%y) : (i32) -> (i32, i32)
          %swapped = "t.join"(%x1, %x0) : (i32, i32) -> i32
          %in_order = "t.join"(%x0, %x1) : (i32, i32) -> i32
          %of_two = "t.join"(%x1, %y0) : (i32, i32) -> i32
          %twice = "t.twice"(%y) : (i32) -> i32
          %t0, %t1 = "t.split"(%twice) : (i32) -> (i32, i32)
          %grown = "t.grow"(%x) : (i32) -> i32
          return %swapped, %in_order, %of_two, %t1, %grown : i32, i32, i32, i32, i32
        }"#,
    );
    let loaded = Patterns::parse(&Pairs.to_pdl().unwrap()).unwrap();
    for rules in [&Pairs as &dyn Rules, &loaded] {
        let saturated = Optimizer::new(rules).max_iterations(8).count_rules(true).saturate(&module);
        let saturated = saturated.unwrap();
        assert_eq!(matches_of(saturated.report(), "grow"), 8);
        assert_eq!(matches_of(saturated.report(), "halves"), 1);
        assert!((1..=2).contains(&matches_of(saturated.report(), "split_twice")));
    }
}
