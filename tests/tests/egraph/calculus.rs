//! Algebra, derivatives and integrals over the rationals, with egg's scheduler and limits.

use ematch::analysis::{Analysis, Class, Node};
use ematch::explain::Reason;
use ematch::extract::Ilp;
use ematch::natives::{Context, Value};
use ematch::{EGraph, ENode, Optimizer, Rewrites, Rules, Stop, Term, Type};

use crate::ratio::Ratio;
use crate::{like_egg, reaches};

ematch::language! {
    pub enum Real {
        #[constant]
        number { value: Ratio };
        unknown { name: String };
        sum(a, b) as "+";
        difference(a, b) as "-";
        product(a, b) as "*";
        quotient(a, b) as "/";
        pow(base, exponent);
        ln(a);
        sqrt(a);
        sin(a);
        cos(a);
        derivative(x, f) as "d";
        integral(f, x) as "i";
    }
}

/// The number that a class is. Such a class keeps only its leaves.
struct Evaluation;

impl Analysis for Evaluation {
    type Fact = Option<Ratio>;

    fn unknown(_: &Type) -> Option<Ratio> {
        None
    }

    fn make(node: &Node<'_, Option<Ratio>>) -> Option<Ratio> {
        let value = |operand| *node.fact(operand);
        match node.decode()? {
            Real::Number(number) => Some(number),
            Real::Sum(a, b) => value(a)?.plus(value(b)?),
            Real::Difference(a, b) => value(a)?.minus(value(b)?),
            Real::Product(a, b) => value(a)?.times(value(b)?),
            Real::Quotient(a, b) => value(a)?.over(value(b)?),
            _ => None,
        }
    }

    fn merge(a: &Option<Ratio>, b: &Option<Ratio>) -> Option<Ratio> {
        assert!(a.is_none() || b.is_none() || a == b, "{a:?} and {b:?} were made equal");
        a.or(*b)
    }

    fn modify(fact: &Option<Ratio>, class: &mut Class<'_>) {
        if let Some(number) = *fact {
            class.add_term(Real::number(number));
            class.prune(|node| node.operands().is_empty());
        }
    }
}

fn value(cx: &Context<'_>, x: Value) -> Option<Ratio> {
    *cx.fact::<Evaluation>(x)?
}

fn nonzero(cx: &Context<'_>, x: Value) -> bool {
    value(cx, x) != Some(Ratio::ZERO)
}

fn is_unknown(cx: &Context<'_>, x: Value) -> bool {
    cx.nodes(x).iter().any(|node| matches!(node, Real::Unknown(_)))
}

ematch::patterns! {
    struct Field;
    language Real;
    analysis Evaluation;

    for op in [sum, product] {
        swap: op(a, b) => op(b, a);
        regroup: op(a, op(b, c)) => op(op(a, b), c);
    }
    negate: difference(a, b) => sum(a, product(-1, b));
    invert: quotient(a, b) if nonzero(cx, b) => product(a, pow(b, -1));
    plus_zero: sum(a, 0) => a;
    times_zero: product(_, 0) => 0;
    times_one: product(a, 1) => a;
    minus_self: difference(a, a) => 0;
    over_self: quotient(a, a) if nonzero(cx, a) => 1;
    expand: product(a, sum(b, c)) <=> sum(product(a, b), product(a, c));

    join_powers: product(pow(a, b), pow(a, c)) => pow(a, sum(b, c));
    zeroth_power: pow(a, 0) if nonzero(cx, a) => 1;
    first_power: pow(a, 1) => a;
    square: pow(a, 2) => product(a, a);
    reciprocal: pow(a, -1) if nonzero(cx, a) => quotient(1, a);
    times_reciprocal: product(a, quotient(1, a)) if nonzero(cx, a) => 1;
}

