//! egg's side.
//!
//! egg asks a condition when it applies a match, so the answer depends on the order of the rules.
//! Here each rule's Rust sees the graph as the search did, which gives ematch's counts at no cost.

use egg::{
    Analysis, Applier, DidMerge, EGraph, FromOp, Id, Language, Pattern, SearchMatches, Searcher,
    Subst, Symbol, Var, define_language, merge_option,
};

use super::{Names, fresh, number_of, shift_for};
use crate::problem::Problem;
use crate::{Job, Measurement, Result};

/// Rust that sees a match and the classes of the variables `?0`, `?1` and so on.
type Decide<L, A> = fn(&EGraph<L, A>, &dyn Fn(u32) -> Id) -> Decision<L>;

enum Decision<L> {
    Decline,
    Apply,
    /// Applies the right-hand side with this leaf as `?9`.
    ApplyWith(L),
}

impl<L> From<bool> for Decision<L> {
    fn from(holds: bool) -> Self {
        if holds { Self::Apply } else { Self::Decline }
    }
}

struct Rule<L: Language, A: Analysis<L>> {
    left: Pattern<L>,
    right: Pattern<L>,
    /// The right-hand side for [`Decision::ApplyWith`].
    right_with_leaf: Pattern<L>,
    decide: Option<Decide<L, A>>,
}

fn rule<L: FromOp, A: Analysis<L>>(left: &str, right: &str) -> Rule<L, A> {
    let parse = |text: &str| text.parse::<Pattern<L>>().expect("the pattern is valid");
    Rule { left: parse(left), right: parse(right), right_with_leaf: parse(right), decide: None }
}

impl<L: FromOp, A: Analysis<L>> Rule<L, A> {
    fn when(self, decide: Decide<L, A>) -> Self {
        Self { decide: Some(decide), ..self }
    }

    fn or_with_leaf(self, right: &str) -> Self {
        Self { right_with_leaf: rule::<L, A>(right, right).right, ..self }
    }
}

define_language! {
    enum Ring {
        Num(i64),
        "+" = Add([Id; 2]),
        "-" = Sub([Id; 2]),
        "*" = Mul([Id; 2]),
        "shl" = Shl([Id; 2]),
        "diff" = Diff([Id; 2]),
        Var(Symbol),
    }
}

#[derive(Default)]
struct Constant;

impl Analysis<Ring> for Constant {
    type Data = Option<i64>;

    fn make(egraph: &mut EGraph<Ring, Self>, node: &Ring, _: Id) -> Option<i64> {
        let value = |id: &Id| egraph[*id].data;
        Some(match node {
            Ring::Num(value) => *value,
            Ring::Add([a, b]) => value(a)?.wrapping_add(value(b)?),
            Ring::Sub([a, b]) => value(a)?.wrapping_sub(value(b)?),
            Ring::Mul([a, b]) => value(a)?.wrapping_mul(value(b)?),
            Ring::Shl([a, b]) => value(a)?.wrapping_shl(value(b)? as u32),
            Ring::Diff(_) | Ring::Var(_) => return None,
        })
    }

    fn merge(&mut self, to: &mut Option<i64>, from: Option<i64>) -> DidMerge {
        merge_option(to, from, |_, _| DidMerge(false, false))
    }

    fn modify(egraph: &mut EGraph<Ring, Self>, id: Id) {
        if let Some(value) = egraph[id].data {
            let constant = egraph.add(Ring::Num(value));
            egraph.union(id, constant);
            egraph[id].nodes.retain(Language::is_leaf);
        }
    }
}

