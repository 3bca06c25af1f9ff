//! Cloning, storing, combining and searching e-graphs.

use std::sync::LazyLock;

use ematch::{EGraph, ErrorKind, Id, Optimizer, Pattern, SymbolLang, Term, Type};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::calculus::Real;

fn with_equations(equations: &[(&str, &str)]) -> EGraph {
    let mut egraph = EGraph::new(&SymbolLang);
    for (left, right) in equations {
        let (left, right) = (egraph.add_str(left).unwrap(), egraph.add_str(right).unwrap());
        egraph.union(left, right).unwrap();
    }
    egraph
}

fn knows(egraph: &EGraph, left: &str, right: &str) -> bool {
    let mut egraph = egraph.clone();
    egraph.add_str(left).unwrap() == egraph.add_str(right).unwrap()
}

#[test]
fn a_clone_has_the_same_ids_and_its_own_future() {
    let mut egraph = with_equations(&[("a", "b")]);
    let [fa, c] = ["(f a)", "c"].map(|text| egraph.add_str(text).unwrap());
    let mut clone = egraph.clone();
    clone.union(fa, c).unwrap();
    assert!(knows(&clone, "(f b)", "c") && !knows(&egraph, "(f b)", "c"));
}

#[test]
fn ids_are_integers() {
    let mut egraph = EGraph::new(&SymbolLang);
    let root = egraph.add_str("(f a b c)").unwrap();
    assert_eq!(Id::from(usize::from(root)), root);
    let known = (0..100).map(Id::from).filter(|&id| egraph.contains(id));
    assert_eq!(known.collect::<Vec<_>>(), egraph.classes().collect::<Vec<_>>());
    assert!(!egraph.contains(Id::from(usize::MAX)));
    for stranger in [0, 4, 100].map(Id::from) {
        let error = egraph.add(SymbolLang::op("g", [stranger])).unwrap_err();
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::Invalid, &*format!("{stranger:?} is no class of this e-graph"))
        );
    }
}

#[test]
fn an_intersection_knows_what_both_know_and_a_union_what_either_does() {
    let (first, mut second) =
        (with_equations(&[("x", "y"), ("y", "z")]), with_equations(&[("x", "y"), ("x", "a")]));
    let common = first.intersect(&second).unwrap();
    assert!(knows(&common, "x", "y"));
    second.absorb(&first).unwrap();
    for (left, right) in [("x", "z"), ("x", "a"), ("y", "a")] {
        assert!(knows(&second, left, right) && !knows(&common, left, right));
    }
}

#[test]
fn an_intersection_keeps_an_equality_that_holds_for_different_reasons() {
    let first = with_equations(&[("(+ x 0)", "(+ y 0)")]);
    let common = first.intersect(&with_equations(&[("x", "y"), ("(+ x 0)", "(+ y 0)")])).unwrap();
    assert!(knows(&common, "(+ x 0)", "(+ y 0)") && !knows(&common, "x", "y"));

    let first = with_equations(&[
        ("(sqrt (sin pi))", "(* 1 pi)"),
        ("(* 1 pi)", "pi"),
        ("(ln 1)", "(+ pi pi)"),
        ("k", "1"),
    ]);
    let second =
        with_equations(&[("(* k 1)", "k"), ("k", "2"), ("(ln 2)", "(+ (* 2 pi) (* 2 pi))")]);
    for egraph in [&first, &second, &first.intersect(&second).unwrap()] {
        assert!(knows(egraph, "(ln k)", "(+ (* k pi) (* k pi))"));
    }
}

#[test]
fn a_prepared_pattern_searches_one_class_or_all() {
    let mut egraph = with_equations(&[("(+ a a)", "(+ a b)"), ("(+ b b)", "c")]);
    let (double, c) =
        (Pattern::parse(&SymbolLang, "(+ ?x ?x)").unwrap(), egraph.add_str("c").unwrap());
    assert_eq!(double.search(&egraph).len(), 2);
    let [found] = &double.search_class(&egraph, c)[..] else { panic!("there is one match") };
    assert_eq!(egraph.extract(found["x"]).to_string(), "b");
    assert!(!double.matches(&egraph, found["x"]));

    let product = Pattern::parse(&SymbolLang, "(* 2 ?x)").unwrap().instantiate(found).unwrap();
    let product = egraph.add(product).unwrap();
    assert_eq!(egraph.extract(product).to_string(), "(* 2 b)");
    assert!(Pattern::parse(&SymbolLang, "?y").unwrap().instantiate(found).is_err());
}

