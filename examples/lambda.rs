//! The lambda calculus with explicit substitution. An analysis of free variables decides when a
//! substitution may be dropped, and when a binder must be renamed.
//!
//! `cargo run --example lambda -- '(app (lam x (+ x x)) 21)'`

use std::collections::BTreeSet;

use ematch::analysis::{Analysis, Node};
use ematch::natives::{Context, Value};
use ematch::{EGraph, Error, Optimizer, Type};

ematch::patterns! {
    struct Lambda;

    language lambda {
        num { value: i64 };
        var { name: String };
        add(a, b) as "+";
        lam(body) { x: String };
        #[cost(10)]
        app(function, argument);
        /// `(let x value body)` is `body` with `value` in the place of `x`.
        #[cost(10)]
        let(value, body) { x: String };
    }
    analysis Free;

    fold: add(a: i64, b: i64) => { a.checked_add(b) };
    beta: app(lam(body) { x }, value) => let(value, body) { x };
    eta:  lam(app(f, var { name = x })) { x } if !free(cx, f)?.contains(&x) => f;

    let_hit:  let(value, var { name = x }) { x } => value;
    let_miss: let(_, body) { x } if !free(cx, body)?.contains(&x) => body;
    for op in [add, app] {
        let_into: let(value, whole @ op(a, b)) { x } if free(cx, whole)?.contains(&x)
            => op(let(value, a) { x }, let(value, b) { x });
    }
    let_under: let(value, lam(body) { x = y }) { x } if x != y && !free(cx, value)?.contains(&y)
        => lam(let(value, body) { x }) { x = y };
    let_rename: let(value, lam(body) { x = y }) { x }
        if x != y && free(cx, value)?.contains(&y)
            && let z = fresh(&y, &x, [free(cx, value)?, free(cx, body)?])
        => lam(let(value, let(var { name = { &z } }, body) { x = y }) { x }) { x = { &z } };
}

type Names = BTreeSet<String>;

/// The variables that a class may depend on.
struct Free;

impl Analysis for Free {
    type Fact = Names;

    fn unknown(_: &Type) -> Names {
        Names::new()
    }

    fn make(node: &Node<'_, Names>) -> Names {
        let mut operands = node.operands().iter().rev();
        let mut names = operands.next().map_or_else(Names::new, |&body| body.clone());
        names.extend(node.payload("name"));
        if let Some(bound) = node.payload::<String>("x") {
            names.remove(&bound);
        }
        names.extend(operands.flat_map(|&names| names.clone()));
        names
    }

    /// Equal terms depend only on what both mention.
    fn merge(a: &Names, b: &Names) -> Names {
        a & b
    }
}

fn free<'a>(cx: &'a Context<'_>, value: Value) -> Option<&'a Names> {
    cx.fact::<Free>(value)
}

/// A name like `name` that is neither `other` nor taken.
fn fresh(name: &str, other: &str, taken: [&Names; 2]) -> String {
    let mut name = format!("{name}'");
    while name == other || taken.iter().any(|names| names.contains(&name)) {
        name.push('\'');
    }
    name
}

fn main() -> Result<(), Error> {
    let mut terms: Vec<String> = std::env::args().skip(1).collect();
    if terms.is_empty() {
        let twice =
            "(let twice (lam f (lam n (app f (app f n)))) (app (app twice (lam n (+ n 3))) 1))";
        terms = [twice, "(app (lam x (lam y (+ x y))) y)", "(lam x (app g x))"]
            .map(String::from)
            .into();
    }
    let optimizer = Optimizer::new(&Lambda).max_nodes(10_000);
    for text in terms {
        let mut egraph = EGraph::new(&Lambda);
        let root = egraph.add_str(&text)?;
        egraph.saturate(&optimizer)?;
        println!("{text} = {}", egraph.extract(root));
    }
    Ok(())
}
