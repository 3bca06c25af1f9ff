//! Times single calls on an e-graph, beside the same calls in egg. `benches/calls` builds and runs it.
//!
//! Both get the same work. The two take turns, and the fastest round of each counts. Each side of a
//! case also returns a checksum of what it found, and the two must agree.

mod constants;
mod paths;
mod sums;

use std::fmt::Write;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Duration;

use cpu_time::ThreadTime;
use ematch::{EGraph, Id, Optimizer, Pattern, Rewrites, SymbolLang};

ematch::language! {
    enum Calc {
        num { value: i64 };
        var { name: String };
        add(a, b) as "+";
        mul(a, b) as "*";
        next(a);
        rare(a);
    }
}

ematch::patterns! {
    struct Identities;
    language Calc;

    for op in [add, mul] {
        swap: op(a, b) => op(b, a);
    }
    add_zero: add(a, 0) => a;
    mul_zero: mul(_, 0) => 0;
    mul_one: mul(a, 1) => a;
}

egg::define_language! {
    enum EggCalc {
        Num(i64),
        "+" = Add([egg::Id; 2]),
        "*" = Mul([egg::Id; 2]),
        "next" = Next(egg::Id),
        "rare" = Rare(egg::Id),
        Var(egg::Symbol),
    }
}

type EggGraph = egg::EGraph<EggCalc, ()>;

const ROUNDS: usize = 7;
const NODES: usize = 100_000;
const LEAVES: usize = 1000;

/// The CPU time of the part of a round that is measured, and its checksum.
type Round = (Duration, usize);

fn timed(work: impl FnOnce() -> usize) -> Round {
    let start = ThreadTime::now();
    let checksum = black_box(work());
    (start.elapsed(), checksum)
}

/// The same numbers below a bound on every run.
fn numbers(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}

/// For each node after the leaves, two earlier ones as its operands.
fn operands() -> Vec<[usize; 2]> {
    let mut random = numbers(1);
    (LEAVES..NODES).map(|node| [random(node), random(node)]).collect()
}

/// What both libraries are asked to do with a graph.
trait Library: Default {
    type Id: Copy;
    type Rules;

    fn number(&mut self, value: i64) -> Self::Id;
    fn binary(&mut self, is_sum: bool, operands: [Self::Id; 2]) -> Self::Id;
    fn unary(&mut self, is_rare: bool, operand: Self::Id) -> Self::Id;
    fn has_binary(&self, is_sum: bool, operands: [Self::Id; 2]) -> bool;
    fn member_count(&self, class: Self::Id) -> usize;
    fn unite(&mut self, left: Self::Id, right: Self::Id);
    /// Ends a batch of changes, and gives the number of classes.
    fn settle(&mut self) -> usize;
    /// The number of matches, summed over so many searches.
    fn search(&self, pattern: &str, times: usize) -> usize;
    /// The number of operands of each root's best term, summed.
    fn extract(&self, roots: &[Self::Id]) -> usize;
    /// Simplifies each text in a graph of its own, and gives the length of the results.
    fn simplify_each(texts: &[String]) -> Round;
    /// Makes rules from s-expressions.
    fn read(rules: &[[String; 3]]) -> Self::Rules;
    /// Runs one iteration on one term, which leaves no preparation for later, and counts the nodes.
    fn run_once(rules: &Self::Rules, term: &str) -> usize;
}

struct Ours(EGraph);

impl Default for Ours {
    fn default() -> Self {
        Self(EGraph::new(&Calc))
    }
}

impl Library for Ours {
    type Id = Id;
    type Rules = Rewrites;

    fn number(&mut self, value: i64) -> Id {
        self.0.add(Calc::num(value)).unwrap()
    }

    fn binary(&mut self, is_sum: bool, [a, b]: [Id; 2]) -> Id {
        self.0.add(if is_sum { Calc::add(a, b) } else { Calc::mul(a, b) }).unwrap()
    }

    fn unary(&mut self, is_rare: bool, a: Id) -> Id {
        self.0.add(if is_rare { Calc::rare(a) } else { Calc::next(a) }).unwrap()
    }

    fn has_binary(&self, is_sum: bool, [a, b]: [Id; 2]) -> bool {
        self.0.lookup(if is_sum { Calc::add(a, b) } else { Calc::mul(a, b) }).is_some()
    }

    fn member_count(&self, class: Id) -> usize {
        self.0.nodes(class).map(black_box).count()
    }