fn folding() -> Vec<Rule<Ring, Constant>> {
    vec![
        rule("(+ ?0 ?1)", "(+ ?1 ?0)"),
        rule("(* ?0 ?1)", "(* ?1 ?0)"),
        rule("(+ ?0 (+ ?1 ?2))", "(+ (+ ?0 ?1) ?2)"),
        rule("(* ?0 (* ?1 ?2))", "(* (* ?0 ?1) ?2)"),
        rule("(- ?0 ?1)", "(+ ?0 (* -1 ?1))"),
        rule("(+ ?0 0)", "?0"),
        rule("(* ?0 0)", "0"),
        rule("(* ?0 1)", "?0"),
        rule("(+ ?0 ?0)", "(* ?0 2)"),
        rule::<_, Constant>("(* ?0 (+ ?1 ?2))", "(+ (* ?0 ?1) (* ?0 ?2))")
            .when(|egraph, class| egraph[class(0)].data.is_some().into()),
        rule::<_, Constant>("(+ (* ?0 ?1) (* ?0 ?2))", "(* ?0 (+ ?1 ?2))")
            .when(|egraph, class| egraph[class(0)].data.is_none().into()),
        rule::<_, Constant>("(* ?0 ?1)", "(shl ?0 ?9)").when(|egraph, class| {
            let amount = egraph[class(1)].data.and_then(shift_for);
            amount.map_or(Decision::Decline, |amount| Decision::ApplyWith(Ring::Num(amount)))
        }),
        rule("(diff ?0 ?0)", "1"),
        rule::<_, Constant>("(diff ?0 ?1)", "0")
            .when(|egraph, class| egraph[class(1)].data.is_some().into()),
        rule("(diff ?0 (+ ?1 ?2))", "(+ (diff ?0 ?1) (diff ?0 ?2))"),
        rule("(diff ?0 (* ?1 ?2))", "(+ (* ?1 (diff ?0 ?2)) (* ?2 (diff ?0 ?1)))"),
    ]
}

fn ring_node(label: &str, operands: &[Id]) -> Ring {
    match (label, operands) {
        ("+", &[a, b]) => Ring::Add([a, b]),
        ("-", &[a, b]) => Ring::Sub([a, b]),
        ("*", &[a, b]) => Ring::Mul([a, b]),
        ("diff", &[x, f]) => Ring::Diff([x, f]),
        _ => label.parse().map_or_else(|_| Ring::Var(label.into()), Ring::Num),
    }
}

define_language! {
    enum Lambda {
        Name(i64),
        "var" = Var(Id),
        "+" = Add([Id; 2]),
        "app" = App([Id; 2]),
        "lam" = Lam([Id; 2]),
        "bind" = Bind([Id; 3]),
    }
}

#[derive(Default)]
struct Free;

impl Analysis<Lambda> for Free {
    type Data = Names;

    fn make(egraph: &mut EGraph<Lambda, Self>, node: &Lambda, _: Id) -> Names {
        let free = |id: &Id| egraph[*id].data;
        match node {
            Lambda::Name(number) => 1 << number,
            Lambda::Lam([name, body]) => free(body) & !free(name),
            Lambda::Bind([name, value, body]) => free(value) | (free(body) & !free(name)),
            _ => node.children().iter().fold(0, |all, operand| all | free(operand)),
        }
    }

    fn merge(&mut self, to: &mut Names, from: Names) -> DidMerge {
        let old = std::mem::replace(to, *to & from);
        DidMerge(*to != old, *to != from)
    }
}

fn binders() -> Vec<Rule<Lambda, Free>> {
    vec![
        rule("(+ ?0 ?1)", "(+ ?1 ?0)"),
        rule("(+ ?0 (+ ?1 ?2))", "(+ (+ ?0 ?1) ?2)"),
        rule("(app (lam ?0 ?2) ?1)", "(bind ?0 ?1 ?2)"),
        rule("(bind ?0 ?1 (var ?0))", "?1"),
        rule::<_, Free>("(bind ?0 ?1 ?2)", "?2")
            .when(|egraph, class| (egraph[class(0)].data & egraph[class(2)].data == 0).into()),
        rule("(bind ?0 ?1 (+ ?2 ?3))", "(+ (bind ?0 ?1 ?2) (bind ?0 ?1 ?3))"),
        rule("(bind ?0 ?1 (app ?2 ?3))", "(app (bind ?0 ?1 ?2) (bind ?0 ?1 ?3))"),
        rule::<_, Free>("(bind ?0 ?1 (lam ?2 ?3))", "(lam ?2 (bind ?0 ?1 ?3))")
            .or_with_leaf("(lam ?9 (bind ?0 ?1 (bind ?2 (var ?9) ?3)))")
            .when(|egraph, class| {
                let [x, value, y, body] = [0, 1, 2, 3].map(|it| egraph[class(it)].data);
                if x == y || y & value == 0 {
                    return (x != y).into();
                }
                Decision::ApplyWith(Lambda::Name(fresh(x | value | body)))
            }),
    ]
}

