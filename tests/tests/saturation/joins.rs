//! Joins in large classes find what a scan would, and visit few nodes.

use ematch::{EGraph, Id, Optimizer, Rules, Stop, Term};
use ematch_tests::reloaded;

ematch::patterns! {
    struct T;
    language t { n { value: i64 }; key(a); row(a); both(a, b); edge(a, b); all(a, b, c); hit(a); cycle(a, b, c); }

    meet: both(row(a), key(a)) => hit(a);
    triangle: all(edge(a, b), edge(b, c), edge(c, a)) => cycle(a, b, c);
    ends_at_key: all(edge(a, b), edge(b, c), key(c)) => both(a, c);
    has_three: cycle(edge(a, _), edge(a, _), edge(a, _)) => row(a);
    on_triangle: cycle(edge(a, b), edge(b, c), edge(c, a)) => key(a);
    has_triangle: edge(x, both(edge(a, b), both(edge(b, c), edge(c, a)))) => key(x);
    with_loop: both(edge(a, _), edge(c, c)) => cycle(a, c, c);
    turn: both(cycle(a, b, c), cycle(b, c, a)) => hit(a);
    deep: key(edge(row(hit(a)), row(key(a)))) => hit(a);
    relay: both(edge(a, both(b, c)), edge(b, both(c, a))) => cycle(a, b, c);
}

pub fn one_class(graph: &mut EGraph, terms: impl IntoIterator<Item = Term>) -> Id {
    let ids: Vec<_> = terms.into_iter().map(|term| graph.add(term).unwrap()).collect();
    ids.iter().for_each(|&id| _ = graph.union(ids[0], id).unwrap());
    ids[0]
}

#[test]
fn a_join_scans_the_smaller_class_whichever_is_written_first() {
    const SIZE: i64 = 200;
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        for rows_are_many in [true, false] {
            let mut graph = EGraph::new(&T);
            let (row, key) = (|n| T::row(T::n(n)), |n| T::key(T::n(n)));
            let all = (0..SIZE).map(|n| if rows_are_many { row(n) } else { key(n) });
            let large = one_class(&mut graph, all);
            let root =
                |n| if rows_are_many { T::both(large, key(n)) } else { T::both(row(n), large) };
            let roots: Vec<_> = (0..SIZE).map(|n| graph.add(root(n)).unwrap()).collect();

            let optimizer = Optimizer::new(rules).max_search(10 * SIZE as usize);
            assert_eq!(graph.saturate(&optimizer).unwrap().stop(), Stop::Saturated);
            for (n, root) in (0..).zip(roots) {
                assert_eq!(graph.lookup(T::hit(T::n(n))), Some(graph.find(root)));
            }
        }
    }
}

#[test]
fn a_join_that_starts_from_its_second_class_goes_on_below_that() {
    const SIZE: i64 = 1000;
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let large = one_class(&mut graph, (0..SIZE).map(|n| T::row(T::hit(T::n(n)))));
        let small = one_class(&mut graph, (0..SIZE / 10).map(|n| T::row(T::key(T::n(-n)))));
        let root = graph.add(T::key(T::edge(large, small))).unwrap();
        let optimizer = Optimizer::new(rules).enable("deep").max_search(SIZE as usize);
        assert_eq!(graph.saturate(&optimizer).unwrap().stop(), Stop::Saturated);
        assert_eq!(graph.lookup(T::hit(T::n(0))), Some(graph.find(root)));
    }
}

#[test]
fn a_cyclic_join_finds_exactly_the_triangles() {
    const SIZE: i64 = 23;
    let has_edge = |a: i64, b: i64| (a * a + 3 * b) % 5 == 1;
    let pairs = || (0..SIZE).flat_map(|a| (0..SIZE).map(move |b| (a, b)));
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let edges = pairs().filter(|&(a, b)| has_edge(a, b));
        let edges = one_class(&mut graph, edges.map(|(a, b)| T::edge(T::n(a), T::n(b))));
        graph.add(T::all(edges, edges, edges)).unwrap();
        graph.saturate(&Optimizer::new(rules)).unwrap();

        let mut found = 0;
        for ((a, b), c) in pairs().flat_map(|pair| (0..SIZE).map(move |c| (pair, c))) {
            let is_found = graph.lookup(T::cycle(T::n(a), T::n(b), T::n(c))).is_some();
            assert_eq!(is_found, has_edge(a, b) && has_edge(b, c) && has_edge(c, a));
            found += usize::from(is_found);
        }
        assert!(found > 0);
    }
}

#[test]
fn a_late_edge_closes_a_triangle_in_whichever_class_it_arrives() {
    let edge = |a, b| T::edge(T::n(a), T::n(b));
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        for late in 0..3 {
            let mut graph = EGraph::new(&T);
            let side = |from| edge(from, (from + 1) % 3);
            let [first, second, third] = [0, 1, 2].map(|from| {
                let others = (10..40).map(|n| edge(n, 100 + from));
                one_class(&mut graph, others.chain((from != late).then(|| side(from))))
            });
            let root = graph.add(T::all(first, second, third)).unwrap();
            let cycle = || T::cycle(T::n(0), T::n(1), T::n(2));

            let optimizer = Optimizer::new(rules);
            let mut session = graph.session(&optimizer);
            assert_eq!(session.step().unwrap(), Some(Stop::Saturated));
            assert_eq!(session.lookup(cycle()), None);

            let closing = session.add(side(late)).unwrap();
            session.union([first, second, third][late as usize], closing).unwrap();
            session.step().unwrap();
            assert_eq!(session.lookup(cycle()), Some(session.find(root)));
        }
    }
}

