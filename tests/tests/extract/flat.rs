//! The three extractors beside a search of every selection, on small random graphs with cycles.

use ematch::extract::{ClassId, Graph, Ilp, NodeId, Selection, Trees};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

fn random_graph(seed: u64) -> (Graph, Vec<ClassId>) {
    let mut random = SmallRng::seed_from_u64(seed);
    let classes = random.random_range(2..=7);
    let mut graph = Graph::with_classes(classes);
    for class in graph.classes() {
        for _ in 0..random.random_range(1..=3) {
            let arity = [0, 1, 1, 2, 2, 3][random.random_range(0..6)];
            let children: Vec<_> = (0..arity).map(|_| random.random_range(0..classes)).collect();
            let cost = random.random_range(0..if arity == 0 { 30 } else { 6 });
            graph.add_node(class, cost, children.into_iter().map(ClassId::new));
        }
    }
    (graph, vec![ClassId::new(0), ClassId::new(1)])
}

/// Every way to choose one member of each class.
fn all_choices(graph: &Graph) -> Vec<Vec<NodeId>> {
    graph.classes().fold(vec![Vec::new()], |starts, class| {
        let members = graph.nodes().filter(|&node| graph.class(node) == class);
        members.flat_map(|it| starts.iter().map(move |start| [start, &[it][..]].concat())).collect()
    })
}

/// The nodes of a class's tree, unless it has a cycle.
fn tree(graph: &Graph, choice: &[NodeId], class: ClassId, depth: usize) -> Option<Vec<NodeId>> {
    let node = *choice.get(class.index()).filter(|_| depth < choice.len())?;
    graph.children(node).iter().try_fold(vec![node], |nodes, &child| {
        Some([nodes, tree(graph, choice, child, depth + 1)?].concat())
    })
}

fn total(graph: &Graph, nodes: &[NodeId]) -> u128 {
    nodes.iter().map(|&node| u128::from(graph.cost(node))).sum()
}

fn dag_cost(graph: &Graph, choice: &[NodeId], roots: &[ClassId]) -> Option<u128> {
    let trees: Option<Vec<_>> = roots.iter().map(|&root| tree(graph, choice, root, 0)).collect();
    let mut nodes = trees?.concat();
    nodes.sort_unstable();
    nodes.dedup();
    Some(total(graph, &nodes))
}

fn as_choice(graph: &Graph, selection: &Selection) -> Vec<NodeId> {
    let any = |class| graph.nodes().find(|&node| graph.class(node) == class);
    graph.classes().filter_map(|class| selection.node(class).or_else(|| any(class))).collect()
}

#[test]
fn trees_are_the_cheapest_of_all() {
    for seed in 0..300 {
        let (graph, roots) = random_graph(seed);
        let trees = Trees::new(&graph);
        let cost = |choice: &Vec<_>| Some(total(&graph, &tree(&graph, choice, roots[0], 0)?));
        let least = all_choices(&graph).iter().filter_map(cost).min();
        assert_eq!(trees.cost(roots[0]).and_then(|it| it.exact()), least, "seed {seed}");
        assert_eq!(cost(&as_choice(&graph, trees.selection())), least, "seed {seed}");
    }
}

#[test]
fn ilp_finds_the_cheapest_dag_of_all() {
    let mut with_gap = 0;
    for seed in 0..400 {
        let (graph, roots) = random_graph(seed);
        let costs = all_choices(&graph).into_iter().filter_map(|it| dag_cost(&graph, &it, &roots));
        let Some(least) = costs.min() else { continue };
        let cost = |it: &Selection| dag_cost(&graph, &as_choice(&graph, it), &roots).unwrap();
        let trees = Trees::new(&graph).into_selection();
        assert!(cost(&Selection::sharing(&graph, &roots)) <= cost(&trees), "seed {seed}");
        with_gap += usize::from(least < cost(&trees));

        // From the trees, so that the solver has work to do.
        let ilp = Ilp::default().warm_start(seed % 2 == 0);
        let outcome = ilp.solve_from(&graph, &roots, trees);
        assert_eq!((cost(outcome.selection()), outcome.is_optimal()), (least, true), "seed {seed}");
    }
    assert!(with_gap >= 20, "only {with_gap} graphs gain from sharing");
}

#[test]
fn ilp_without_time_keeps_its_start_and_claims_no_proof() {
    let mut graph = Graph::with_classes(1);
    let class = ClassId::new(0);
    let leaf = graph.add_class();
    graph.add_node(leaf, 1, []);
    graph.add_node(class, 2, []);
    graph.add_node(class, 1, [leaf]);
    let outcome = Ilp::default().time_limit(std::time::Duration::ZERO).solve(&graph, &[class]);
    assert_eq!((outcome.selection().dag_cost(&graph, &[class]), outcome.is_optimal()), (2, false));
}
