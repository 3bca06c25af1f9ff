//! egg on a chain of matrix products, with the two rules by which ematch regroups one.
//!
//! The arguments are the sizes of the matrices. It prints the fewest multiplications that it finds.

use std::time::Duration;

use egg::{
    Analysis, Applier, CostFunction, DidMerge, EGraph, Extractor, Id, Language, Pattern,
    PatternAst, Rewrite, Runner, SimpleScheduler, StopReason, Subst, Symbol, Var, define_language,
};
use ematch_benches::Result;

define_language! {
    enum Chain {
        // Two factors, and what their product is added to.
        "matmul" = Product([Id; 3]),
        // Rows and columns, and for a matrix also its number.
        "zeros" = Zeros([Id; 2]),
        "matrix" = Matrix([Id; 3]),
        Number(u64),
    }
}

/// The classes of the numbers of rows and of columns, unless a class is a number itself.
#[derive(Default)]
struct Shapes;

impl Analysis<Chain> for Shapes {
    type Data = Option<[Id; 2]>;

    fn make(egraph: &mut EGraph<Chain, Self>, node: &Chain, _: Id) -> Self::Data {
        match *node {
            Chain::Product([_, _, sum]) => egraph[sum].data,
            Chain::Zeros([rows, columns]) | Chain::Matrix([rows, columns, _]) => {
                Some([rows, columns])
            }
            Chain::Number(_) => None,
        }
    }

    fn merge(&mut self, _: &mut Self::Data, _: Self::Data) -> DidMerge {
        DidMerge(false, false)
    }
}

fn shape(egraph: &EGraph<Chain, Shapes>, class: Id) -> [Id; 2] {
    egraph[class].data.expect("a factor is a matrix")
}

fn product_from_zero(egraph: &mut EGraph<Chain, Shapes>, left: Id, right: Id) -> Id {
    let zeros = egraph.add(Chain::Zeros([shape(egraph, left)[0], shape(egraph, right)[1]]));
    egraph.add(Chain::Product([left, right, zeros]))
}

struct Regroup {
    variables: [Var; 4],
    to_the_right: bool,
}

impl Applier<Chain, Shapes> for Regroup {
    fn apply_one(
        &self,
        egraph: &mut EGraph<Chain, Shapes>,
        root: Id,
        found: &Subst,
        _: Option<&PatternAst<Chain>>,
        _: Symbol,
    ) -> Vec<Id> {
        let [a, b, c, sum] = self.variables.map(|it| found[it]);
        let operands = match self.to_the_right {
            true => [a, product_from_zero(egraph, b, c), sum],
            false => [product_from_zero(egraph, a, b), c, sum],
        };
        let new = egraph.add(Chain::Product(operands));
        if egraph.union(root, new) { vec![root] } else { Vec::new() }
    }
}

struct Multiplications<'a>(&'a EGraph<Chain, Shapes>);

impl CostFunction<Chain> for Multiplications<'_> {
    type Cost = u64;

    fn cost<C: FnMut(Id) -> u64>(&mut self, node: &Chain, mut cost_of: C) -> u64 {
        let &Chain::Product([left, right, _]) = node else { return 0 };
        let size = |class: Id| match self.0[class].nodes[0] {
            Chain::Number(size) => size,
            _ => unreachable!("a size is a number"),
        };
        let ([rows, inner], [_, columns]) = (shape(self.0, left), shape(self.0, right));
        node.fold(size(rows) * size(inner) * size(columns), |sum, child| sum + cost_of(child))
    }
}

fn main() -> Result {
    let mut egraph = EGraph::<Chain, Shapes>::default();
    let mut sizes = Vec::new();
    for argument in std::env::args().skip(1) {
        sizes.push(egraph.add(Chain::Number(argument.parse()?)));
    }
    let mut root = None;
    for (pair, number) in sizes.windows(2).zip(0..) {
        let number = egraph.add(Chain::Number(number));
        let matrix = egraph.add(Chain::Matrix([pair[0], pair[1], number]));
        root = Some(root.map_or(matrix, |left| product_from_zero(&mut egraph, left, matrix)));
    }
    let root = root.ok_or("usage: egg_chain SIZE SIZE...")?;

    let variables = ["?a", "?b", "?c", "?sum"].map(|it| it.parse().expect("it is a variable"));
    let mut rules = Vec::new();
    for (name, left_side, to_the_right) in [
        ("right", "(matmul (matmul ?a ?b (zeros ?m ?n)) ?c ?sum)", true),
        ("left", "(matmul ?a (matmul ?b ?c (zeros ?m ?n)) ?sum)", false),
    ] {
        let left_side: Pattern<Chain> = left_side.parse()?;
        rules.push(Rewrite::new(name, left_side, Regroup { variables, to_the_right })?);
    }
    let runner = Runner::<Chain, Shapes>::default()
        .with_egraph(egraph)
        .with_scheduler(SimpleScheduler)
        .with_node_limit(usize::MAX)
        .with_iter_limit(usize::MAX)
        .with_time_limit(Duration::MAX)
        .run(&rules);
    if !matches!(runner.stop_reason, Some(StopReason::Saturated)) {
        return Err(format!("egg stopped early: {:?}", runner.stop_reason).into());
    }
    println!(
        "{}",
        Extractor::new(&runner.egraph, Multiplications(&runner.egraph)).find_best_cost(root)
    );
    Ok(())
}
