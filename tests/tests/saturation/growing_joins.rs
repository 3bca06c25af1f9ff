//! Relations that grow and merge from step to step. A session keeps its snapshot and its tables, and
//! searches only for new matches, yet each step does what a fresh search does.

use ematch::{EGraph, Id, Optimizer, Rules, Stop, Term};
use ematch_tests::reloaded;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::joins::one_class;

ematch::patterns! {
    struct T;
    language t { n { value: i64 }; edge(a, b); row(a, b, c); seen(a); both(a, b); next(a, b); all(a, b, c); hit(..); }

    triangle: all(edge(a, b), edge(b, c), edge(c, a)) => hit(a, b, c);
    wide_triangle: all(row(a, p, b), row(b, p, c), row(c, p, a)) => hit(a, b, c, p);
    nested: both(edge(a, b), both(edge(b, c), row(c, _, a))) => hit(c, b, a, a, a);
    step: both(edge(a, b), seen(a)) => hit(a, b);
    wide_step: both(seen(c), row(a, b, c)) => hit(a, b, c, c, c, c);
    hop: next(edge(a, b), edge(b, c)) => seen(both(a, c));
    chained: hit(edge(a, b), both(edge(b, c), both(edge(c, d), edge(d, a)))) => seen(all(a, c, c));
    ring: hit(edge(a, b), edge(b, c), row(c, p, d), edge(d, e), row(e, p, a)) => seen(all(a, c, p));
    tree: next(all(seen(a), edge(a, b), edge(b, c)), all(edge(c, d), row(d, _, a), seen(c))) => seen(all(d, d, b));
    pattern apart {
        let first = seen(a);
        let _second = row(a, b, c);
        let _third = edge(c, b);
        rewrite first { union hit(), hit(a, b, c, a, b, c, a); }
    }
}

ematch::patterns! {
    struct Hop;
    language t { next(a, b); edge(a, b); both(a, b); }

    hop: next(edge(a, b), edge(b, c)) => both(a, c);
}

/// Low numbers are hubs.
fn vertex(rng: &mut SmallRng) -> Term {
    let bound = *[2, 40, 40].choose(rng).unwrap();
    T::n(rng.random_range(0..bound))
}

/// A fact, and the number of its relation.
fn fact(rng: &mut SmallRng) -> (Term, usize) {
    match rng.random_range(0..12) {
        0..5 => (T::edge(vertex(rng), vertex(rng)), 0),
        5..10 => (T::row(vertex(rng), T::n(rng.random_range(0..2)), vertex(rng)), 1),
        _ => (T::seen(vertex(rng)), 2),
    }
}

/// The root of the rule `chained`.
fn chain_of(edges: Id) -> Term {
    T::hit([edges.into(), T::both(edges, T::both(edges, edges))])
}

/// The root of the rule `ring`.
fn ring_of(edges: Id, rows: Id) -> Term {
    T::hit([edges, edges, rows, edges, rows].map(Term::from))
}

/// A graph with a class for each relation, and the roots that join them.
fn relations(rng: &mut SmallRng) -> (EGraph, [Id; 3]) {
    let mut graph = EGraph::new(&T);
    let classes @ [edges, rows, seen] = [-1, -2, -3].map(|it| graph.add(T::n(it)).unwrap());
    for (term, relation) in (0..400).map(|_| fact(rng)) {
        let class = graph.add(term).unwrap();
        graph.union(classes[relation], class).unwrap();
    }
    let nested = T::both(edges, T::both(edges, rows));
    for root in [
        T::all(edges, edges, edges),
        T::all(rows, rows, rows),
        nested,
        T::both(edges, seen),
        T::both(seen, rows),
        T::next(edges, edges),
        chain_of(edges),
        ring_of(edges, rows),
        T::next(T::all(seen, edges, edges), T::all(edges, rows, seen)),
    ] {
        graph.add(root).unwrap();
    }
    (graph, classes)
}

#[test]
fn each_step_does_what_a_fresh_search_does() {
    for (seed, rules) in (0..).zip([&T as &dyn Rules, &reloaded(&T)].repeat(2)) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let (mut graph, classes) = relations(rng);
        let optimizer = Optimizer::new(rules).max_iterations(100);
        let mut session = graph.session(&optimizer);
        for step in 0..25 {
            let mut fresh = EGraph::clone(&session);
            fresh.saturate(&Optimizer::new(rules).max_iterations(1)).unwrap();
            session.step().unwrap();
            let size = |graph: &EGraph| (graph.class_count(), graph.node_count());
            assert_eq!(size(&session), size(&fresh), "seed {seed}, step {step}");

            for _ in 0..rng.random_range(1..8) {
                let (term, relation) = fact(rng);
                let class = session.add(term).unwrap();
                session.union(classes[relation], class).unwrap();
            }
            if rng.random_bool(0.15) {
                let [a, b] = [(); 2].map(|()| session.add(T::n(rng.random_range(2..40))).unwrap());
                session.union(a, b).unwrap();
            }
        }
    }
}