#[test]
fn a_search_sees_what_was_added_before_and_after_the_last_one() {
    let mut egraph = with_equations(&[("(f a)", "(f b)")]);
    let count = |egraph: &EGraph, pattern| egraph.search(pattern).unwrap().len();
    let [a, b] = ["a", "b"].map(|text| egraph.add_str(text).unwrap());
    assert_eq!(count(&egraph, "(f ?x)"), 2);
    egraph.add_str("(g (f c))").unwrap();
    assert_eq!([count(&egraph, "(f ?x)"), count(&egraph.clone(), "(g ?x)")], [3, 1]);
    egraph.union(a, b).unwrap();
    assert_eq!(count(&egraph, "(f ?x)"), 2);
}

#[test]
fn what_was_added_can_still_be_searched_after_a_rule_has_panicked() {
    ematch::patterns! {
        struct Faulty;
        language small { atom; f(a); g(a); }
        faulty: f(a) => rust {
            let new = cx.add(Faulty::g(a))?;
            assert_eq!(new, a, "the rule has a bug");
            new
        };
    }
    let mut egraph = EGraph::new(&Faulty);
    egraph.add_str("(f atom)").unwrap();
    let run = std::panic::AssertUnwindSafe(|| egraph.saturate(&Optimizer::new(&Faulty)));
    assert!(std::panic::catch_unwind(run).is_err());
    assert_eq!(egraph.search("(f ?a)").unwrap().len(), 1);
}

/// A graph with dead nodes, pair nodes, cycles and large classes.
fn random_graph(seed: u64) -> (EGraph, Vec<Id>) {
    let (mut rng, mut egraph) = (SmallRng::seed_from_u64(seed), EGraph::new(&SymbolLang));
    let mut ids: Vec<Id> = (0..20).map(|n| egraph.add(SymbolLang::integer(n)).unwrap()).collect();
    for _ in 0..600 {
        let count = rng.random_range(1..5);
        let operands: Vec<Id> = (0..count).map(|_| ids[rng.random_range(0..ids.len())]).collect();
        match operands[..] {
            [left, right] if rng.random() => drop(egraph.union(left, right).unwrap()),
            _ => ids.push(egraph.add(SymbolLang::op(["f", "g"][count % 2], operands)).unwrap()),
        }
    }
    (egraph, ids)
}

#[test]
fn the_members_of_the_classes_are_the_nodes_of_the_graph() {
    for (egraph, _) in (0..20).map(random_graph) {
        assert_eq!(egraph.classes().count(), egraph.class_count());
        let nodes: Vec<_> = egraph.classes().flat_map(|class| egraph.nodes(class)).collect();
        assert_eq!(nodes.len(), egraph.node_count());
        assert!(
            nodes
                .iter()
                .all(|it| egraph.lookup(it.with_operands(it.operands())) == Some(it.class()))
        );
        let is_unary =
            |node: &&ematch::ENode<'_>| node.symbol() == "g" && node.operands().len() == 1;
        assert_eq!(egraph.search("(g ?a)").unwrap().len(), nodes.iter().filter(is_unary).count());
    }
}

fn read(language: &dyn ematch::Rules, json: &str) -> serde_json::Result<EGraph> {
    EGraph::deserialize(language, &mut serde_json::Deserializer::from_str(json))
}

#[test]
fn a_stored_graph_keeps_its_ids() {
    for (egraph, ids) in (0..20).map(random_graph) {
        let copy = read(&SymbolLang, &serde_json::to_string(&egraph).unwrap()).unwrap();
        let stored_ids: Vec<Id> =
            serde_json::from_str(&serde_json::to_string(&ids).unwrap()).unwrap();
        assert_eq!(
            (copy.class_count(), copy.node_count()),
            (egraph.class_count(), egraph.node_count())
        );
        assert!(
            ids.iter()
                .zip(stored_ids)
                .all(|(&id, stored)| egraph.extract(id) == copy.extract(stored))
        );
    }
}