fn lambda_node(label: &str, operands: &[Id]) -> Lambda {
    match (label, operands) {
        ("var", &[name]) => Lambda::Var(name),
        ("+", &[a, b]) => Lambda::Add([a, b]),
        ("app", &[function, argument]) => Lambda::App([function, argument]),
        ("lam", &[name, body]) => Lambda::Lam([name, body]),
        _ => Lambda::Name(number_of(label)),
    }
}

/// Saturates each graph of a job with the rules of this name.
pub fn run(name: &str, job: &Job) -> Result<Measurement> {
    match name {
        "folding" => saturate(job, &folding(), ring_node),
        "binders" => saturate(job, &binders(), lambda_node),
        _ => Err(format!("there are no rules named '{name}'").into()),
    }
}

fn saturate<L: Language, A: Analysis<L> + Default>(
    job: &Job,
    rules: &[Rule<L, A>],
    node: fn(&str, &[Id]) -> L,
) -> Result<Measurement> {
    let problem = Problem::read(job)?;
    let (mut measurement, mut unpruned) = (Measurement::new(job), 0);
    for graph in &problem.graphs {
        let mut egraph = measurement.time(|| {
            let (mut egraph, mut ids) = (EGraph::default(), Vec::new());
            for (symbol, operands) in &graph.nodes {
                let operands: Vec<Id> = operands.iter().map(|&operand| ids[operand]).collect();
                ids.push(egraph.add(node(&problem.labels[*symbol as usize], &operands)));
            }
            egraph.rebuild();
            egraph
        });
        let (mut sizes, mut changed) = (Vec::new(), true);
        while changed && sizes.len() < job.iterations {
            changed = measurement.time(|| iterate(&mut egraph, rules));
            sizes.push((egraph.number_of_classes(), egraph.total_number_of_nodes()));
        }
        measurement.note_peak_memory();
        measurement.add_graph(&sizes);
        unpruned += egraph.total_number_of_nodes();
    }
    measurement.count_unpruned(unpruned);
    Ok(measurement)
}

/// Finds all matches, applies them and rebuilds. Says whether anything changed.
fn iterate<L: Language, A: Analysis<L>>(egraph: &mut EGraph<L, A>, rules: &[Rule<L, A>]) -> bool {
    let variables: [Var; 10] = std::array::from_fn(|it| format!("?{it}").parse().expect("a name"));
    let mut found = Vec::new();
    for rule in rules {
        let (mut matches, mut with_leaf) = (rule.left.search(egraph), Vec::new());
        for SearchMatches { eclass, substs, .. } in
            matches.iter_mut().filter(|_| rule.decide.is_some())
        {
            substs.retain(|subst: &Subst| {
                let class = |number: u32| subst[variables[number as usize]];
                match rule.decide.map_or(Decision::Apply, |decide| decide(egraph, &class)) {
                    Decision::Apply => return true,
                    Decision::ApplyWith(leaf) => with_leaf.push((*eclass, subst.clone(), leaf)),
                    Decision::Decline => {}
                }
                false
            });
        }
        found.push((matches, with_leaf));
    }
    let (mut changed, name) = (false, Symbol::from("rule"));
    for (rule, (matches, with_leaf)) in rules.iter().zip(found) {
        changed |= !rule.right.apply_matches(egraph, &matches, name).is_empty();
        for (class, mut subst, leaf) in with_leaf {
            subst.insert(variables[9], egraph.add(leaf));
            changed |=
                !rule.right_with_leaf.apply_one(egraph, class, &subst, None, name).is_empty();
        }
    }
    egraph.rebuild();
    changed
}
