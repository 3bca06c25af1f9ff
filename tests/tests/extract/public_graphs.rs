//! The extractors on graphs of extraction-gym, whose cheapest DAGs are known.

use ematch::extract::{Ilp, Problem, Selection, Snapshot};

/// The table's costs have six digits.
const TOLERANCE: f64 = 1e-5;

struct Case {
    name: String,
    problem: Problem,
    tree_greedy: f64,
    optimum: f64,
}

fn cases() -> Vec<Case> {
    let folder = ematch_tests::outside::shared("extraction");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let case = |line: &str| {
        let [name, _, _, tree_greedy, optimum] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not five columns: {line}")
        };
        Case {
            name: name.into(),
            problem: Snapshot::from_json(name, &read(name)).unwrap().to_problem(),
            tree_greedy: tree_greedy.parse().unwrap(),
            optimum: optimum.parse().unwrap(),
        }
    };
    read("costs.tsv").lines().skip(1).map(case).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn dag_extraction_closes_half_of_the_gap_to_the_optimum() {
    let mut closed = Vec::new();
    for Case { name, problem, tree_greedy, optimum } in cases() {
        let cost = problem.dag_cost(&Selection::sharing(problem.graph(), problem.roots())).unwrap();
        assert!((optimum - TOLERANCE..tree_greedy + TOLERANCE).contains(&cost), "{name}: {cost}");
        if optimum < tree_greedy {
            closed.push((tree_greedy - cost) / (tree_greedy - optimum));
        }
    }
    assert!(closed.iter().sum::<f64>() >= 0.5 * closed.len() as f64, "{closed:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn ilp_proves_the_optimum() {
    // The default solver takes too long on the larger graphs in a debug build.
    let most_nodes = if cfg!(feature = "highs") { usize::MAX } else { 300 };
    for Case { name, problem, optimum, .. } in cases() {
        if problem.graph().node_count() <= most_nodes {
            let outcome = Ilp::default().solve(problem.graph(), problem.roots());
            let cost = problem.dag_cost(outcome.selection()).unwrap();
            assert!((cost - optimum).abs() < TOLERANCE && outcome.is_optimal(), "{name}: {cost}");
        }
    }
}
