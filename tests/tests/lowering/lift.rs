//! Which hand-written matchers are trees.

use ematch_runtime::pattern::lift;

use crate::read::with_matcher;
use crate::support::read_pdl_interp;
use crate::world::assert_lifts;

fn matcher(blocks: &str) -> ematch_runtime::pattern::pdl_interp::Program {
    let record =
        "pdl_interp.record_match @rewriters::@r(%root : !pdl.operation) : benefit(1), loc([])";
    read_pdl_interp(&with_matcher(&blocks.replace("RECORD", record)))
}

#[test]
fn a_switch_on_counts_with_a_repeated_case_lifts() {
    let blocks = r#"
        pdl_interp.switch_operand_count of %root to dense<[1, 2, 1]> : vector<3xi32>
          (^one, ^after, ^never) -> ^after
      ^never:
        RECORD -> ^end
      ^one:
        RECORD -> ^after
      ^after:
        RECORD -> ^end"#;
    assert!(assert_lifts(&matcher(blocks), 20) > 20);
}

#[test]
fn a_match_that_skips_the_alternative_does_not_lift() {
    let blocks = r#"
        pdl_interp.check_operation_name of %root is "t.a" -> ^then, ^else
      ^then:
        RECORD -> ^end
      ^else:
        RECORD -> ^end"#;
    assert_eq!(lift(&matcher(blocks)), None);
}

#[test]
fn leaving_a_loop_early_does_not_lift() {
    let blocks = r#"
        %values = pdl_interp.get_operands of %root : !pdl.range<value>
        pdl_interp.foreach %value : !pdl.value in %values {
          RECORD -> ^stop
        ^stop:
          pdl_interp.finalize
        } -> ^end"#;
    assert_eq!(lift(&matcher(blocks)), None);
}

#[test]
fn using_the_result_of_a_failed_constraint_does_not_lift() {
    let blocks = r#"
        %t = pdl_interp.apply_constraint "f"(%root : !pdl.operation) : !pdl.type -> ^yes, ^either
      ^yes:
        RECORD -> ^either
      ^either:
        pdl_interp.check_type %t is i32 -> ^last, ^end
      ^last:
        RECORD -> ^end"#;
    assert_eq!(lift(&matcher(blocks)), None);
}
