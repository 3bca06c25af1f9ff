//! Terms of a declared language.

use ematch::{EGraph, Optimizer, Term};
use snapbox::{assert_data_eq, str};

use crate::checker;

ematch::patterns! {
    struct Calc;

    language calc {
        num { value: i64 };
        add(a, b) as "+";
        list(..items);
        x;
    }

    comm: add(a, b) => add(b, a);
    zero: add(a, 0) => a;
}

fn term(text: &str) -> Term {
    Term::parse(&Calc, text).unwrap()
}

#[test]
fn terms_print_as_s_expressions() {
    let (left, right) = (term("(list 1 (list) (+ 0 x))"), term("(list 1 (list) x)"));
    let explanation = EGraph::new(&Calc).explain(&Optimizer::new(&Calc), left, right);
    let explanation = explanation.unwrap().unwrap();
    checker::replay(&explanation, |_, _, _| true).unwrap();
    assert_data_eq!(
        explanation.to_string(),
        str![[r#"
the terms are equal:
    (list 1 (list) (+ 0 x))
  = (list 1 (list) (+ x 0))  by comm at [..]
  = (list 1 (list) x)        by zero at [..]
"#]]
    );
}

#[test]
fn what_the_e_graph_holds_plays_no_part() {
    let (mut egraph, optimizer) = (EGraph::new(&Calc), Optimizer::new(&Calc));
    let [x, one] = ["x", "1"].map(|text| egraph.add_str(text).unwrap());
    egraph.union(x, one).unwrap();
    assert!(egraph.explain(&optimizer, term("x"), term("1")).unwrap().is_none());
    let error = egraph.explain(&optimizer, x, term("1")).unwrap_err();
    assert!(error.message().contains("holds the e-class"), "{error}");
}