    fn unite(&mut self, left: Id, right: Id) {
        self.0.union(left, right).unwrap();
    }

    fn settle(&mut self) -> usize {
        self.0.class_count()
    }

    fn search(&self, pattern: &str, times: usize) -> usize {
        let pattern = Pattern::parse(&Calc, pattern).unwrap();
        (0..times).map(|_| pattern.search(black_box(&self.0)).len()).sum()
    }

    fn extract(&self, roots: &[Id]) -> usize {
        roots.iter().map(|&root| self.0.extract(root).operands().len()).sum()
    }

    fn simplify_each(texts: &[String]) -> Round {
        let optimizer = Optimizer::new(&Identities);
        let simplify = |text: &String| {
            let mut egraph = EGraph::new(&Calc);
            let root = egraph.add_str(text).unwrap();
            egraph.saturate(&optimizer).unwrap();
            egraph.extract(root).to_string().len()
        };
        timed(|| texts.iter().map(simplify).sum())
    }

    fn read(rules: &[[String; 3]]) -> Self::Rules {
        let mut loaded = Rewrites::new(&SymbolLang);
        for [name, left, right] in rules {
            loaded.add(name, left, right).unwrap();
        }
        loaded
    }

    fn run_once(rules: &Rewrites, term: &str) -> usize {
        let mut egraph = EGraph::new(rules);
        egraph.add_str(term).unwrap();
        egraph.saturate(&Optimizer::new(rules).max_iterations(1)).unwrap();
        egraph.node_count()
    }
}

impl Library for EggGraph {
    type Id = egg::Id;
    type Rules = Vec<egg::Rewrite<egg::SymbolLang, ()>>;

    fn number(&mut self, value: i64) -> egg::Id {
        self.add(EggCalc::Num(value))
    }

    fn binary(&mut self, is_sum: bool, operands: [egg::Id; 2]) -> egg::Id {
        self.add(if is_sum { EggCalc::Add(operands) } else { EggCalc::Mul(operands) })
    }

    fn unary(&mut self, is_rare: bool, a: egg::Id) -> egg::Id {
        self.add(if is_rare { EggCalc::Rare(a) } else { EggCalc::Next(a) })
    }

    fn has_binary(&self, is_sum: bool, operands: [egg::Id; 2]) -> bool {
        self.lookup(if is_sum { EggCalc::Add(operands) } else { EggCalc::Mul(operands) }).is_some()
    }

    fn member_count(&self, class: egg::Id) -> usize {
        self[class].iter().map(black_box).count()
    }

    fn unite(&mut self, left: egg::Id, right: egg::Id) {
        self.union(left, right);
    }

    fn settle(&mut self) -> usize {
        self.rebuild();
        self.number_of_classes()
    }

    fn search(&self, pattern: &str, times: usize) -> usize {
        let pattern: egg::Pattern<EggCalc> = pattern.parse().unwrap();
        (0..times).map(|_| egg::Searcher::n_matches(&pattern, black_box(self))).sum()
    }

    fn extract(&self, roots: &[egg::Id]) -> usize {
        let extractor = egg::Extractor::new(self, egg::AstSize);
        let best = roots.iter().map(|&root| extractor.find_best(root).1);
        best.map(|term| egg::Language::len(&term[term.root()])).sum()
    }

    fn simplify_each(texts: &[String]) -> Round {
        let rules: [egg::Rewrite<EggCalc, ()>; 5] = [
            egg::rewrite!("swap(add)"; "(+ ?a ?b)" => "(+ ?b ?a)"),
            egg::rewrite!("swap(mul)"; "(* ?a ?b)" => "(* ?b ?a)"),
            egg::rewrite!("add_zero"; "(+ ?a 0)" => "?a"),
            egg::rewrite!("mul_zero"; "(* ?a 0)" => "0"),
            egg::rewrite!("mul_one"; "(* ?a 1)" => "?a"),
        ];
        let simplify = |text: &String| {
            let runner = egg::Runner::default().with_scheduler(egg::SimpleScheduler);
            let runner = runner.with_expr(&text.parse().unwrap()).run(&rules);
            let extractor = egg::Extractor::new(&runner.egraph, egg::AstSize);
            extractor.find_best(runner.roots[0]).1.to_string().len()
        };
        timed(|| texts.iter().map(simplify).sum())
    }

    fn read(rules: &[[String; 3]]) -> Self::Rules {
        let pattern = |text: &str| text.parse::<egg::Pattern<egg::SymbolLang>>().unwrap();
        let rule = |[name, left, right]: &[String; 3]| {
            egg::Rewrite::new(name, pattern(left), pattern(right)).unwrap()
        };
        rules.iter().map(rule).collect()
    }