#[test]
fn triangles_through_a_hub_take_a_linear_search() {
    const SIZE: i64 = 200;
    let edge = |a, b| T::edge(T::n(a), T::n(b));
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let spokes = (1..=SIZE).flat_map(|n| [edge(0, n), edge(n, 0)]);
        let edges = one_class(&mut graph, spokes.chain([edge(1, 2)]));
        graph.add(T::all(edges, edges, edges)).unwrap();
        let optimizer = Optimizer::new(rules).max_search(10 * SIZE as usize);
        assert_eq!(graph.saturate(&optimizer).unwrap().stop(), Stop::Saturated);
        assert!(graph.lookup(T::cycle(T::n(2), T::n(0), T::n(1))).is_some());
    }
}

#[test]
fn a_probe_uses_all_operands_that_are_bound() {
    const SIDE: i64 = 12;
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let numbers = |n: i64| [n % SIDE, n / SIDE % SIDE, n / SIDE / SIDE].map(T::n);
        let all = (0..SIDE.pow(3)).map(numbers).map(|[a, b, c]| T::cycle(a, b, c));
        let all = one_class(&mut graph, all);
        graph.add(T::both(all, all)).unwrap();
        let optimizer = Optimizer::new(rules).max_search(3 * SIDE.pow(3) as usize);
        assert_eq!(graph.saturate(&optimizer).unwrap().stop(), Stop::Saturated);
        assert!(graph.lookup(T::hit(T::n(SIDE - 1))).is_some());
    }
}

#[test]
fn a_probe_that_finds_many_nodes_also_uses_the_bound_operands_of_an_op_below() {
    const SIDE: i64 = 12;
    let triples = || (0..SIDE.pow(3)).map(|n| [n % SIDE, n / SIDE % SIDE, n / SIDE / SIDE]);
    let is_present = |&[a, b, c]: &[i64; 3]| (a + 2 * b + c * c) % 3 != 0;
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let present = triples().filter(is_present).map(|it| it.map(T::n));
        let edges = one_class(&mut graph, present.map(|[a, b, c]| T::edge(a, T::both(b, c))));
        graph.add(T::both(edges, edges)).unwrap();
        let optimizer = Optimizer::new(rules).enable("relay").max_search(5 * SIDE.pow(3) as usize);
        assert_eq!(graph.saturate(&optimizer).unwrap().stop(), Stop::Saturated);
        for [a, b, c] in triples() {
            let is_found = graph.lookup(T::cycle(T::n(a), T::n(b), T::n(c))).is_some();
            assert_eq!(is_found, is_present(&[a, b, c]) && is_present(&[b, c, a]));
        }
    }
}

/// Runs one rule once, with so many visits for each edge of a complete graph that has one loop, and counts the
/// new nodes.
fn added_by(
    rules: &dyn Rules,
    (rule, visits_per_edge): (&str, usize),
    root: fn(Id) -> Term,
) -> usize {
    const SIZE: i64 = 40;
    let mut graph = EGraph::new(&T);
    let pairs = (0..SIZE).flat_map(|a| (0..SIZE).map(move |b| (a, b)));
    let pairs = pairs.filter(|&(a, b)| a != b || a == 0);
    let edges = one_class(&mut graph, pairs.map(|(a, b)| T::edge(T::n(a), T::n(b))));
    graph.add(root(edges)).unwrap();
    let (before, visits) = (graph.node_count(), visits_per_edge * (SIZE * SIZE) as usize);
    let optimizer = Optimizer::new(rules).enable(rule).max_iterations(1).max_search(visits);
    assert_ne!(graph.saturate(&optimizer).unwrap().stop(), Stop::MaxSearch, "{rule}");
    graph.node_count() - before
}

#[test]
fn a_join_of_three_starts_from_the_smallest_class() {
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        assert_eq!(added_by(rules, ("ends_at_key", 5), |it| T::all(it, it, T::key(T::n(7)))), 40);
    }
}

#[test]
fn ops_that_need_only_exist_are_found_once() {
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        assert_eq!(added_by(rules, ("has_three", 100), |it| T::cycle(it, it, it)), 40);
    }
}

#[test]
fn a_choice_of_order_works_under_a_loop_that_ends_at_its_first_match() {
    let edge = |a, b| T::edge(T::n(a), T::n(b));
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        let mut graph = EGraph::new(&T);
        let spokes = (1..100).flat_map(|n| [edge(0, n), edge(n, 0)]);
        let edges = one_class(&mut graph, spokes.chain([edge(1, 2)]));
        graph.add(T::cycle(edges, edges, edges)).unwrap();
        graph.add(T::edge(T::n(-1), T::both(edges, T::both(edges, edges)))).unwrap();
        let optimizer = Optimizer::new(rules).enable("on_triangle").enable("has_triangle");
        graph.saturate(&optimizer).unwrap();
        let found = (-1..100).filter(|&n| graph.lookup(T::key(T::n(n))).is_some());
        assert_eq!(Vec::from_iter(found), [-1, 0, 1, 2]);
    }
}

#[test]
fn an_op_that_repeats_an_operand_is_searched_first() {
    for rules in [&T as &dyn Rules, &reloaded(&T)] {
        assert_eq!(added_by(rules, ("with_loop", 5), |it| T::both(it, it)), 40);
    }
}
