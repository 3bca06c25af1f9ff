//! All paths along a line of edges, by a rule with two roots. In egg that is a multi-pattern.

use egg::multi_rewrite;
use ematch::{EGraph, Optimizer};

use crate::{Round, timed};

const EDGES: usize = 60;
pub const PATHS: usize = EDGES * (EDGES + 1) / 2;

ematch::language! {
    enum Fact {
        vertex { number: i64 };
        yes;
        edge(from, to);
        path(from, to);
    }
}

ematch::patterns! {
    struct Reach;
    language Fact;

    pattern one_edge {
        let only = edge(a, b);
        rewrite only { union yes, path(a, b); }
    }
    pattern one_more {
        let start = path(a, b);
        let _last = edge(b, c);
        rewrite start { union yes, path(a, c); }
    }
}

egg::define_language! {
    enum EggFact {
        Vertex(i64),
        "yes" = Yes,
        "edge" = Edge([egg::Id; 2]),
        "path" = Path([egg::Id; 2]),
    }
}

fn edges() -> impl Iterator<Item = String> {
    (0..EDGES).map(|from| format!("(edge {from} {})", from + 1))
}

pub fn by_two_roots() -> Round {
    let (mut egraph, optimizer) = (EGraph::new(&Reach), Optimizer::new(&Reach));
    let optimizer = optimizer.max_iterations(2 * EDGES);
    edges().for_each(|edge| _ = egraph.add_str(&edge).unwrap());
    timed(|| {
        egraph.saturate(&optimizer).unwrap();
        egraph.node_count()
    })
}

pub fn egg_by_multi_pattern() -> Round {
    let rules: [egg::Rewrite<EggFact, ()>; 2] = [
        multi_rewrite!("one_edge"; "?e = (edge ?a ?b)" => "?p = yes, ?p = (path ?a ?b)"),
        multi_rewrite!("one_more"; "?p = (path ?a ?b), ?e = (edge ?b ?c)" => "?p = (path ?a ?c)"),
    ];
    let runner = egg::Runner::default().with_scheduler(egg::SimpleScheduler);
    let runner = runner.with_iter_limit(2 * EDGES);
    let mut runner = edges().fold(runner, |runner, edge| runner.with_expr(&edge.parse().unwrap()));
    timed(|| {
        runner = std::mem::take(&mut runner).run(&rules);
        runner.egraph.total_number_of_nodes()
    })
}
