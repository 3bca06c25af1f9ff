//! Folding sums of two numbers, each to a number that the e-graph does not have yet.

use egg::{Applier, DidMerge, Language, PatternAst, Subst, Symbol, Var, rewrite};
use ematch::analysis::{Analysis, Class, Node};
use ematch::{EGraph, Optimizer, Type};

use crate::{Calc, EggCalc, Round, timed};

const SIDE: i64 = 100;
pub const SUMS: usize = (SIDE * SIDE) as usize;

/// No two have the same sum.
fn pairs() -> impl Iterator<Item = [i64; 2]> {
    (1..=SIDE).flat_map(|high| (1..=SIDE).map(move |low| [high * 2 * SIDE, low]))
}

#[derive(Default)]
struct Constant;

impl Analysis for Constant {
    type Fact = Option<i64>;

    fn unknown(_: &Type) -> Option<i64> {
        None
    }

    fn make(node: &Node<'_, Option<i64>>) -> Option<i64> {
        match node.decode()? {
            Calc::Num(value) => Some(value),
            Calc::Add(a, b) => Some((*node.fact(a))? + (*node.fact(b))?),
            _ => None,
        }
    }

    fn merge(a: &Option<i64>, b: &Option<i64>) -> Option<i64> {
        a.or(*b)
    }

    fn modify(fact: &Option<i64>, class: &mut Class<'_>) {
        if let Some(value) = *fact {
            class.add_term(Calc::num(value));
            class.prune(|node| node.operands().is_empty());
        }
    }
}

impl egg::Analysis<EggCalc> for Constant {
    type Data = Option<i64>;

    fn make(egraph: &mut egg::EGraph<EggCalc, Self>, node: &EggCalc, _: egg::Id) -> Option<i64> {
        match *node {
            EggCalc::Num(value) => Some(value),
            EggCalc::Add([a, b]) => Some(egraph[a].data? + egraph[b].data?),
            _ => None,
        }
    }

    fn merge(&mut self, to: &mut Option<i64>, from: Option<i64>) -> DidMerge {
        egg::merge_option(to, from, |_, _| DidMerge(false, false))
    }

    fn modify(egraph: &mut egg::EGraph<EggCalc, Self>, class: egg::Id) {
        if let Some(value) = egraph[class].data {
            let number = egraph.add(EggCalc::Num(value));
            egraph.union(class, number);
            egraph[class].nodes.retain(Language::is_leaf);
        }
    }
}

ematch::patterns! {
    struct Fold;
    language Calc;

    fold: add(a: i64, b: i64) => { a + b };
}

fn add_sums(egraph: &mut EGraph) {
    for pair in pairs() {
        let [a, b] = pair.map(|value| egraph.add(Calc::num(value)).unwrap());
        egraph.add(Calc::add(a, b)).unwrap();
    }
}

pub fn by_analysis() -> Round {
    let mut egraph = EGraph::new(&Calc);
    egraph.analyze(Constant).unwrap();
    timed(|| {
        add_sums(&mut egraph);
        egraph.class_count()
    })
}

pub fn by_rule() -> Round {
    let (mut egraph, optimizer) = (EGraph::new(&Fold), Optimizer::new(&Fold));
    let optimizer = optimizer.max_nodes(usize::MAX).threads(1);
    add_sums(&mut egraph);
    timed(|| {
        egraph.saturate(&optimizer).unwrap();
        egraph.node_count()
    })
}

fn egg_with_sums<A: egg::Analysis<EggCalc> + Default>() -> egg::EGraph<EggCalc, A> {
    let mut egraph = egg::EGraph::default();
    for pair in pairs() {
        let operands = pair.map(|value| egraph.add(EggCalc::Num(value)));
        egraph.add(EggCalc::Add(operands));
    }
    egraph.rebuild();
    egraph
}

pub fn egg_by_analysis() -> Round {
    let mut kept = None;
    timed(|| kept.insert(egg_with_sums::<Constant>()).number_of_classes())
}

struct Sum([Var; 2]);

impl Applier<EggCalc, ()> for Sum {
    fn apply_one(
        &self,
        egraph: &mut egg::EGraph<EggCalc, ()>,
        root: egg::Id,
        found: &Subst,
        _: Option<&PatternAst<EggCalc>>,
        _: Symbol,
    ) -> Vec<egg::Id> {
        let number = |node: &EggCalc| if let &EggCalc::Num(it) = node { Some(it) } else { None };
        let [Some(a), Some(b)] = self.0.map(|it| egraph[found[it]].iter().find_map(number)) else {
            return Vec::new();
        };
        let sum = egraph.add(EggCalc::Num(a + b));
        if egraph.union(root, sum) { vec![root] } else { Vec::new() }
    }
}

pub fn egg_by_rule() -> Round {
    let applier = Sum(["?a", "?b"].map(|it| it.parse().unwrap()));
    let rules = [rewrite!("fold"; "(+ ?a ?b)" => applier)];
    let runner = egg::Runner::default().with_scheduler(egg::SimpleScheduler);
    let mut runner = runner.with_node_limit(usize::MAX).with_egraph(egg_with_sums());
    timed(|| {
        runner = std::mem::take(&mut runner).run(&rules);
        runner.egraph.total_number_of_nodes()
    })
}
