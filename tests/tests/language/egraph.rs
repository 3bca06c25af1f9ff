//! E-graphs of a declared language.

use ematch::extract::{Selection, Snapshot};
use ematch::{EGraph, ENode, Goal, Id, Optimizer, Stop, Term, Type};

use crate::check::Both;

ematch::patterns! {
    pub(crate) struct Calc;

    language calc {
        num { value: i64 };
        var { name: String };
        add(a, b) as "+";
        #[cost(4)]
        mul(a, b) as "*";
        neg(a) as "-";
        sub(a, b) as "-";
        #[cost(2)]
        list(..items);
        call(..arguments) { function: String };
        nil;
    }

    comm:    add(a, b) => add(b, a);
    double:  mul(x, 2) => add(x, x);
    fold:    add(a: i64, b: i64) => { a.checked_add(b) };
    neg_neg: neg(neg(x)) => x;
    empty:   list() => nil;
    inline:  call(x, ..) { function = "first" } => x;
}

fn with<const N: usize>(texts: [&str; N]) -> (EGraph, [Id; N]) {
    let mut egraph = EGraph::new(&Calc);
    let ids = texts.map(|text| egraph.add_str(text).unwrap());
    (egraph, ids)
}

#[test]
fn saturation_and_extraction_simplify_a_term() {
    let rules = Both::of(Calc);
    rules.simplifies("(* (- (- x)) (+ 1 1))", "(+ x x)");
    rules.simplifies(
        "(list (list) (call first a b c) (call second a))",
        "(list nil a (call second a))",
    );
    rules.simplifies("(+ 9223372036854775807 1)", "(+ 9223372036854775807 1)");
}

