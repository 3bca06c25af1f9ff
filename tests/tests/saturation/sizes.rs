//! Graphs that are deep, wide or larger than a cache.

use std::fmt::Write;

use ematch::{Optimizer, Stop};

use crate::problem::{module, rules};

/// Two towers of `f`, over `a` and over `b`. With `is_reversed`, each op precedes its operand.
fn towers(depth: usize, is_reversed: bool) -> String {
    let mut levels: Vec<usize> = (1..=depth).collect();
    if is_reversed {
        levels.reverse();
    }
    let mut text = "%r:2 = equivalence.graph -> (i32, i32) {\n".to_owned();
    for tower in ["a", "b"] {
        writeln!(text, "%{tower}0 = \"t.{tower}\"() : () -> i32").unwrap();
        for level in &levels {
            writeln!(text, "%{tower}{level} = \"t.f\"(%{tower}{}) : (i32) -> i32", level - 1)
                .unwrap();
        }
    }
    text + &format!("equivalence.yield %a{depth}, %b{depth} : i32, i32\n}}")
}

fn assert_towers_merge(depth: usize, is_reversed: bool) {
    let work = move || {
        let mut module = module(&towers(depth, is_reversed));
        let report = Optimizer::new(&rules("same: a => b")).saturate_in_place(&mut module).unwrap();
        assert_eq!(
            (report.stop(), report.graphs()[0].size().classes()),
            (Stop::Saturated, depth + 1)
        );
        assert_eq!(module.to_string().matches("\"t.f\"").count(), depth);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn one_union_climbs_a_deep_chain_in_either_order() {
    assert_towers_merge(20_000, false);
    assert_towers_merge(20_000, true);
}

#[test]
#[ignore = "slow without optimisation"]
fn one_union_climbs_a_chain_a_million_deep() {
    assert_towers_merge(1_000_000, true);
}

#[test]
fn a_limit_cuts_a_large_graph_alike_on_any_threads_and_with_statistics() {
    let rules = rules("left: (f ?x ?y) => (f (g ?x ?y) ?y)\nright: (g ?x ?y) => (g ?y (f ?y ?x))");
    let module = crate::problem::program(&["(f a b)"]);
    let limits = [(400_000, usize::MAX, Stop::MaxNodes), (usize::MAX, 50_000, Stop::MaxSearch)];
    for (nodes, visits, stop) in limits {
        let reports = [(1, false), (2, false), (1, true)].map(|(threads, counts)| {
            let optimizer = Optimizer::new(&rules).max_nodes(nodes).max_search(visits);
            let optimizer = optimizer.max_iterations(100).threads(threads).count_rules(counts);
            optimizer.saturate(&module).unwrap().report().clone()
        });
        assert_eq!(reports[0].to_json(), reports[1].to_json());
        let sizes = reports.map(|report| {
            assert_eq!(report.stop(), stop);
            let iterations = report.graphs()[0].iterations().iter();
            Vec::from_iter(iterations.map(|it| (it.classes(), it.nodes())))
        });
        assert!(sizes[0].last().unwrap().1 > 100_000, "{:?}", sizes[0]);
        assert_eq!([&sizes[1], &sizes[2]], [&sizes[0]; 2]);
    }
}

#[test]
fn an_op_with_many_operands_is_congruent_to_its_twin() {
    let wide = |last: &str| {
        let (operands, types) = ("%x, ".repeat(9_999), "i32, ".repeat(9_999));
        format!("\"t.wide\"({operands}{last}) : ({types}i32) -> i32")
    };
    let module = module(&format!(
        "func.func @f(%x: i32) -> (i32, i32) {{
           %a = \"t.a\"() : () -> i32
           %b = \"t.b\"() : () -> i32
           %0 = {}
           %1 = {}
           return %0, %1 : i32, i32
         }}",
        wide("%a"),
        wide("%b"),
    ));
    let saturated = Optimizer::new(&rules("same: a => b")).saturate(&module).unwrap();
    assert_eq!(saturated.are_equal(0, [0, 1]), Some(true));
    assert_eq!(saturated.report().graphs()[0].size().nodes(), 4);
}

#[test]
fn a_value_that_many_graphs_hand_on_keeps_its_class() {
    let mut text = "func.func @f() -> (i32, i32) {\n".to_owned();
    let graph = |result: &str, body: &str| format!("{result} = equivalence.graph {body} }}\n");
    text += &graph("%v0", "-> (i32) { %a = \"t.a\"() : () -> i32 equivalence.yield %a : i32");
    for link in 0..5000 {
        let body = format!("-> (i32) {{ equivalence.yield %v{link} : i32");
        text += &graph(&format!("%v{}", link + 1), &body);
    }
    let last = "-> (i32) { %f = \"t.f\"(%v5000) : (i32) -> i32 equivalence.yield %f : i32";
    text += &(graph("%r", last) + "return %r, %v0 : i32, i32\n}");
    let rules = rules("drop: (f a) => a");
    let saturated = Optimizer::new(&rules).saturate(&module(&text)).unwrap();
    assert_eq!(saturated.report().graphs()[0].size().classes(), 1);
}
