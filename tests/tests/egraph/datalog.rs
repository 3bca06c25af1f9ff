//! Reachability in a graph, with rules that join several terms.

use ematch::{EGraph, Optimizer, Rules, Stop, Term};
use ematch_tests::reloaded;

use crate::like_egg;

ematch::language! {
    enum Fact {
        vertex { number: i64 };
        yes;
        edge(from, to);
        path(from, to);
        holds(fact);
    }
}

ematch::patterns! {
    /// A fact is known if it is equal to `yes`.
    struct Known;
    language Fact;

    one_edge: whole @ edge(a, b) if cx.nodes(whole).contains(&Fact::Yes) => path(a, b);
    pattern one_more {
        let start = known @ path(a, b);
        let _last = next @ edge(b, c);
        if cx.equivalent(known, next) && cx.nodes(known).contains(&Fact::Yes);
        rewrite start { replace start with path(a, c); }
    }
}

ematch::patterns! {
    /// A fact is known if its term exists at all.
    struct Present;
    language Fact;

    pattern one_edge {
        let only = edge(a, b);
        rewrite only { union yes, holds(path(a, b)); }
    }
    pattern one_more {
        let start = path(a, b);
        let _last = edge(b, c);
        rewrite start { union yes, holds(path(a, c)); }
    }
}

fn with_edges(edges: &[(i64, i64)]) -> EGraph {
    let mut egraph = EGraph::new(&Fact);
    for &(from, to) in edges {
        egraph
            .union_because(Fact::edge(Fact::vertex(from), Fact::vertex(to)), Fact::yes(), "given")
            .unwrap();
    }
    egraph
}

fn is_known(egraph: &EGraph, text: &str) -> bool {
    egraph.lookup(Term::parse(&Fact, text).unwrap()) == egraph.lookup(Fact::yes())
}

#[test]
fn paths_follow_known_edges_only() {
    let mut egraph = with_edges(&[(1, 2), (2, 3), (3, 4)]);
    egraph.add_str("(edge 4 5)").unwrap();
    egraph.saturate(&like_egg(&Known)).unwrap();
    assert!(is_known(&egraph, "(path 1 4)"));
    assert!(!is_known(&egraph, "(path 4 1)") && !is_known(&egraph, "(path 1 5)"));
}

#[test]
fn paths_follow_the_terms_that_exist() {
    let mut egraph = with_edges(&[(1, 2), (2, 3), (3, 4), (1, 4)]);
    egraph.saturate(&like_egg(&Present)).unwrap();
    assert!(is_known(&egraph, "(holds (path 1 4))") && is_known(&egraph, "(holds (path 2 3))"));
    assert!(is_known(&egraph, "(holds (path 2 4))"));
    assert!(!is_known(&egraph, "(holds (path 4 1))") && !is_known(&egraph, "(holds (path 3 1))"));
}

#[test]
fn each_pair_of_a_path_and_an_edge_is_joined_once() {
    const EDGES: usize = 40;
    for rules in [&Present as &dyn Rules, &reloaded(&Present)] {
        let mut egraph = with_edges(&Vec::from_iter((0..EDGES as i64).map(|it| (it, it + 1))));
        let optimizer = Optimizer::new(rules).max_iterations(2 * EDGES).count_rules(true);
        let report = egraph.saturate(&optimizer.max_search(EDGES * EDGES)).unwrap();
        assert_eq!(report.stop(), Stop::Saturated);
        assert_eq!(report.rules()[1].matches(), EDGES * (EDGES - 1) / 2);
        assert!(is_known(&egraph, &format!("(holds (path 0 {EDGES}))")));
    }
}