#[test]
fn the_type_of_a_payload_chooses_its_atom() {
    ematch::patterns! {
        struct Set;
        language set { var { name: String }; real { value: f64 }; int { value: i64 }; of { key: String, default: f64 }; f(x); }
        length: f(name: String) => { i64::try_from(name.len()).ok() };
        halve: f(x: f64) => real { value = { x / 2.0 } };
        key: f(of { key }) => key;
        default: f(f(of { key = "", default })) => default;
    }
    let rules = Both::of(Set);
    rules.simplifies("(f four)", "4");
    rules.simplifies("(f 3.0)", "1.5");
    rules.simplifies("(f (of k 1))", "k");
    rules.simplifies(r#"(f (f (f (of "" 1))))"#, "0.5");
}

#[test]
fn an_e_graph_can_be_drawn_and_exchanged() {
    let (mut egraph, [product]) = with(["(* x 2)"]);
    let _ = egraph.saturate(&Optimizer::new(&Calc)).unwrap();
    let snapshot = egraph.snapshot(&[product]);
    assert!(snapshot.to_dot().contains("\"+\""), "{}", snapshot.to_dot());
    let problem = Snapshot::from_json("graph.json", &snapshot.to_json()).unwrap().to_problem();
    let selection = Selection::sharing(problem.graph(), problem.roots());
    assert_eq!(problem.dag_cost(&selection), Some(2.0));
}

#[test]
fn the_same_rules_rewrite_a_module() {
    Both::of(Calc).rewrites(
        r#"%a: f32; %0 = "calc.neg"(%a) : (f32) -> f32; %1 = "calc.neg"(%0) : (f32) -> f32"#,
        "a",
    );
}

#[test]
fn a_term_is_added_once() {
    let (mut egraph, [sum, x]) = with(["(+ x (* x 2))", "x"]);
    assert_eq!((egraph.class_count(), egraph.node_count()), (4, 4));
    let built = Calc::add(x, Calc::mul(Calc::var("x"), Calc::num(2)));
    assert_eq!(egraph.lookup(&built), Some(sum));
    assert_eq!(egraph.add(&built).unwrap(), sum);
    assert_eq!(egraph.lookup(Calc::neg(x)), None);
    assert_eq!(egraph.lookup(Calc::list([x, x, x])), None);
    assert_eq!(egraph.classes().count(), 4);
}

#[test]
fn a_union_has_its_consequences_at_once() {
    let (mut egraph, [a, b, of_a, of_b]) = with(["a", "b", "(- (list 1 a 2))", "(- (list 1 b 2))"]);
    assert!(!egraph.are_equal(of_a, of_b));
    assert!(egraph.union(a, b).unwrap());
    assert!(!egraph.union(b, a).unwrap());
    assert!(egraph.are_equal(of_a, of_b));
    assert_eq!(egraph.find(a), egraph.find(b));
    let names: Vec<String> = egraph.nodes(b).filter_map(|node| node.payload("name")).collect();
    assert_eq!(names, ["a", "b"]);
    assert_eq!(
        egraph.lookup(Term::parse(&Calc, "(- (list 1 b 2))").unwrap()),
        Some(egraph.find(of_a))
    );
}

#[test]
fn a_class_has_one_type() {
    let (mut egraph, [plain]) = with(["x"]);
    let typed = egraph.add(Calc::var("x").with_type(Type::integer(8))).unwrap();
    assert_eq!(
        egraph.union(plain, typed).unwrap_err().message(),
        "cannot unite terms of types '!calc.term' and 'i8'"
    );
}

#[test]
fn a_term_of_another_language_is_refused() {
    ematch::patterns! {
        struct Other;
        language other { unit; }
    }
    let error = EGraph::new(&Calc).add(Calc::neg(Other::unit())).unwrap_err();
    assert_eq!(error.message(), "'other.unit' is not in the language of this e-graph");
}

#[test]
fn adding_and_saturating_can_alternate() {
    let (mut egraph, [sum, x]) = with(["(+ (- (- x)) 1)", "x"]);
    let optimizer = Optimizer::new(&Calc);
    for round in 2..6 {
        assert_eq!(egraph.saturate(&optimizer).unwrap().stop(), Stop::Saturated);
        let next = egraph.add_str(&format!("(- (- (+ 1 {round})))")).unwrap();
        let _ = egraph.saturate(&optimizer).unwrap();
        assert_eq!(egraph.extract(next), Calc::num(round + 1));
    }
    let forty_one = egraph.add(Calc::num(41)).unwrap();
    let _ = egraph.union(x, forty_one).unwrap();
    let _ = egraph.saturate(&optimizer).unwrap();
    assert_eq!(egraph.extract(sum), Calc::num(42));
}

#[test]
fn a_proof_stops_when_it_is_found() {
    let (mut egraph, [left, right, other, later]) =
        with(["(+ a b)", "(+ b a)", "c", "(+ 1 (+ 2 3))"]);
    assert!(egraph.prove(&Optimizer::new(&Calc), left, right).unwrap());
    assert_ne!(egraph.extract(later), Calc::num(6));
    assert!(!egraph.prove(&Optimizer::new(&Calc), left, other).unwrap());
    assert_eq!(egraph.extract(later), Calc::num(6));
}

#[test]
fn a_goal_is_about_the_added_terms() {
    ematch::patterns! {
        struct Large;
        large: calc.num { value: i64 } if value > 5 => calc.nil;
    }
    let (mut egraph, _) = with(["(+ 1 (+ 2 3))"]);
    let report = egraph.saturate(&Optimizer::new(&Calc).goal(Goal::Matches(&Large))).unwrap();
    assert_eq!(report.stop(), Stop::Goal);
}

#[test]
fn a_search_finds_every_match() {
    let (mut egraph, [sum, a, b, _]) = with(["(+ a b)", "a", "b", "(call f (+ a a) 1 2)"]);
    let _ = egraph.saturate(&Optimizer::new(&Calc)).unwrap();
    let found = egraph.search("(+ ?x ?y)").unwrap();
    let of_sum = found.iter().filter(|it| it.class() == sum).map(|it| (it["x"], it["?y"]));
    assert_eq!(of_sum.collect::<Vec<_>>(), [(a, b), (b, a)]);

    let count = |pattern| egraph.search(pattern).unwrap().len();
    assert_eq!(
        [count("(+ ?x ?y)"), count("(+ ?x ?x)"), count("(+ b ?x)"), count("(- ?x)")],
        [3, 1, 1, 0]
    );
    assert_eq!([count("?x"), count("(call f ?x 1)")], [egraph.class_count(), 0]);

    let call = &egraph.search("(call ?f (+ ?x ?x) (num ?n) 2)").unwrap()[0];
    assert_eq!(
        (call.payload("f"), call["x"], call.payload("n")),
        (Some("f".to_owned()), a, Some(1))
    );
}

#[test]
fn a_cost_function_is_any_rust() {
    let (mut egraph, [deep, wide, cyclic]) =
        with(["(- (- (- x)))", "(list a b c d e)", "(+ 0 (list a b c d e))"]);
    let _ = egraph.union(deep, wide).unwrap();
    let _ = egraph.union(wide, cyclic).unwrap();
    assert_eq!(egraph.extract(deep).to_string(), "(- (- (- x)))");

    let by_depth = egraph.extractor(|_, below: &[u32]| 1 + below.iter().max().unwrap_or(&0));
    assert_eq!((*by_depth.cost(deep), by_depth.term(deep).name()), (2, "calc.list"));

    let own = |node: &ENode<'_>| if node.name() == "calc.neg" { f64::NAN } else { 0.0 };
    let by_float = egraph.extractor(|node, below: &[f64]| own(node) + below.iter().sum::<f64>());
    assert_eq!(by_float.term(deep).name(), "calc.list");
}

#[test]
fn ops_that_no_language_declares_are_extracted_too() {
    ematch::patterns! {
        struct Lower;
        pattern divide {
            let op = calc.mul(a, b) -> t;
            rewrite op {
                let wide = machine.mul(a, b) { signed = true } -> (t, t);
                replace op with wide.1;
            }
        }
    }
    let (mut egraph, [product]) = with(["(* a b)"]);
    let _ = egraph.saturate(&Optimizer::new(&Lower)).unwrap();
    let term = egraph.extract(product);
    assert_eq!(term.to_string(), "(result 1 (machine.mul {signed = true} a b))");
    assert_eq!(egraph.add(term).unwrap(), egraph.find(product));
}

#[test]
fn shared_branches_are_visited_once() {
    let tower = || (0..200).fold(Calc::var("x"), |below, _| Calc::add(&below, &below));
    let mut egraph = EGraph::new(&Calc);
    let root = egraph.add(tower()).unwrap();
    assert_eq!(egraph.node_count(), 201);
    assert!(egraph.extract(root) == tower());
}

fn survives_depth(depth: usize) {
    let text = format!("{}x{}", "(call f ".repeat(depth), ")".repeat(depth));
    let built = (0..depth).fold(Calc::var("x"), |below, _| Calc::call("f", [below]));
    assert!(Term::parse(&Calc, &text).unwrap() == built);

    let mut egraph = EGraph::new(&Calc);
    let root = egraph.add(Calc::neg(Calc::neg(built))).unwrap();
    let _ = egraph.saturate(&Optimizer::new(&Calc)).unwrap();
    assert!(egraph.extract(root).to_string() == text);
    assert_eq!(egraph.search(&format!("(- (- {text}))")).unwrap().len(), 1);

    let (x, call) = (egraph.add_str("x").unwrap(), egraph.add_str("(call f x)").unwrap());
    let _ = egraph.union(x, call).unwrap();
    assert_eq!(egraph.extract(root), Calc::var("x"));
}

#[test]
fn nothing_recurses_on_depth() {
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    small_stack.spawn(|| survives_depth(20_000)).unwrap().join().unwrap();
}

#[test]
#[ignore = "slow in a debug build"]
fn a_term_may_be_a_million_deep() {
    survives_depth(1_000_000);
}