#[test]
fn a_new_triangle_is_matched_once_in_each_rotation() {
    const SIZE: i64 = 30;
    let edge = |a, b| T::edge(T::n(a), T::n(b));
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let pairs = (0..SIZE).flat_map(|a| (a + 1..SIZE).map(move |b| edge(a, b)));
        let edges = one_class(&mut graph, pairs);
        graph.add(T::all(edges, edges, edges)).unwrap();
        let optimizer = Optimizer::new(rules).enable("triangle").count_rules(true);
        let mut session = graph.session(&optimizer);
        session.step().unwrap();
        // One triangle has one new edge, one has two, and one has three.
        for (a, b) in [(2, 0), (5, 100), (100, 4), (101, 102), (102, 103), (103, 101)] {
            let class = session.add(edge(a, b)).unwrap();
            session.union(edges, class).unwrap();
        }
        session.step().unwrap();
        assert_eq!(session.report().rules()[0].matches(), 3 * 3);
    }
}

#[test]
fn a_join_of_five_starts_from_the_new_nodes() {
    let edge = |a, b| T::edge(T::n(a), T::n(b));
    let row = |a, b| T::row(T::n(a), T::n(0), T::n(b));
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let edges = one_class(&mut graph, (0..70).map(|it| edge(2 * it, 2 * it + 1)));
        let rows = one_class(&mut graph, (0..70).map(|it| row(-2 * it - 2, -2 * it - 1)));
        let root = graph.add(ring_of(edges, rows)).unwrap();
        // Each class soon has more nodes than one iteration may visit.
        let optimizer = Optimizer::new(rules).enable("ring").max_search(150).max_iterations(100);
        let mut session = graph.session(&optimizer);
        for first in (1000..1500).step_by(5) {
            session.step().unwrap();
            let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|it| first + it);
            let ring = [edge(a, b), edge(b, c), row(c, d), edge(d, e), row(e, a)];
            for (term, relation) in ring.into_iter().zip([edges, edges, rows, edges, rows]) {
                let class = session.add(term).unwrap();
                session.union(relation, class).unwrap();
            }
        }
        assert_eq!(session.step().unwrap(), None);
        assert_eq!(session.nodes(root).count(), 1 + 100);
    }
}

#[test]
fn what_changes_in_a_step_with_nothing_to_match_is_seen_by_the_next() {
    let edge = |a, b| T::edge(T::n(a), T::n(b));
    for rules in [&Hop as &dyn Rules, &reloaded(&Hop)] {
        let mut graph = EGraph::new(&T);
        let root = graph.add(T::next(edge(1, 2), edge(2, 3))).unwrap();
        let optimizer = Optimizer::new(rules);
        let mut session = graph.session(&optimizer);
        assert_eq!(session.step().unwrap(), None);
        // No rule reads the ops that are new here.
        let other = session.add(T::seen(T::n(4))).unwrap();
        assert_eq!(session.step().unwrap(), Some(Stop::Saturated));
        let longer = session.add(T::next(edge(1, 2), other)).unwrap();
        assert_eq!(session.step().unwrap(), Some(Stop::Saturated));
        let last = session.add(edge(2, 5)).unwrap();
        session.union(other, last).unwrap();
        assert_eq!(session.step().unwrap(), None);
        drop(session);
        for (end, class) in [(3, root), (5, longer)] {
            assert_eq!(graph.lookup(T::both(T::n(1), T::n(end))), Some(graph.find(class)));
        }
    }
}

#[test]
fn a_flat_or_nested_join_starts_from_the_new_and_changed_nodes() {
    let edge = |from: i64| T::edge(T::n(2 * from), T::n(2 * from + 1));
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        for rule in ["hop", "chained"] {
            let mut graph = EGraph::new(&T);
            let edges = one_class(&mut graph, (0..100).map(edge));
            graph.add(T::next(edges, edges)).unwrap();
            graph.add(chain_of(edges)).unwrap();
            // The class soon has more nodes than one iteration may visit.
            let optimizer = Optimizer::new(rules).enable(rule).max_search(150);
            let optimizer = optimizer.max_iterations(100).count_rules(true);
            let mut session = graph.session(&optimizer);
            for number in 100..300 {
                if number % 5 == 0 {
                    assert_eq!(session.step().unwrap(), Some(Stop::Saturated), "{rule}");
                }
                let class = session.add(edge(number)).unwrap();
                session.union(edges, class).unwrap();
            }
            // These make a cycle of four edges.
            for ends in [[1, 200], [201, 300], [301, 400], [401, 0]] {
                let [end, start] = ends.map(|it| session.add(T::n(it)).unwrap());
                session.union(end, start).unwrap();
            }
            assert_eq!(session.step().unwrap(), None, "{rule}");
            let counts = session.report().rules().iter().map(|it| it.matches()).sum::<usize>();
            assert_eq!(counts, 4, "{rule}");
        }
    }
}

#[test]
fn a_table_follows_an_operand_that_merges_under_a_pair_node() {
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let start = graph.add(T::n(-1)).unwrap();
        for number in 0..100 {
            graph.add(T::row(T::n(number), T::n(100), T::n(101))).unwrap();
        }
        graph.add(T::edge(T::n(101), T::n(100))).unwrap();
        graph.add(T::seen(start)).unwrap();
        let optimizer = Optimizer::new(rules).enable("apart");
        let mut session = graph.session(&optimizer);
        assert_eq!(session.step().unwrap(), Some(Stop::Saturated));

        let first_operand = session.add(T::n(7)).unwrap();
        session.union(start, first_operand).unwrap();
        assert_eq!(session.step().unwrap(), None);
    }
}
