use ematch::Module;
use ematch_runtime::program::stored::graph_sizes;

fn classes_and_nodes(text: &str) -> Vec<(usize, usize)> {
    graph_sizes(&Module::parse(text).unwrap()).iter().map(|it| (it.classes, it.nodes)).collect()
}

#[test]
fn a_member_is_no_class_unless_it_has_another_use() {
    let graph = |yielded| {
        format!(
            r#"%0 = equivalence.graph -> (i32) {{
              %a, %unused = "test.pair"() : () -> (i32, i32)
              %b = arith.constant 1 : i32
              %c = equivalence.class %a, %b : i32
              equivalence.yield {yielded} : i32
            }}"#
        )
    };
    assert_eq!(classes_and_nodes(&graph("%c")), [(2, 3)]);
    assert_eq!(classes_and_nodes(&graph("%a")), [(3, 3)]);
}

#[test]
fn an_inner_graph_comes_first_and_counts_in_the_outer_one() {
    let text = "
        func.func @f(%x: i32) -> i32 {
          %0 = equivalence.graph -> (i32) {
            %c = equivalence.class %x : i32
            %inner = equivalence.graph -> (i32) {
              %square = arith.muli %c, %c : i32
              %d = equivalence.class %square leader %c : i32
              equivalence.yield %d : i32
            }
            equivalence.yield %inner : i32
          }
          return %0 : i32
        }";
    assert_eq!(classes_and_nodes(text), [(1, 1), (3, 2)]);
}
