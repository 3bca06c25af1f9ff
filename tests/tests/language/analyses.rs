//! Guards that read e-class analyses.

use ematch::analysis::{Analysis, Class, Node};
use ematch::{EGraph, Optimizer, Type};

use crate::check::Both;

/// Whether a value is known to be even.
struct Even;

impl Analysis for Even {
    type Fact = bool;

    fn unknown(_: &Type) -> bool {
        false
    }

    fn make(node: &Node<'_, bool>) -> bool {
        match (node.name(), node.operands()) {
            ("int.add" | "arith.addi", [a, b]) => **a && **b,
            ("int.mul" | "arith.muli", [a, b]) => **a || **b,
            _ => node.payload("value").is_some_and(|n: i64| n % 2 == 0),
        }
    }

    fn merge(a: &bool, b: &bool) -> bool {
        *a || *b
    }
}

ematch::patterns! {
    struct Parity;

    language int { num { value: i64 }; var { name: String }; add(a, b); mul(a, b); parity(a); slow(a); }
    analysis Even;

    even:   parity(x) if *cx.fact::<Even>(x)? => 0;
    double: add(x, x) => mul(x, 2);
    step:   slow(x) => x;
}

#[test]
fn a_guard_reads_a_fact() {
    let rules = Both::of(Parity);
    rules.simplifies("(parity (add (mul x 6) 4))", "0");
    rules.simplifies("(parity (add (mul x 6) 3))", "(parity (add (mul x 6) 3))");
}

/// The nodes of the match never change: only a fact does, far below them and iterations later.
#[test]
fn a_guard_that_turns_true_later_fires() {
    let late = "(add (slow (slow x)) (slow x))";
    Both::of(Parity).simplifies(&format!("(parity (add 2 (mul y (add 4 {late}))))"), "0");
}

#[test]
fn a_guard_that_turns_true_later_fires_in_a_module() {
    ematch::patterns! {
        struct Set;
        analysis Even;
        low_bit: arith.andi(x, 1) if *cx.fact::<Even>(x)? => 0;
        double: arith.addi(x, x) => arith.muli(x, 2);
        step: arith.ori(x, x) => x;
    }
    let program = |last| {
        format!(
            "%a: i8, %b: i8; %one = arith.constant 1 : i8; %0 = arith.ori %a, %a : i8;
             %1 = arith.addi %0, {last} : i8; %2 = arith.muli %1, %b : i8;
             %3 = arith.andi %2, %one : i8"
        )
    };
    let rules = Both::of(Set);
    assert!(rules.saturated(&program("%a")).contains("arith.constant 0 : i8"));
    assert!(!rules.saturated(&program("%b")).contains("arith.constant 0 : i8"));
}

#[test]
fn facts_follow_a_union() {
    let mut egraph = EGraph::new(&Parity);
    let [product, x, two] = ["(mul x y)", "x", "2"].map(|text| egraph.add_str(text).unwrap());
    assert_eq!(egraph.fact::<Even>(product), Some(&false));
    let _ = egraph.union(x, two).unwrap();
    assert_eq!(egraph.fact::<Even>(product), Some(&true));
}

#[test]
fn an_analysis_can_join_later_and_add_to_classes() {
    struct Sums;
    impl Analysis for Sums {
        type Fact = Option<i64>;

        fn unknown(_: &Type) -> Option<i64> {
            None
        }

        fn make(node: &Node<'_, Option<i64>>) -> Option<i64> {
            match (node.name(), node.operands()) {
                ("int.add", [Some(a), Some(b)]) => a.checked_add(*b),
                _ => node.payload("value"),
            }
        }

        fn merge(a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
            a.or(*b)
        }

        fn modify(fact: &Option<i64>, class: &mut Class<'_>) {
            if let Some(sum) = *fact {
                class.add("int.num", &[("value", sum.into())]);
            }
        }
    }
    let mut egraph = EGraph::new(&Parity);
    let root = egraph.add_str("(parity (add 1 3))").unwrap();
    assert_eq!(egraph.fact::<Sums>(root), None);
    let _ = egraph.saturate(&Optimizer::new(&Parity).analysis::<Sums>()).unwrap();
    assert_eq!(egraph.extract(root), Parity::num(0));

    let sum = egraph.add_str("(add 20 (add 1 21))").unwrap();
    assert_eq!(egraph.extract(sum), Parity::num(42));
}
