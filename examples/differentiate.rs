//! Symbolic differentiation, with constant folding as an e-class analysis.
//!
//! `cargo run --example differentiate -- '(d x (* x (sin x)))'`

use ematch::analysis::{Analysis, Class, Node};
use ematch::{Backoff, EGraph, Error, Optimizer, Type};

ematch::patterns! {
    struct Calculus;

    language real {
        num { value: i64 };
        var { name: String };
        add(a, b) as "+";
        mul(a, b) as "*";
        pow(base, exponent) as "^";
        sin(x);
        cos(x);
        /// The derivative by a variable. It is so dear that any term without it wins.
        #[cost(1000)]
        d(f) { by: String };
    }
    analysis Folding;

    for op in [add, mul] {
        comm:  op(a, b) => op(b, a);
        assoc: op(a, op(b, c)) => op(op(a, b), c);
    }
    add_zero: add(x, 0) => x;
    mul_zero: mul(_, 0) => 0;
    mul_one:  mul(x, 1) => x;
    pow_one:  pow(x, 1) => x;
    double:   add(x, x) => mul(2, x);

    d_number: d(_n: i64) => 0;
    d_var:    d(var { name }) { by } => { i64::from(name == by) };
    d_add:    d(add(f, g)) { by } => add(d(f) { by }, d(g) { by });
    d_mul:    d(mul(f, g)) { by } => add(mul(d(f) { by }, g), mul(f, d(g) { by }));
    d_pow:    d(pow(f, n: i64)) { by } => mul(mul(n, pow(f, { n.checked_sub(1) })), d(f) { by });
    d_sin:    d(sin(f)) { by } => mul(cos(f), d(f) { by });
    d_cos:    d(cos(f)) { by } => mul(mul(-1, sin(f)), d(f) { by });
}

/// The number that a class is, if it is one.
struct Folding;

impl Analysis for Folding {
    type Fact = Option<i64>;

    fn unknown(_: &Type) -> Option<i64> {
        None
    }

    fn make(node: &Node<'_, Option<i64>>) -> Option<i64> {
        match (node.name(), node.operands()) {
            ("real.num", _) => node.payload("value"),
            ("real.add", [Some(a), Some(b)]) => a.checked_add(*b),
            ("real.mul", [Some(a), Some(b)]) => a.checked_mul(*b),
            ("real.pow", [Some(a), Some(b)]) => a.checked_pow((*b).try_into().ok()?),
            _ => None,
        }
    }

    fn merge(a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
        a.or(*b)
    }

    fn modify(fact: &Option<i64>, class: &mut Class<'_>) {
        if let Some(number) = *fact {
            class.add("real.num", &[("value", number.into())]);
        }
    }
}

fn main() -> Result<(), Error> {
    let mut terms: Vec<String> = std::env::args().skip(1).collect();
    if terms.is_empty() {
        let samples =
            ["(d x (+ (* 3 (^ x 2)) (* y x)))", "(d x (sin (* 2 x)))", "(d x (d x (^ x 3)))"];
        terms = samples.map(String::from).into();
    }
    let optimizer = Optimizer::new(&Calculus).max_nodes(10_000).backoff(Backoff::default());
    for text in terms {
        let mut egraph = EGraph::new(&Calculus);
        let root = egraph.add_str(&text)?;
        egraph.saturate(&optimizer)?;
        println!("{text} = {}", egraph.extract(root));
    }
    Ok(())
}
