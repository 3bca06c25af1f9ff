//! The lambda calculus with explicit substitution, with egg's scheduler and limits.

use std::collections::BTreeSet;

use ematch::analysis::{Analysis, Class, Node};
use ematch::natives::{Context, Value};
use ematch::{EGraph, Id, Optimizer, Type};

use crate::{like_egg, reaches};

ematch::language! {
    enum Expr {
        truth { value: bool };
        #[constant]
        int { value: i32 };
        name { text: String };
        var(name);
        plus(a, b) as "+";
        same(a, b) as "=";
        call(function, argument) as "app";
        lam(name, body);
        fix(name, body);
        bind(name, value, body) as "let";
        choose(condition, then, otherwise) as "if";
    }
}

#[derive(Clone, PartialEq)]
struct Knowledge {
    /// The classes of the names that may be free.
    free: BTreeSet<Id>,
    literal: Option<Expr>,
}

struct Scoping;

impl Analysis for Scoping {
    type Fact = Knowledge;

    fn unknown(_: &Type) -> Knowledge {
        Knowledge { free: BTreeSet::new(), literal: None }
    }

    fn make(node: &Node<'_, Knowledge>) -> Knowledge {
        let expr: Expr = node.decode().unwrap();
        let free_but = |body, name| &node.fact(body).free - &BTreeSet::from([name]);
        let free = match expr {
            Expr::Var(name) => BTreeSet::from([name]),
            Expr::Lam(name, body) | Expr::Fix(name, body) => free_but(body, name),
            Expr::Bind(name, value, body) => &free_but(body, name) | &node.fact(value).free,
            _ => node.operands().iter().flat_map(|fact| &fact.free).copied().collect(),
        };
        let literals: Vec<_> = node.operands().iter().map(|fact| &fact.literal).collect();
        let literal = match (expr, &literals[..]) {
            (literal @ (Expr::Int(_) | Expr::Truth(_)), _) => Some(literal),
            (Expr::Plus(..), [Some(Expr::Int(a)), Some(Expr::Int(b))]) => {
                a.checked_add(*b).map(Expr::Int)
            }
            (Expr::Same(..), [Some(a), Some(b)]) => Some(Expr::Truth(a == b)),
            _ => None,
        };
        Knowledge { free, literal }
    }

    fn merge(a: &Knowledge, b: &Knowledge) -> Knowledge {
        assert!(a.literal.is_none() || b.literal.is_none() || a.literal == b.literal);
        Knowledge { free: &a.free & &b.free, literal: a.literal.clone().or(b.literal.clone()) }
    }

    fn modify(fact: &Knowledge, class: &mut Class<'_>) {
        fact.literal.iter().for_each(|literal| class.add_term(literal.clone()));
    }
}

fn is_free(cx: &Context<'_>, name: Value, term: Value) -> bool {
    cx.fact::<Scoping>(term)
        .is_some_and(|fact| fact.free.iter().any(|&it| cx.equivalent(it.into(), name)))
}

ematch::patterns! {
    struct Reduction;
    language Expr;
    analysis Scoping;

    taken: choose(true, then, _) => then;
    not_taken: choose(false, _, otherwise) => otherwise;
    no_difference: choose(same(var(x), value), then, otherwise) => rust {
        let then_there = cx.add(Expr::bind(x, value, then))?;
        let otherwise_there = cx.add(Expr::bind(x, value, otherwise))?;
        cx.equivalent(then_there, otherwise_there).then_some(otherwise)
    };
    for op in [plus, same] {
        swap: op(a, b) => op(b, a);
    }
    regroup: plus(plus(a, b), c) => plus(a, plus(b, c));

    unroll: whole @ fix(x, body) => bind(x, whole, body);
    beta: call(lam(x, body), value) => bind(x, value, body);
    for op in [call, plus, same] {
        push: bind(x, value, op(a, b)) => op(bind(x, value, a), bind(x, value, b));
    }
    push_into_choice: bind(x, value, choose(a, b, c))
        => choose(bind(x, value, a), bind(x, value, b), bind(x, value, c));
    literal: bind(_, _, body) if cx.fact::<Scoping>(body)?.literal.is_some() => body;
    hit: bind(x, value, var(x)) => value;
    miss: bind(x, _, other @ var(y)) if !cx.equivalent(x, y) => other;
    shadowed: bind(x, _, inner @ lam(x, _)) => inner;
    under_binder: whole @ bind(x, value, lam(y, body)) if !cx.equivalent(x, y) => rust {
        if is_free(cx, y, value) {
            let fresh = Expr::name(&format!("_{}", cx.id(whole).unwrap()));
            cx.add(Expr::lam(&fresh, Expr::bind(x, value, Expr::bind(y, Expr::var(&fresh), body))))?
        } else {
            cx.add(Expr::lam(y, Expr::bind(x, value, body)))?
        }
    };
}

