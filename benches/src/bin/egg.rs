//! egg as an engine, at its fastest: a node is a few integers, and the loop does only what
//! `Runner` with `SimpleScheduler` must, without its checks and records. Under a node limit it
//! is `Runner` itself, with its default scheduler.

use std::time::Duration;

use egg::{
    AstSize, EGraph, ENodeOrVar, Extractor, Id, Language, PatternAst, Rewrite, Runner, Searcher,
    Var,
};
use ematch_benches::problem::{Graph, Pattern, Problem, Symbol};
use ematch_benches::{Job, Measurement, Result, timed};

const ARITY_BITS: u32 = 4;

/// A symbol and its arity in one word, and up to `N` children inline.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Node<const N: usize> {
    head: u32,
    children: [Id; N],
}

impl<const N: usize> Node<N> {
    fn new(symbol: u32, operands: impl ExactSizeIterator<Item = Id>) -> Self {
        let head = symbol << ARITY_BITS | operands.len() as u32;
        let mut children = [Id::default(); N];
        children.iter_mut().zip(operands).for_each(|(child, operand)| *child = operand);
        Self { head, children }
    }

    fn arity(&self) -> usize {
        N.min(self.head as usize % (1 << ARITY_BITS))
    }
}

impl<const N: usize> Language for Node<N> {
    type Discriminant = u32;

    fn discriminant(&self) -> u32 {
        self.head
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head
    }

    fn children(&self) -> &[Id] {
        &self.children[..self.arity()]
    }

    fn children_mut(&mut self) -> &mut [Id] {
        let arity = self.arity();
        &mut self.children[..arity]
    }
}

/// The two sides of a rule.
type Rule<const N: usize> = [egg::Pattern<Node<N>>; 2];

fn main() -> Result {
    let job = Job::from_arguments()?;
    if let Some(name) = &job.rules {
        return ematch_benches::rules_in_rust::egg::run(name, &job)?.print();
    }
    let problem = Problem::read(&job)?;
    let arities = problem.symbols.iter().map(|symbol| match symbol {
        Symbol::Operator(arity) => *arity,
        Symbol::Leaf => 0,
    });
    match arities.max().unwrap_or(0) {
        0..=2 => run::<2>(&job, &problem).print(),
        3 => run::<3>(&job, &problem).print(),
        4 => run::<4>(&job, &problem).print(),
        5..=6 => run::<6>(&job, &problem).print(),
        7..=15 => run::<15>(&job, &problem).print(),
        _ => Err("an operator has more than 15 operands".into()),
    }
}

fn run<const N: usize>(job: &Job, problem: &Problem) -> Measurement {
    let rules = problem.rules.iter().map(|rule| [&rule.lhs, &rule.rhs].map(compile));
    let rules: Vec<Rule<N>> = rules.collect();
    let rewrites: Vec<_> = rules.iter().enumerate().map(rewrite).collect();
    let mut measurement = Measurement::new(job);
    let mut tree_size = 0_usize;
    for graph in &problem.graphs {
        let (mut egraph, roots) = measurement.time(|| import(graph));
        let (mut sizes, mut changed) = (Vec::new(), job.max_nodes.is_none());
        if let Some(max_nodes) = job.max_nodes {
            let runner = Runner::default().with_egraph(egraph).with_node_limit(max_nodes);
            let runner = runner.with_iter_limit(job.iterations).with_time_limit(Duration::MAX);
            egraph = measurement.time(|| runner.run(&rewrites)).egraph;
            sizes.push((egraph.number_of_classes(), egraph.total_number_of_nodes()));
        }
        while changed && sizes.len() < job.iterations {
            changed = measurement.time(|| iterate(&mut egraph, &rules));
            sizes.push((egraph.number_of_classes(), egraph.total_number_of_nodes()));
        }
        measurement.add_graph(&sizes);
        measurement.note_peak_memory();
        if job.extract {
            let seconds = measurement.extraction_seconds.get_or_insert(0.0);
            let extractor = timed(seconds, || Extractor::new(&egraph, AstSize));
            let sizes = roots.iter().map(|&root| extractor.find_best_cost(root));
            tree_size = sizes.fold(tree_size, usize::saturating_add);
        }
    }
    measurement.tree_size = (job.extract && tree_size < usize::MAX).then_some(tree_size as u64);
    measurement
}

fn compile<const N: usize>(pattern: &Pattern) -> egg::Pattern<Node<N>> {
    fn add<const N: usize>(ast: &mut PatternAst<Node<N>>, pattern: &Pattern) -> Id {
        let node = match pattern {
            Pattern::Variable(number) => ENodeOrVar::Var(Var::from_u32(*number)),
            Pattern::Node(symbol, operands) => {
                ENodeOrVar::ENode(Node::new(*symbol, operands.iter().map(|it| add(ast, it))))
            }
        };
        ast.add(node)
    }
    let mut ast = PatternAst::default();
    add(&mut ast, pattern);
    egg::Pattern::new(ast)
}

fn rewrite<const N: usize>((number, [lhs, rhs]): (usize, &Rule<N>)) -> Rewrite<Node<N>, ()> {
    Rewrite::new(number.to_string(), lhs.clone(), rhs.clone()).expect("a rule binds what it uses")
}

fn import<const N: usize>(graph: &Graph) -> (EGraph<Node<N>, ()>, Vec<Id>) {
    let mut egraph = EGraph::default();
    let mut ids = Vec::with_capacity(graph.nodes.len());
    for (symbol, operands) in &graph.nodes {
        ids.push(egraph.add(Node::new(*symbol, operands.iter().map(|&operand| ids[operand]))));
    }
    egraph.rebuild();
    (egraph, graph.roots.iter().map(|&root| ids[root]).collect())
}

/// Finds all matches, applies them and rebuilds. Says whether anything changed.
fn iterate<const N: usize>(egraph: &mut EGraph<Node<N>, ()>, rules: &[Rule<N>]) -> bool {
    let matches: Vec<_> = rules.iter().map(|[lhs, _]| lhs.search(egraph)).collect();
    let (mut changed, name) = (false, egg::Symbol::from("rule"));
    for ([_, rhs], matches) in rules.iter().zip(matches) {
        changed |= !egg::Applier::apply_matches(rhs, egraph, &matches, name).is_empty();
    }
    egraph.rebuild();
    changed
}