#[test]
fn a_stored_reason_keeps_its_words_its_types_and_its_sharing() {
    let mut egraph = EGraph::new(&SymbolLang);
    let typed = ["a b", "1"].map(|it| SymbolLang::leaf(it).with_type(Type::integer(8)));
    egraph.union_because(&typed[0], &typed[1], "given").unwrap();
    let doubled = |term: Term, _| SymbolLang::op("+", [term.clone(), term]);
    let tower = (0..40).fold(SymbolLang::leaf("x"), doubled);
    egraph.union_because(tower, SymbolLang::leaf("y"), "large").unwrap();

    let copy = read(&SymbolLang, &serde_json::to_string(&egraph).unwrap()).unwrap();
    let is_proved = |[left, right]: [Term; 2]| {
        copy.explain(&Optimizer::new(&()), left, right).unwrap().is_some()
    };
    assert!(is_proved(typed) && !is_proved(["a b", "1"].map(SymbolLang::leaf)));
}

#[test]
fn a_stored_graph_keeps_the_bits_of_a_nan() {
    let mut egraph = EGraph::new(&SymbolLang);
    let nans = [f64::NAN, -f64::NAN].map(SymbolLang::float);
    let ids = nans.each_ref().map(|nan| egraph.add(nan).ok());
    let copy = read(&SymbolLang, &serde_json::to_string(&egraph).unwrap()).unwrap();
    assert!(ids[0] != ids[1] && nans.map(|nan| copy.lookup(nan)) == ids);
}

#[test]
fn an_intersection_of_random_graphs_has_the_terms_and_equalities_of_both() {
    for seed in 0..20 {
        let ((first, ids), (mut second, _)) = (random_graph(seed), random_graph(seed + 1));
        let terms = Vec::from_iter(ids.iter().map(|&id| first.extract(id)));
        terms.iter().step_by(2).for_each(|term| _ = second.add(term).unwrap());
        let common = first.intersect(&second).unwrap();
        let mut classes = std::collections::HashMap::new();
        for term in &terms {
            let pair = first.lookup(term).zip(second.lookup(term));
            assert_eq!(common.lookup(term).is_some(), pair.is_some());
            assert_eq!(*classes.entry(common.lookup(term)).or_insert(pair), pair);
        }
    }
}

#[test]
fn a_stored_graph_keeps_payloads_and_reasons_and_is_checked() {
    let [left, right] = ["(+ 1/2 \"a b\")", "(ln x)"].map(|text| Term::parse(&Real, text).unwrap());
    let mut egraph = EGraph::new(&Real);
    egraph.union_because(&left, &right, "a guess").unwrap();
    let json = serde_json::to_string(&egraph).unwrap();
    let explanation =
        read(&Real, &json).unwrap().explain(&Optimizer::new(&()), left, right).unwrap();
    assert!(explanation.unwrap().to_string().ends_with("by a guess"));

    assert!(read(&SymbolLang, &json).is_err());
    let damages = [
        ("1/2", "1/0"),
        ("[1,2]", "[1]"),
        ("[1,2]", "[1,9]"),
        ("[1,2]", "[1,3]"),
        ("Real.ln", "Real.log"),
        ("\"version\":1", "\"version\":2"),
    ];
    for (good, bad) in damages {
        assert!(
            json.contains(good) && read(&Real, &json.replace(good, bad)).is_err(),
            "{bad} in {json}"
        );
    }
}

#[test]
fn an_error_of_a_cost_function_comes_through() {
    let egraph = with_equations(&[("a", "(f b)")]);
    let cost = |node: &ematch::ENode<'_>, _: &[u32]| {
        if node.symbol() == "b" { Err("no b") } else { Ok(1) }
    };
    assert_eq!(egraph.try_extractor(cost).unwrap_err(), "no b");
}

ematch::patterns! { struct Dropping; language dropping { x; f(a); } drop: f(a) => a; }

#[test]
fn graphs_and_optimizers_cross_threads() {
    static OPTIMIZER: LazyLock<Optimizer<'static>> = LazyLock::new(|| Optimizer::new(&Dropping));
    let mut egraph = EGraph::new(&Dropping);
    let root = egraph.add_str("(f x)").unwrap();
    let worker = std::thread::spawn(move || egraph.saturate(&OPTIMIZER).map(|_| egraph));
    assert_eq!(worker.join().unwrap().unwrap().extract(root), Dropping::x());
}