    fn run_once(rules: &Self::Rules, term: &str) -> usize {
        let runner = egg::Runner::default().with_scheduler(egg::SimpleScheduler).with_iter_limit(1);
        let runner = runner.with_expr(&term.parse().unwrap());
        runner.run(rules).egraph.total_number_of_nodes()
    }
}

fn with_leaves<L: Library>() -> (L, Vec<L::Id>) {
    let mut graph = L::default();
    let ids = (0..LEAVES as i64).map(|value| graph.number(value)).collect();
    (graph, ids)
}

fn grow<L: Library>(graph: &mut L, ids: &mut Vec<L::Id>, operands: &[[usize; 2]]) {
    for &pair in operands {
        ids.push(graph.binary(ids.len() % 2 == 0, pair.map(|operand| ids[operand])));
    }
}

fn grown<L: Library>() -> (L, Vec<L::Id>) {
    let (mut graph, mut ids) = with_leaves::<L>();
    grow(&mut graph, &mut ids, &operands());
    graph.settle();
    (graph, ids)
}

/// egg must rebuild before it can search, which is left out of its time here.
fn add<L: Library>() -> Round {
    let ((mut graph, mut ids), operands) = (with_leaves::<L>(), operands());
    let (time, _) = timed(|| (grow(&mut graph, &mut ids, &operands), 0).1);
    (time, graph.settle())
}

fn add_numbers<L: Library>() -> Round {
    let mut graph = L::default();
    let (time, _) = timed(|| (0..NODES as i64).map(|value| black_box(graph.number(value))).count());
    (time, graph.settle())
}

/// Every other lookup fails.
fn lookup<L: Library>() -> Round {
    let (graph, ids) = grown::<L>();
    let queries: Vec<_> = operands().iter().map(|pair| pair.map(|operand| ids[operand])).collect();
    timed(|| queries.iter().filter(|&&pair| graph.has_binary(true, pair)).count())
}

fn add_then_nodes<L: Library>() -> Round {
    let mut graph = L::default();
    let mut last = graph.number(0);
    let step = |_| {
        last = graph.unary(false, last);
        graph.member_count(last)
    };
    timed(|| (0..NODES).map(step).sum())
}

/// egg rebuilds once at the end, and ematch after each union.
fn union<L: Library>() -> Round {
    let ((mut graph, ids), mut random) = (grown::<L>(), numbers(2));
    timed(|| {
        (0..NODES / 10).for_each(|_| graph.unite(ids[random(NODES)], ids[random(NODES)]));
        graph.settle()
    })
}

fn search<L: Library>() -> Round {
    let (mut graph, ids) = grown::<L>();
    ids.iter().step_by(NODES / 10).for_each(|&id| _ = graph.unary(true, id));
    graph.settle();
    timed(|| graph.search("(rare (+ ?a ?b))", 2000))
}

/// Every node but the leaves is a match.
fn search_all<L: Library>() -> Round {
    let (graph, _) = grown::<L>();
    timed(|| graph.search("(+ ?a ?b)", 1) + graph.search("(* ?a ?b)", 1))
}

fn extract<L: Library>() -> Round {
    let (graph, ids) = grown::<L>();
    let roots: Vec<_> = ids.into_iter().step_by(50).collect();
    timed(|| graph.extract(&roots))
}

fn tiny_graphs<L: Library>() -> Round {
    let texts = (0..2000).map(|n| format!("(+ (* x{n} 1) (* (+ y {n}) (+ 0 {})))", n % 3));
    L::simplify_each(&texts.collect::<Vec<_>>())
}

/// Rules as a synthesiser finds them: small random terms over a few ops and three variables.
fn random_rules() -> Vec<[String; 3]> {
    fn term(text: &mut String, depth: usize, random: &mut impl FnMut(usize) -> usize) {
        let _ = write!(text, "({}", ["+", "-", "*", "/", "min", "max", "and", "or"][random(8)]);
        for _ in 0..2 {
            text.push(' ');
            match random(6) {
                0..3 if depth > 0 => term(text, depth - 1, random),
                choice => text.push_str(["?a", "?b", "?c", "?a", "0", "1"][choice]),
            }
        }
        text.push(')');
    }
    let (mut random, mut rules) = (numbers(3), Vec::new());
    while rules.len() < 500 {
        let (mut left, mut right) = (String::new(), String::new());
        term(&mut left, 2, &mut random);
        term(&mut right, 1, &mut random);
        if ["?a", "?b", "?c"].iter().all(|name| left.contains(name) || !right.contains(name)) {
            rules.push([format!("rule{}", rules.len()), left, right]);
        }
    }
    rules
}

