//! Saturating step by step, with goals, hooks and schedulers of the user's own.

use std::ops::ControlFlow;

use ematch::{Backoff, EGraph, Goal, Optimizer, Pattern, Report, Stop};

ematch::language! {
    enum Sum {
        v { name: String };
        add(a, b) as "+";
        f(a);
        g(a);
    }
}

ematch::patterns! {
    struct Regrouping;
    language Sum;
    swap: add(a, b) => add(b, a);
    regroup: add(add(a, b), c) <=> add(a, add(b, c));
}

ematch::patterns! { struct Renaming; language Sum; rename: g(a) => f(a); }

fn with_term(text: &str) -> EGraph {
    let mut egraph = EGraph::new(&Sum);
    egraph.add_str(text).unwrap();
    egraph
}

fn matches_of(report: &Report, name: &str) -> usize {
    report.rules().iter().find(|rule| rule.name() == name).unwrap().matches()
}

#[test]
fn single_steps_reach_what_one_run_does() {
    let start = with_term("(+ a (+ b (+ c (+ d (+ e (+ f (+ g h)))))))");
    for backoff in [Backoff::default(), Backoff::default().all_or_nothing(true)] {
        let optimizer = Optimizer::new(&Regrouping).backoff(backoff).max_iterations(200);
        let (mut whole, mut stepped) = (start.clone(), start.clone());
        let report = whole.saturate(&optimizer).unwrap();
        let steps = (1..=200).find(|_| stepped.session(&optimizer).step().unwrap().is_some());
        assert_eq!(
            (report.stop(), steps),
            (Stop::Saturated, Some(report.graphs()[0].iterations().len()))
        );
        assert_eq!((stepped.class_count(), stepped.node_count()), (255, whole.node_count()));
    }
}

#[test]
fn only_what_is_added_between_steps_is_searched() {
    let (mut egraph, optimizer) =
        (with_term("(+ (g a) (g b))"), Optimizer::new(&Renaming).count_rules(true));
    let mut session = egraph.session(&optimizer);
    assert_eq!(matches_of(&session.run().unwrap(), "rename"), 2);
    let new = session.add_str("(g c)").unwrap();
    assert_eq!(session.step().unwrap(), None);
    assert_eq!((session.nodes(new).count(), matches_of(&session.report(), "rename")), (2, 3));
    assert_eq!(session.step().unwrap(), Some(Stop::Saturated));
}

#[test]
fn a_session_misses_nothing_after_a_limit_or_another_run() {
    let text = "(+ a (+ b (+ c (+ d e))))";
    let (optimizer, mut whole) = (Optimizer::new(&Regrouping), with_term(text));
    whole.saturate(&optimizer).unwrap();

    let mut egraph = with_term(text);
    egraph.session(&optimizer).step().unwrap();
    let small = Optimizer::new(&Regrouping).max_nodes(40);
    assert_eq!(egraph.session(&small).run().unwrap().stop(), Stop::MaxNodes);
    egraph.session(&optimizer).step().unwrap();
    egraph.saturate(&Optimizer::new(&Renaming)).unwrap();
    assert_eq!(egraph.session(&optimizer).run().unwrap().stop(), Stop::Saturated);
    assert_eq!(egraph.node_count(), whole.node_count());
}

#[test]
fn all_or_nothing_applies_no_match_of_a_rule_over_its_limit() {
    let renamed = |backoff: Backoff, limit| {
        let mut egraph = with_term("(+ (g a) (+ (g b) (g c)))");
        let optimizer =
            Optimizer::new(&Renaming).backoff(backoff.match_limit(limit)).max_iterations(1);
        egraph.saturate(&optimizer).unwrap();
        egraph.search("(f ?a)").unwrap().len()
    };
    assert_eq!(renamed(Backoff::default(), 2), 2);
    assert_eq!(renamed(Backoff::default().all_or_nothing(true), 2), 0);
    assert_eq!(renamed(Backoff::default().all_or_nothing(true), 3), 3);
}

#[test]
fn a_goal_speaks_of_the_given_root_alone() {
    ematch::patterns! { struct Wanted; language Sum; is_f: f(a) => a; }
    let mut start = EGraph::new(&Sum);
    let inner = start.add_str("(f x)").unwrap();
    let root = start.add(Sum::g(inner)).unwrap();
    let optimizer = Optimizer::new(&Renaming).goal(Goal::Matches(&Wanted));
    let outcome = |report: Report| (report.stop(), report.graphs()[0].iterations().len());

    assert_eq!(outcome(start.clone().saturate(&optimizer).unwrap()), (Stop::Goal, 0));
    assert_eq!(
        outcome(start.clone().session(&optimizer).roots([root]).run().unwrap()),
        (Stop::Goal, 1)
    );
    let (optimizer, pattern) = (Optimizer::new(&Renaming), Pattern::parse(&Sum, "(f ?a)").unwrap());
    assert_eq!(
        outcome(start.session(&optimizer).until(root, pattern).run().unwrap()),
        (Stop::Goal, 1)
    );
}

#[test]
fn a_hook_reads_and_changes_the_graph() {
    let (mut egraph, optimizer) = (with_term("(g a)"), Optimizer::new(&Renaming));
    let mut session = egraph.session(&optimizer).hook(|egraph| {
        let renamed = egraph.search("(f ?a)")?;
        egraph.add(Sum::g(renamed.last().unwrap().class()))?;
        Ok(if renamed.len() < 4 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
    assert_eq!(
        session.run().unwrap().to_string(),
        "stopped by the hook after 4 iterations, with 5 e-classes and 9 e-nodes"
    );
}

#[test]
fn a_scheduler_limits_each_rule() {
    let (rules, mut egraph) = ((Regrouping, Renaming), with_term("(+ (g a) (+ (g b) (g c)))"));
    let (optimizer, mut turns) = (Optimizer::new(&rules), Vec::new());
    let session = egraph.session(&optimizer).scheduler(|egraph, turn| {
        let renamed = egraph.search("(f ?a)").unwrap().len();
        if turn.rule() == "rename" {
            turns.push((renamed, turn.was_cut()));
            turn.iteration() + 1
        } else if renamed < 3 {
            0
        } else {
            usize::MAX
        }
    });
    assert_eq!({ session }.run().unwrap().stop(), Stop::Saturated);
    assert_eq!(turns[..4], [(0, false), (1, true), (2, true), (3, false)]);
    assert_eq!(egraph.class_count(), 3 + 7);
}

#[test]
fn a_session_goes_through_the_phases() {
    let (mut egraph, optimizer) =
        (with_term("(+ (g a) b)"), Optimizer::new(&Renaming).then(&Regrouping));
    let mut session = egraph.session(&optimizer);
    let sizes: Vec<_> = (0..4).map(|_| (session.step().unwrap(), session.node_count())).collect();
    assert_eq!(sizes, [(None, 5), (None, 5), (None, 6), (Some(Stop::Saturated), 6)]);
}

#[test]
fn a_hook_may_swap_in_an_e_graph_whose_ops_came_in_another_order() {
    let optimizer = Optimizer::new(&Renaming);
    let (mut egraph, mut other) = (with_term("(g a)"), with_term("(+ (f b) (g c))"));
    other.session(&optimizer).step().unwrap();
    other.add_str("(g d)").unwrap();
    let mut other = Some(other);
    let session = egraph.session(&optimizer).hook(|egraph| {
        other.take().into_iter().for_each(|other| *egraph = other);
        Ok(ControlFlow::Continue(()))
    });
    { session }.run().unwrap();
    assert_eq!(egraph.search("(f ?a)").unwrap().len(), 3);
}
