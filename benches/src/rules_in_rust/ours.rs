//! ematch's side.

use ematch::analysis::{Analysis, Class, Node};
use ematch::natives::{Context, Value};
use ematch::{EGraph, Id, Optimizer, Rules, Term, Type};

use super::{Names, fresh, number_of, shift_for};
use crate::problem::Problem;
use crate::{Job, Measurement, Result};

ematch::language! {
    enum Ring {
        num { value: i64 };
        var { name: String };
        add(a, b);
        sub(a, b);
        mul(a, b);
        shl(a, b);
        diff(x, f);
    }
}

struct Constant;

impl Analysis for Constant {
    type Fact = Option<i64>;

    fn unknown(_: &Type) -> Option<i64> {
        None
    }

    fn make(node: &Node<'_, Option<i64>>) -> Option<i64> {
        let value = |operand| *node.fact(operand);
        Some(match node.decode()? {
            Ring::Num(value) => value,
            Ring::Add(a, b) => value(a)?.wrapping_add(value(b)?),
            Ring::Sub(a, b) => value(a)?.wrapping_sub(value(b)?),
            Ring::Mul(a, b) => value(a)?.wrapping_mul(value(b)?),
            Ring::Shl(a, b) => value(a)?.wrapping_shl(value(b)? as u32),
            Ring::Diff(..) | Ring::Var(_) => return None,
        })
    }

    fn merge(a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
        a.or(*b)
    }

    fn modify(fact: &Option<i64>, class: &mut Class<'_>) {
        if let Some(value) = *fact {
            class.add_term(Ring::num(value));
            class.prune(|node| node.operands().is_empty());
        }
    }
}

fn constant(cx: &Context<'_>, value: Value) -> Option<i64> {
    *cx.fact::<Constant>(value)?
}

ematch::patterns! {
    struct Folding;
    language Ring;
    analysis Constant;

    for op in [add, mul] {
        swap: op(a, b) => op(b, a);
        regroup: op(a, op(b, c)) => op(op(a, b), c);
    }
    negate: sub(a, b) => add(a, mul(-1, b));
    add_zero: add(a, 0) => a;
    mul_zero: mul(_, 0) => 0;
    mul_one: mul(a, 1) => a;
    double: add(a, a) => mul(a, 2);
    scale: mul(k, add(a, b)) if constant(cx, k).is_some() => add(mul(k, a), mul(k, b));
    factor: add(mul(a, b), mul(a, c)) if constant(cx, a).is_none() => mul(a, add(b, c));
    shift: mul(a, k) if let Some(amount) = shift_for(constant(cx, k)?) => shl(a, { amount });
    diff_self: diff(x, x) => 1;
    diff_constant: diff(_, k) if constant(cx, k).is_some() => 0;
    diff_add: diff(x, add(a, b)) => add(diff(x, a), diff(x, b));
    diff_mul: diff(x, mul(a, b)) => add(mul(a, diff(x, b)), mul(b, diff(x, a)));
}

fn ring_term(label: &str, operands: &[Id]) -> Term {
    match (label, operands) {
        ("+", &[a, b]) => Ring::add(a, b),
        ("-", &[a, b]) => Ring::sub(a, b),
        ("*", &[a, b]) => Ring::mul(a, b),
        ("diff", &[x, f]) => Ring::diff(x, f),
        _ => label.parse().map_or_else(|_| Ring::var(label), Ring::num),
    }
}

ematch::language! {
    enum Lambda {
        name { number: i64 };
        var(name);
        add(a, b);
        app(function, argument);
        lam(name, body);
        bind(name, value, body);
    }
}

/// The names that a class may depend on. For a name it is that name.
struct Free;

impl Analysis for Free {
    type Fact = Names;

    fn unknown(_: &Type) -> Names {
        Names::MAX
    }