ematch::patterns! {
    struct Calculus;
    language Real;

    slope_of_self: derivative(x, x) if is_unknown(cx, x) => 1;
    slope_of_other: derivative(x, c)
        if is_unknown(cx, x) && !cx.equivalent(x, c) && (value(cx, c).is_some() || is_unknown(cx, c))
        => 0;
    slope_of_sum: derivative(x, sum(f, g)) => sum(derivative(x, f), derivative(x, g));
    slope_of_product: derivative(x, product(f, g))
        => sum(product(f, derivative(x, g)), product(g, derivative(x, f)));
    slope_of_sin: derivative(x, sin(x)) => cos(x);
    slope_of_cos: derivative(x, cos(x)) => product(-1, sin(x));
    slope_of_ln: derivative(x, ln(x)) if nonzero(cx, x) => quotient(1, x);
    slope_of_power: derivative(x, power @ pow(f, g)) if nonzero(cx, f) && nonzero(cx, g)
        => product(power, sum(product(derivative(x, f), quotient(g, f)), product(derivative(x, g), ln(f))));

    area_of_one: integral(1, x) => x;
    area_of_power: integral(pow(x, n), x) if value(cx, n).is_some()
        => quotient(pow(x, sum(n, 1)), sum(n, 1));
    area_of_cos: integral(cos(x), x) => sin(x);
    area_of_sin: integral(sin(x), x) => product(-1, cos(x));
    for op in [sum, difference] {
        area_of_terms: integral(op(f, g), x) => op(integral(f, x), integral(g, x));
    }
    by_parts: integral(product(f, g), x)
        => difference(product(f, integral(g, x)), integral(product(derivative(x, f), integral(g, x)), x));
}

fn rules() -> impl Rules {
    let mut padding = Rewrites::new(&Real);
    padding.add("pad_with_zero", "?a", "(+ ?a 0)").unwrap();
    padding.add("pad_with_one", "?a", "(* ?a 1)").unwrap();
    (Field, Calculus, padding)
}

fn equals(start: &str, goal: &str) -> bool {
    let rules = rules();
    reaches(&mut EGraph::new(&rules), (&Real, &like_egg(&rules)), start, &[goal])
}

#[test]
fn seven_summands_have_a_class_for_each_subset() {
    let (mut egraph, optimizer) = (EGraph::new(&Real), Optimizer::new(&Field));
    let root = egraph.add_str("(+ a (+ b (+ c (+ d (+ e (+ f g))))))").unwrap();
    egraph
        .saturate(&optimizer.enable("swap(sum)").enable("regroup(sum)").max_iterations(7))
        .unwrap();
    let reversed = Term::parse(&Real, "(+ g (+ f (+ e (+ d (+ c (+ b a))))))").unwrap();
    assert_eq!(egraph.lookup(reversed), Some(egraph.find(root)));
    assert_eq!(egraph.class_count(), 127);
}

#[test]
fn a_sum_is_no_quotient() {
    assert!(!equals("(+ x y)", "(/ x y)"));
}

#[test]
fn algebra_simplifies() {
    assert!(equals("(+ x (+ x (+ x x)))", "(* 4 x)"));
    assert!(equals("(* (pow 2 x) (pow 2 y))", "(pow 2 (+ x y))"));
    assert!(equals("(+ 1 (- a (* (- 2 1) a)))", "1"));
    assert!(equals("(* (+ x 3) (+ x 1))", "(+ (+ (* x x) (* 4 x)) 3)"));
}

#[test]
fn the_golden_ratio_and_its_conjugate_differ_by_a_root() {
    let (rules, start) = (rules(), "(/ 1 (- (/ (+ 1 (sqrt five)) 2) (/ (- 1 (sqrt five)) 2)))");
    let optimizer = like_egg(&rules).max_nodes(75_000);
    assert!(reaches(&mut EGraph::new(&rules), (&Real, &optimizer), start, &["(/ 1 (sqrt five))"]));
}

