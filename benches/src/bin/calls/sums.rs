//! Saturating a sum by swapping and regrouping, where each regrouping calls Rust in some way.

use egg::{Applier, Condition, DidMerge, Language, PatternAst, Subst, Symbol, Var, rewrite};
use ematch::analysis::{Analysis, Node};
use ematch::{Backoff, EGraph, Optimizer, Rewrites, Rules, Type};

use crate::{Calc, EggCalc, EggGraph, Round, timed};

const SUMMANDS: u32 = 9;
/// Each way to split a subset of the summands in two is an e-node, and so is each summand.
pub const NODES: usize = (3_u32.pow(SUMMANDS) - 2_u32.pow(SUMMANDS + 1) + 1 + SUMMANDS) as usize;

/// A bit for each number in a sum.
#[derive(Default)]
struct Summands;

impl Analysis for Summands {
    type Fact = u64;

    fn unknown(_: &Type) -> u64 {
        u64::MAX
    }

    fn make(node: &Node<'_, u64>) -> u64 {
        match node.decode() {
            Some(Calc::Num(value)) => 1 << value,
            _ => node.operands().iter().fold(0, |all, &some| all | some),
        }
    }

    fn merge(a: &u64, b: &u64) -> u64 {
        a & b
    }
}

impl egg::Analysis<EggCalc> for Summands {
    type Data = u64;

    fn make(egraph: &mut egg::EGraph<EggCalc, Self>, node: &EggCalc, _: egg::Id) -> u64 {
        match node {
            EggCalc::Num(value) => 1 << value,
            _ => node.fold(0, |all, operand| all | egraph[operand].data),
        }
    }

    fn merge(&mut self, to: &mut u64, from: u64) -> DidMerge {
        let old = std::mem::replace(to, *to & from);
        DidMerge(*to != old, *to != from)
    }
}

ematch::patterns! {
    struct OnFacts;
    language Calc;
    analysis Summands;

    swap: add(a, b) => add(b, a);
    regroup: add(a, add(b, c)) if cx.fact::<Summands>(a) != cx.fact::<Summands>(b)
        => add(add(a, b), c);
}

ematch::patterns! {
    struct OnNodes;
    language Calc;

    swap: add(a, b) => add(b, a);
    regroup: add(a, add(b, c)) if cx.nodes(a).iter().any(|it| matches!(it, Calc::Num(_)))
        => add(add(a, b), c);
}

ematch::patterns! {
    struct OnConstants;
    language Calc;

    swap: add(a, b) => add(b, a);
    regroup: add(a, add(b, c)) if cx.constant(a).is_some() => add(add(a, b), c);
}

ematch::patterns! {
    struct InRust;
    language Calc;

    swap: add(a, b) => add(b, a);
    regroup: add(a, add(b, c)) => rust { cx.add(Calc::add(Calc::add(a, b), c))? };
}

fn ours(rules: &dyn Rules) -> Round {
    ours_with(rules, Optimizer::new(rules))
}

fn ours_with(rules: &dyn Rules, optimizer: Optimizer<'_>) -> Round {
    let mut egraph = EGraph::new(rules);
    let optimizer = optimizer.max_iterations(usize::MAX).max_nodes(usize::MAX).threads(1);
    egraph.add_str(&sum()).unwrap();
    timed(|| {
        egraph.saturate(&optimizer).unwrap();
        egraph.node_count()
    })
}

pub fn on_facts() -> Round {
    ours(&OnFacts)
}

pub fn on_nodes() -> Round {
    ours(&OnNodes)
}

pub fn on_constants() -> Round {
    ours(&OnConstants)
}

pub fn in_rust() -> Round {
    ours(&InRust)
}

pub fn with_backoff() -> Round {
    let like_egg = Backoff::default().all_or_nothing(true);
    ours_with(&OnFacts, Optimizer::new(&OnFacts).backoff(like_egg))
}

/// Rules that are made at run time, of which only `swap` is there yet.
fn swap_alone() -> Rewrites {
    let mut rules = Rewrites::new(&Calc);
    rules.add("swap", "(+ ?a ?b)", "(+ ?b ?a)").unwrap();
    rules
}

