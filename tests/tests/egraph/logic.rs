//! Propositional logic, from a formula that is assumed to hold.

use ematch::analysis::{Analysis, Class, Node};
use ematch::{EGraph, Rewrites, Rules, Term, Type};

use crate::like_egg;

ematch::language! {
    enum Formula {
        truth { value: bool };
        letter { name: String };
        not(a) as "~";
        and(a, b) as "&";
        or(a, b) as "|";
        implies(a, b) as "->";
    }
}

struct Truth;

impl Analysis for Truth {
    type Fact = Option<bool>;

    fn unknown(_: &Type) -> Option<bool> {
        None
    }

    fn make(node: &Node<'_, Option<bool>>) -> Option<bool> {
        let holds = |operand| *node.fact(operand);
        Some(match node.decode()? {
            Formula::Truth(value) => value,
            Formula::Letter(_) => return None,
            Formula::Not(a) => !holds(a)?,
            Formula::And(a, b) => holds(a)? && holds(b)?,
            Formula::Or(a, b) => holds(a)? || holds(b)?,
            Formula::Implies(a, b) => !holds(a)? || holds(b)?,
        })
    }

    fn merge(a: &Option<bool>, b: &Option<bool>) -> Option<bool> {
        a.or(*b)
    }

    fn modify(fact: &Option<bool>, class: &mut Class<'_>) {
        fact.iter().for_each(|&value| class.add_term(Formula::truth(value)));
    }
}

ematch::patterns! {
    struct Implication;
    language Formula;
    analysis Truth;

    material: implies(a, b) <=> or(not(a), b);
    swap_or: or(a, b) => or(b, a);
}

ematch::patterns! {
    struct Resolution;
    language Formula;

    swap_and: and(a, b) => and(b, a);
    /// The two sides are not equal in general: the left one implies the right.
    by_cases: both @ and(implies(a, b), implies(not(a), c)) if cx.nodes(both).contains(&Formula::Truth(true))
        => or(b, c);
}

fn assert_follow(rules: &dyn Rules, assumption: &str, consequences: &[&str]) {
    let mut negation = Rewrites::new(&Formula);
    negation.add("negate_twice", "?a", "(~ (~ ?a))").unwrap();
    let mut egraph = EGraph::new(rules);
    let [assumed, truth] = [assumption, "true"].map(|text| egraph.add_str(text).unwrap());
    egraph.union(assumed, truth).unwrap();
    let all = (rules, negation);
    egraph
        .saturate(&like_egg(&all).max_iterations(20).max_nodes(5_000).check_constants(true))
        .unwrap();
    for text in consequences {
        assert_eq!(
            egraph.lookup(Term::parse(&Formula, text).unwrap()),
            Some(egraph.find(truth)),
            "{text}"
        );
    }
}

#[test]
fn an_implication_gives_its_contrapositive() {
    let steps = ["(| (~ p) q)", "(| (~ p) (~ (~ q)))", "(| (~ (~ q)) (~ p))", "(-> (~ q) (~ p))"];
    assert_follow(&Implication, "(-> p q)", &steps);
}

#[test]
fn implications_chain() {
    let steps = [
        "(& (-> (~ q) (~ p)) (-> q r))",
        "(& (-> q r) (-> (~ q) (~ p)))",
        "(| r (~ p))",
        "(| (~ p) r)",
        "(-> p r)",
    ];
    assert_follow(&(Implication, Resolution), "(& (-> p q) (-> q r))", &steps);
}

#[test]
fn a_formula_without_letters_is_evaluated_as_it_is_added() {
    let mut egraph = EGraph::new(&Implication);
    let root = egraph.add_str("(| (& false true) (& true false))").unwrap();
    assert_eq!(egraph.lookup(Formula::truth(false)), Some(root));
}