#[test]
fn derivatives_are_found() {
    assert!(equals("(d x x)", "1"));
    assert!(equals("(d x y)", "0"));
    assert!(equals("(d x (+ 1 (* 2 x)))", "2"));
    assert!(equals("(d x (+ 1 (* y x)))", "y"));
    assert!(equals("(d x (ln x))", "(/ 1 x)"));
    assert!(equals("(d x (pow x 3))", "(* 3 (pow x 2))"));
}

#[test]
fn the_derivative_of_a_cubic_meets_its_factored_form() {
    let (rules, factored) = (rules(), "(* x (- (* 3 x) 14))");
    let optimizer = like_egg(&rules).max_iterations(60).max_nodes(100_000);
    let mut egraph = EGraph::new(&rules);
    // No rule makes a difference out of a sum, so the goal has to be there from the start.
    egraph.add_str(factored).unwrap();
    assert!(reaches(
        &mut egraph,
        (&Real, &optimizer),
        "(d x (- (pow x 3) (* 7 (pow x 2))))",
        &[factored]
    ));
}

#[test]
fn integrals_are_found() {
    assert!(equals("(i 1 x)", "x"));
    assert!(equals("(i (cos x) x)", "(sin x)"));
    assert!(equals("(i (pow x 1) x)", "(/ (pow x 2) 2)"));
}

#[test]
fn integrals_are_found_by_parts() {
    assert!(equals("(i (* x (cos x)) x)", "(+ (* x (sin x)) (cos x))"));
    assert!(equals("(i (* (cos x) x) x)", "(+ (* x (sin x)) (cos x))"));
    assert!(equals("(i (ln x) x)", "(- (* x (ln x)) x)"));
}

fn after_three_iterations(start: &str) -> (EGraph, ematch::Id, Stop) {
    let rules = rules();
    let mut egraph = EGraph::new(&rules);
    let root = egraph.add_str(start).unwrap();
    let stop = egraph.saturate(&like_egg(&rules).max_iterations(3)).unwrap().stop();
    (egraph, root, stop)
}

#[test]
fn pruning_lets_a_product_with_one_saturate() {
    assert_eq!(after_three_iterations("(* x 1)").2, Stop::Saturated);
}

#[test]
fn a_union_is_explained_by_its_reason() {
    let (mut egraph, ..) = after_three_iterations("(+ (* x 1) y)");
    let [left, right] = ["(+ (* x 1) y)", "20"].map(|text| Term::parse(&Real, text).unwrap());
    assert!(egraph.union_because(&left, &right, "a measurement").unwrap());
    let explanation = egraph.explain(&like_egg(&rules()), left, right).unwrap().unwrap();
    let [step] = explanation.chains()[0].steps() else { panic!("{explanation}") };
    assert_eq!(step.reason(), &Reason::Union("a measurement".into()));
    assert_eq!(
        explanation.to_string(),
        "the terms are equal:\n    (+ (* x 1) y)\n  = 20  by a measurement"
    );
}

#[test]
fn sharing_beats_the_cheapest_tree() {
    fn distinct_nodes(term: &Term) -> usize {
        let mut alone = EGraph::new(&Real);
        alone.add(term).unwrap();
        alone.node_count()
    }
    let (egraph, root, _) = after_three_iterations("(pow (+ x (+ x x)) (+ x x))");
    let (best, is_optimal) = egraph.extract_ilp(&[root], Ilp::default(), ENode::cost);
    assert!(is_optimal);
    assert_eq!(distinct_nodes(&best[0]), 4);
    assert_eq!(egraph.lookup(&best[0]), Some(egraph.find(root)));
    let [tree, dag] = [egraph.extract(root), egraph.extract_dag(&[root], ENode::cost).remove(0)];
    assert!(
        distinct_nodes(&dag) <= distinct_nodes(&tree) && distinct_nodes(&tree) > 4,
        "{tree}, {dag}"
    );
}