fn read_rules<L: Library>() -> Round {
    let rules = random_rules();
    timed(|| (black_box(L::read(&rules)), rules.len()).1)
}

/// ematch plans the rules that match before the first search, and egg has no such stage.
fn load_rules<L: Library>() -> Round {
    let rules = random_rules();
    timed(|| L::run_once(&L::read(&rules), &rules[0][1].replace('?', "")))
}

/// A name, the number of calls in a round, and a round of ematch and of egg.
type Case = (&'static str, usize, [fn() -> Round; 2]);

const CASES: [Case; 21] = [
    ("add", NODES - LEAVES, [add::<Ours>, add::<EggGraph>]),
    ("add a number", NODES, [add_numbers::<Ours>, add_numbers::<EggGraph>]),
    ("lookup", NODES - LEAVES, [lookup::<Ours>, lookup::<EggGraph>]),
    ("add, then nodes", NODES, [add_then_nodes::<Ours>, add_then_nodes::<EggGraph>]),
    ("union", NODES / 10, [union::<Ours>, union::<EggGraph>]),
    ("search for a rare op", 2000, [search::<Ours>, search::<EggGraph>]),
    (
        "search, for each of many matches",
        NODES - LEAVES,
        [search_all::<Ours>, search_all::<EggGraph>],
    ),
    ("extract, of many roots", NODES / 50, [extract::<Ours>, extract::<EggGraph>]),
    ("a tiny graph", 2000, [tiny_graphs::<Ours>, tiny_graphs::<EggGraph>]),
    ("read a rule, of 500", 500, [read_rules::<Ours>, read_rules::<EggGraph>]),
    ("load a rule, of 500, and run it once", 500, [load_rules::<Ours>, load_rules::<EggGraph>]),
    ("rule with a condition on facts", sums::NODES, [sums::on_facts, sums::egg_on_facts]),
    ("rule with a condition on nodes", sums::NODES, [sums::on_nodes, sums::egg_on_nodes]),
    ("rule with a condition on constants", sums::NODES, [sums::on_constants, sums::egg_on_nodes]),
    ("rule with a right side in Rust", sums::NODES, [sums::in_rust, sums::egg_in_rust]),
    ("rule under egg's back-off", sums::NODES, [sums::with_backoff, sums::egg_with_backoff]),
    ("rule made at run time, with `when`", sums::NODES, [sums::when, sums::egg_when]),
    ("rule made at run time, computed", sums::NODES, [sums::computed, sums::egg_in_rust]),
    ("fold by an analysis", constants::SUMS, [constants::by_analysis, constants::egg_by_analysis]),
    ("fold by a rule", constants::SUMS, [constants::by_rule, constants::egg_by_rule]),
    (
        "paths, by a rule with two roots",
        paths::PATHS,
        [paths::by_two_roots, paths::egg_by_multi_pattern],
    ),
];

fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let is_wanted =
        |case: &&Case| wanted.is_empty() || wanted.iter().any(|it| case.0.starts_with(it));
    if !CASES.iter().any(|case| is_wanted(&case)) {
        eprintln!("usage: calls [CASE...], with cases from {:?}", CASES.map(|case| case.0));
        return ExitCode::FAILURE;
    }
    println!("| Call | ematch, ns | egg, ns | Ratio |\n| --- | --: | --: | --: |");
    for &(name, calls, sides) in CASES.iter().filter(is_wanted) {
        let rounds: Vec<[Round; 2]> = (0..ROUNDS).map(|_| sides.map(|side| side())).collect();
        if let Some([ours, theirs]) = rounds.iter().find(|[ours, theirs]| ours.1 != theirs.1) {
            eprintln!("{name}: ematch gave {}, and egg {}", ours.1, theirs.1);
            return ExitCode::FAILURE;
        }
        let fastest =
            |side: usize| rounds.iter().map(|round| round[side].0).min().unwrap_or_default();
        let [ours, theirs] = [0, 1].map(|side| fastest(side).as_nanos() as f64 / calls as f64);
        println!("| {name} | {ours:.0} | {theirs:.0} | {:.2} |", ours / theirs);
    }
    ExitCode::SUCCESS
}