fn reduces_with(optimizer: &Optimizer<'_>, start: &str, goals: &[&str]) -> bool {
    reaches(&mut EGraph::new(&Reduction), (&Expr, optimizer), start, goals)
}

fn reduces(start: &str, goal: &str) -> bool {
    reduces_with(&like_egg(&Reduction), start, &[goal])
}

/// A term in the scope of `compose` and of `add1`.
fn with_functions(body: &str) -> String {
    let compose = "(lam f (lam g (lam x (app (var f) (app (var g) (var x))))))";
    format!(
        "(let compose {compose} {})",
        body.replace("WITH_ADD1", "let add1 (lam y (+ (var y) 1))")
    )
}

#[test]
fn bindings_and_calls_reduce() {
    assert!(reduces("(lam x (+ 4 (app (lam y (var y)) 4)))", "(lam x 8)"));
    assert!(reduces("(let x 0 (let y 1 (+ (var x) (var y))))", "1"));
}

#[test]
fn choices_reduce() {
    assert!(reduces("(if (= 1 1) 7 9)", "7"));
    let sign = "(lam x (if (= (var x) 0) 0 1))";
    assert!(reduces(&format!("(let sign {sign} (+ (app (var sign) 0) (app (var sign) 10)))"), "1"));
}

#[test]
fn a_choice_goes_if_its_condition_makes_its_arms_equal() {
    let sum = "(+ (var a) (var b))";
    assert!(reduces(&format!("(if (= (var a) (var b)) (+ (var a) (var a)) {sum})"), sum));
}

#[test]
fn no_name_is_captured() {
    assert!(!reduces("(let x 1 (lam x (var x)))", "(lam x 1)"));
    assert!(!reduces("(let y (+ (var x) (var x)) (lam x (var y)))", "(lam x (+ (var x) (var x)))"));
}

#[test]
fn a_closure_keeps_the_value_that_it_saw() {
    let start = "(let n 5 (let add_n (lam x (+ (var x) (var n))) (let n 6 (app (var add_n) 1))))";
    assert!(reduces(start, "6"));
    assert!(!reduces(start, "7"));
}

fn composition(count: usize) -> String {
    let compose = |rest, _| format!("(app (app (var compose) (var add1)) {rest})");
    with_functions(&format!("(WITH_ADD1 {})", (1..count).fold("(var add1)".into(), compose)))
}

#[test]
fn two_functions_compose() {
    let goals =
        ["(lam ?x (+ 1 (app (lam ?y (+ 1 (var ?y))) (var ?x))))", "(lam ?x (+ (var ?x) 2))"];
    assert!(reduces_with(&like_egg(&Reduction), &composition(2), &goals));
}

#[test]
fn seven_functions_compose() {
    assert!(reduces(&composition(7), "(lam ?x (+ (var ?x) 7))"));
}

#[test]
fn a_recursive_function_composes_another_with_itself() {
    let again = "(app (app (var repeat) (var fun)) (+ (var n) -1))";
    let body =
        format!("(if (= (var n) 0) (lam i (var i)) (app (app (var compose) (var fun)) {again}))");
    let start = with_functions(&format!(
        "(let repeat (fix repeat (lam fun (lam n {body}))) (WITH_ADD1 (app (app (var repeat) (var add1)) 2)))"
    ));
    let optimizer = like_egg(&Reduction).max_iterations(60).max_nodes(150_000);
    assert!(reduces_with(&optimizer, &start, &["(lam ?x (+ (var ?x) 2))"]));
}

#[test]
fn the_fourth_fibonacci_number_is_three() {
    let earlier = |by: i32| format!("(app (var fib) (+ (var n) {}))", -by);
    let body =
        format!("(if (= (var n) 0) 0 (if (= (var n) 1) 1 (+ {} {})))", earlier(1), earlier(2));
    let start = format!("(let fib (fix fib (lam n {body})) (app (var fib) 4))");
    let optimizer = like_egg(&Reduction).max_iterations(60).max_nodes(500_000);
    assert!(reduces_with(&optimizer, &start, &["3"]));
}
