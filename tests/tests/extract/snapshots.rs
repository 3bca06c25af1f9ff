//! E-graphs as JSON and as DOT.

use ematch::extract::{Selection, Snapshot};
use ematch::{Costs, Module};

fn snapshot() -> Snapshot {
    let text = r#"func.func @f(%x: i32) -> i32 {
        %r = equivalence.graph -> (i32) {
          %two = arith.constant 2 : i32
          %product = arith.muli %x, %two : i32
          %sum = arith.addi %x, %x : i32
          %class = equivalence.class %product, %sum : i32
          "test.a\"]; b -> c [\\"(%class) : (i32) -> ()
          equivalence.yield %class : i32
        }
        return %r : i32
      }"#;
    Snapshot::of(&Module::parse(text).unwrap(), &Costs::default().with("test.*", 10))
}

#[test]
fn json_is_read_back_with_its_costs_and_roots() {
    let problem = Snapshot::from_json("f.json", &snapshot().to_json()).unwrap().to_problem();
    let graph = problem.graph();
    assert_eq!((graph.class_count(), graph.node_count()), (4, 5));
    assert_eq!(problem.dag_cost(&Selection::sharing(graph, problem.roots())), Some(2.0 + 10.0));
}

#[test]
fn a_name_stays_text_in_dot() {
    let dot = snapshot().to_dot();
    assert!(dot.contains(r#"[label="test.a\"]; b -> c [\\"]"#), "{dot}");
    assert_eq!(dot.matches("subgraph cluster_").count(), 4);
}

#[test]
fn faults_in_json_are_errors() {
    let graph = |node: &str, root: &str| {
        format!(
            r#"{{"root_eclasses": ["{root}"], "nodes": {{"n": {{"op": "+", "eclass": "c", {node}}}}}}}"#
        )
    };
    for (text, column, message) in [
        (graph(r#""children": ["m"]"#, "c"), 36, "the child 'm', which is no node"),
        (graph(r#""cost": -1"#, "c"), 36, "must be at least 0"),
        (graph(r#""cost": 1"#, "d"), 2, "the root 'd' is the class of no node"),
        (graph(r#""cost": "#, "c"), 76, "expected value"),
    ] {
        let error = Snapshot::from_json("f.json", &text).unwrap_err();
        assert!(error.message().contains(message), "{error}");
        assert_eq!(error.line_and_column(), Some((1, column)), "{error}");
    }
}