    fn make(node: &Node<'_, Names>) -> Names {
        let free = |operand| *node.fact(operand);
        match node.decode() {
            Some(Lambda::Name(number)) => 1 << number,
            Some(Lambda::Lam(name, body)) => free(body) & !free(name),
            Some(Lambda::Bind(name, value, body)) => free(value) | (free(body) & !free(name)),
            _ => node.operands().iter().fold(0, |all, &names| all | names),
        }
    }

    fn merge(a: &Names, b: &Names) -> Names {
        a & b
    }
}

fn free(cx: &Context<'_>, value: Value) -> Names {
    cx.fact::<Free>(value).copied().unwrap_or(Names::MAX)
}

ematch::patterns! {
    struct Binders;
    language Lambda;
    analysis Free;

    swap: add(a, b) => add(b, a);
    regroup: add(a, add(b, c)) => add(add(a, b), c);
    beta: app(lam(x, body), value) => bind(x, value, body);
    hit: bind(x, value, var(x)) => value;
    miss: bind(x, _, body) if free(cx, x) & free(cx, body) == 0 => body;
    for op in [add, app] {
        into: bind(x, value, op(a, b)) => op(bind(x, value, a), bind(x, value, b));
    }
    under: bind(x, value, lam(y, body)) if free(cx, x) != free(cx, y) => rust {
        if free(cx, y) & free(cx, value) == 0 {
            cx.add(Lambda::lam(y, Lambda::bind(x, value, body)))?
        } else {
            let z = cx.add(Lambda::name(fresh(free(cx, x) | free(cx, value) | free(cx, body))))?;
            let renamed = Lambda::bind(y, Lambda::var(z), body);
            cx.add(Lambda::lam(z, Lambda::bind(x, value, renamed)))?
        }
    };
}

fn lambda_term(label: &str, operands: &[Id]) -> Term {
    match (label, operands) {
        ("var", &[name]) => Lambda::var(name),
        ("+", &[a, b]) => Lambda::add(a, b),
        ("app", &[function, argument]) => Lambda::app(function, argument),
        ("lam", &[name, body]) => Lambda::lam(name, body),
        _ => Lambda::name(number_of(label)),
    }
}

/// Saturates each graph of a job with the rules of this name.
pub fn run(name: &str, job: &Job) -> Result<Measurement> {
    match name {
        "folding" => saturate(job, &Folding, ring_term),
        "binders" => saturate(job, &Binders, lambda_term),
        _ => Err(format!("there are no rules named '{name}'").into()),
    }
}

fn saturate(job: &Job, rules: &dyn Rules, term: fn(&str, &[Id]) -> Term) -> Result<Measurement> {
    let problem = Problem::read(job)?;
    let optimizer = Optimizer::new(&rules).max_iterations(job.iterations).max_nodes(usize::MAX);
    let optimizer = optimizer.threads(job.threads);
    let (mut measurement, mut unpruned) = (Measurement::new(job), 0);
    for graph in &problem.graphs {
        let (egraph, report) = measurement.time(|| -> Result<_> {
            let (mut egraph, mut ids) = (EGraph::new(rules), Vec::new());
            for (symbol, operands) in &graph.nodes {
                let operands: Vec<Id> = operands.iter().map(|&operand| ids[operand]).collect();
                ids.push(egraph.add(term(&problem.labels[*symbol as usize], &operands))?);
            }
            let report = egraph.saturate(&optimizer)?;
            Ok((egraph, report))
        })?;
        measurement.note_peak_memory();
        let sizes = report.graphs()[0].iterations().iter().map(|it| (it.classes(), it.nodes()));
        measurement.add_graph(&sizes.collect::<Vec<_>>());
        for class in egraph.classes() {
            let is_pruned = egraph.fact::<Constant>(class).is_some_and(Option::is_some);
            unpruned +=
                egraph.nodes(class).filter(|it| !is_pruned || it.operands().is_empty()).count();
        }
    }
    measurement.count_unpruned(unpruned);
    Ok(measurement)
}