pub fn when() -> Round {
    let mut rules = swap_alone();
    let regroup = rules.add("regroup", "(+ ?a (+ ?b ?c))", "(+ (+ ?a ?b) ?c)").unwrap();
    regroup.when(|_, found| Ok(found["a"] != found["b"])).stateless();
    ours(&rules)
}

pub fn computed() -> Round {
    let mut rules = swap_alone();
    let regroup = rules.add_computed("regroup", "(+ ?a (+ ?b ?c))", |_, found| {
        Ok(Some(Calc::add(Calc::add(found["a"], found["b"]), found["c"])))
    });
    regroup.unwrap().stateless();
    ours(&rules)
}

fn sum() -> String {
    (1..SUMMANDS).fold("0".into(), |sum, number| format!("(+ {number} {sum})"))
}

fn egg<A: egg::Analysis<EggCalc> + Default>(regroup: egg::Rewrite<EggCalc, A>) -> Round {
    egg_with(egg::SimpleScheduler, regroup)
}

fn egg_with<A: egg::Analysis<EggCalc> + Default>(
    scheduler: impl egg::RewriteScheduler<EggCalc, A> + 'static,
    regroup: egg::Rewrite<EggCalc, A>,
) -> Round {
    let rules = [rewrite!("swap"; "(+ ?a ?b)" => "(+ ?b ?a)"), regroup];
    let runner = egg::Runner::default().with_scheduler(scheduler);
    let runner = runner.with_iter_limit(usize::MAX).with_node_limit(usize::MAX);
    let mut runner = runner.with_expr(&sum().parse().unwrap());
    timed(|| {
        runner = std::mem::take(&mut runner).run(&rules);
        runner.egraph.total_number_of_nodes()
    })
}

fn regroup_if<A: egg::Analysis<EggCalc>>(
    condition: impl Condition<EggCalc, A> + Send + Sync + 'static,
) -> egg::Rewrite<EggCalc, A> {
    rewrite!("regroup"; "(+ ?a (+ ?b ?c))" => "(+ (+ ?a ?b) ?c)" if condition)
}

fn variables() -> [Var; 3] {
    ["?a", "?b", "?c"].map(|it| it.parse().unwrap())
}

fn regroup_on_facts() -> egg::Rewrite<EggCalc, Summands> {
    let [a, b, _] = variables();
    regroup_if(move |egraph: &mut egg::EGraph<EggCalc, Summands>, _, found: &Subst| {
        egraph[found[a]].data != egraph[found[b]].data
    })
}

pub fn egg_on_facts() -> Round {
    egg(regroup_on_facts())
}

pub fn egg_with_backoff() -> Round {
    egg_with(egg::BackoffScheduler::default(), regroup_on_facts())
}

pub fn egg_on_nodes() -> Round {
    let [a, ..] = variables();
    egg(regroup_if(move |egraph: &mut EggGraph, _, found: &Subst| {
        egraph[found[a]].iter().any(|it| matches!(it, EggCalc::Num(_)))
    }))
}

pub fn egg_when() -> Round {
    let [a, b, _] = variables();
    egg(regroup_if(move |_: &mut EggGraph, _, found: &Subst| found[a] != found[b]))
}

struct Regroup([Var; 3]);

impl Applier<EggCalc, ()> for Regroup {
    fn apply_one(
        &self,
        egraph: &mut egg::EGraph<EggCalc, ()>,
        root: egg::Id,
        found: &Subst,
        _: Option<&PatternAst<EggCalc>>,
        _: Symbol,
    ) -> Vec<egg::Id> {
        let [a, b, c] = self.0.map(|it| found[it]);
        let inner = egraph.add(EggCalc::Add([a, b]));
        let outer = egraph.add(EggCalc::Add([inner, c]));
        if egraph.union(root, outer) { vec![root] } else { Vec::new() }
    }
}

pub fn egg_in_rust() -> Round {
    let applier = Regroup(variables());
    egg(rewrite!("regroup"; "(+ ?a (+ ?b ?c))" => applier))
}
