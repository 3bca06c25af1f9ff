//! The corners of `pdl` and `pdl_interp` on an e-graph.

use ematch::Natives;
use ematch_runtime::passes;
use snapbox::{assert_data_eq, str};

use crate::egraph::describe;
use crate::support::{ALWAYS, headline, interp, pure_dialects, run_passes_with};

/// The e-graph of a function of `%x: i32, %y: i32` that returns `%r`, or the error.
pub fn saturate_with(natives: Natives, rules: &str, body: &str) -> String {
    let function = format!("func.func @f(%x: i32, %y: i32) -> i32 {{ {body} return %r : i32 }}");
    let text = format!("module @patterns {{ {rules} }} module @ir {{ {function} }}");
    let mut context = passes::Context::default();
    context.natives = natives;
    let pipeline = ["equivalence-insert-graph", "ematch-saturate"];
    let output = run_passes_with(&pure_dialects(), context, &pipeline, &text);
    output.map_or_else(|error| headline(&error), |text| describe(&text))
}

pub fn saturate(rules: &str, body: &str) -> String {
    saturate_with(Natives::new(), rules, body)
}

const ROOT: &str = r#"%r = "t.root"(%x, %y) : (i32, i32) -> i32"#;

/// Saturates [`ROOT`] with a rewriter, in which `$` stands for `pdl_interp.`. Its first line is 12.
fn rewriter(body: &str) -> String {
    saturate(&interp(ALWAYS, &body.replace('$', "pdl_interp.")), ROOT)
}

/// Says that `t.FROM` equals `t.TO` on the same operands, however many operands and results.
pub fn same(from: &str, to: &str) -> String {
    format!(
        r#"pdl.pattern : benefit(1) {{
          %all = operands
          %types = types
          %old = operation "t.{from}"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
          rewrite %old {{
            %new = operation "t.{to}"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
            replace %old with %new
          }}
        }}"#
    )
}

#[test]
fn ranges_carry_any_number_of_operands_and_results() {
    let body = r#"%0:2 = "t.a"(%x, %y, %x, %y, %x) : (i32, i32, i32, i32, i32) -> (i32, i64)
                  %r = "t.a"(%0#1) : (i64) -> i32"#;
    assert_data_eq!(
        saturate(&(same("a", "b") + &same("b", "a")), body),
        str![[r#"
c0 = arg0()
c1 = arg1()
c2 = t.a(c0, c1, c0, c1, c0) : i32, i64 #0 | t.b(c0, c1, c0, c1, c0) : i32, i64 #0
c3 = t.a(c0, c1, c0, c1, c0) : i32, i64 #1 | t.b(c0, c1, c0, c1, c0) : i32, i64 #1
c4 = t.a(c3) | t.b(c3)
yield(c4)
"#]]
    );
}

#[test]
fn a_range_that_is_used_twice_is_compared_by_class() {
    let rule = r#"pdl.pattern : benefit(1) {
      %t = type
      %all = operands
      %left = operation "t.left"(%all : !pdl.range<value>) -> (%t : !pdl.type)
      %right = operation "t.right"(%all : !pdl.range<value>) -> (%t : !pdl.type)
      %l = result 0 of %left
      %r = result 0 of %right
      %root = operation "t.root"(%l, %r : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      rewrite %root { replace %root with %left }
    }"#;
    let body = r#"%a = "t.a"() : () -> i32
                  %b = "t.b"() : () -> i32
                  %0 = "t.left"(%x, %a) : (i32, i32) -> i32
                  %1 = "t.right"(%x, %b) : (i32, i32) -> i32
                  %r = "t.root"(%0, %1) : (i32, i32) -> i32"#;
    assert!(saturate(rule, body).contains("= t.left(c0, c1)\n"));
    assert_data_eq!(
        saturate(&(same("a", "b") + rule), body),
        str![[r#"
c0 = arg0()
c1 = t.a() | t.b()
c2 = t.left(c0, c1) | t.root(c2, c3)
c3 = t.right(c0, c1)
yield(c2)
"#]]
    );
}

#[test]
fn the_op_behind_a_range_may_be_any_member() {
    let rule = r#"pdl.pattern : benefit(1) {
      %t = type
      %types = types
      %x = operand
      %split = operation "t.split"(%x : !pdl.value) -> (%types : !pdl.range<type>)
      %parts = results of %split
      %root = operation "t.join"(%parts : !pdl.range<value>) -> (%t : !pdl.type)
      rewrite %root { replace %root with (%x : !pdl.value) }
    }"#;
    let body = r#"%0:2 = "t.halve"(%x) : (i32) -> (i16, i16)
                  %r = "t.join"(%0#0, %0#1) : (i16, i16) -> i32"#;
    assert_data_eq!(
        saturate(&(same("halve", "split") + rule), body),
        str![[r#"
c0 = arg0() | t.join(c1, c2)
c1 = t.halve(c0) : i16, i16 #0 | t.split(c0) : i16, i16 #0
c2 = t.halve(c0) : i16, i16 #1 | t.split(c0) : i16, i16 #1
yield(c0)
"#]]
    );
    let swapped = body.replace("%0#0, %0#1", "%0#1, %0#0");
    assert!(saturate(&(same("halve", "split") + rule), &swapped).starts_with("c0 = arg0()\n"));
}

#[test]
fn two_roots_fuse_into_one_op_with_two_results() {
    let rule = r#"pdl.pattern : benefit(1) {
      %t = type
      %x = operand
      %sin = operation "t.sin"(%x : !pdl.value) -> (%t : !pdl.type)
      %cos = operation "t.cos"(%x : !pdl.value) -> (%t : !pdl.type)
      rewrite {
        %both = operation "t.sincos"(%x : !pdl.value) -> (%t, %t : !pdl.type, !pdl.type)
        %first = result 0 of %both
        %second = result 1 of %both
        replace %sin with (%first : !pdl.value)
        replace %cos with (%second : !pdl.value)
      }
    }"#;
    let body = r#"%0 = "t.sin"(%x) : (i32) -> i32
                  %1 = "t.cos"(%x) : (i32) -> i32
                  %2 = "t.cos"(%y) : (i32) -> i32
                  %r = "t.use"(%0, %1, %2) : (i32, i32, i32) -> i32"#;
    assert_data_eq!(
        saturate(rule, body),
        str![[r#"
c0 = arg0()
c1 = arg1()
c2 = t.cos(c0) | t.sincos(c0) : i32, i32 #1
c3 = t.cos(c1)
c4 = t.sin(c0) | t.sincos(c0) : i32, i32 #0
c5 = t.use(c4, c2, c3)
yield(c5)
"#]]
    );
}

#[test]
fn a_result_that_is_used_twice_is_checked_at_each_use() {
    let rule = r#"pdl.pattern : benefit(1) {
      %t = type
      %a = operation "t.a" -> (%t : !pdl.type)
      %v = result 0 of %a
      %root = operation "t.root"(%v, %v : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      rewrite %root { replace %root with %a }
    }"#;
    let body = r#"%a = "t.a"() : () -> i32
                  %0 = "t.root"(%a, %a) : (i32, i32) -> i32
                  %r = "t.root"(%0, %x) : (i32, i32) -> i32"#;
    assert_data_eq!(
        saturate(rule, body),
        str![[r#"
c0 = arg0()
c1 = t.a() | t.root(c1, c1)
c2 = t.root(c1, c0)
yield(c2)
"#]]
    );
}

#[test]
fn union_takes_two_values_an_op_and_a_range_or_two_ranges() {
    let prelude = "%x = $get_operand 0 of %root  %r = $get_result 0 of %root
        %xs = $create_range %x : !pdl.value  %rs = $get_results of %root : !pdl.range<value>";
    let sides = [
        ("%r", "%x", "!pdl.value", "!pdl.value"),
        ("%root", "%xs", "!pdl.operation", "!pdl.range<value>"),
        ("%rs", "%xs", "!pdl.range<value>", "!pdl.range<value>"),
    ];
    for (a, b, s, t) in sides {
        let op = format!("ematch.union {a} : {s}, {b} : {t}");
        let call = format!("$apply_rewrite \"union\"({a}, {b} : {s}, {t})");
        for union in [op, call] {
            let expected = "c0 = arg0() | t.root(c0, c1)\nc1 = arg1()\nyield(c0)";
            assert_eq!(rewriter(&format!("{prelude} {union}")), expected, "{union}");
        }
    }
}

#[test]
fn a_created_op_is_deduplicated_with_or_without_dedup() {
    let create = r#"%t = $create_type i32  %new = $create_operation "t.new" -> (%t : !pdl.type)"#;
    let expected = rewriter(&format!("{create} %kept = ematch.dedup %new"));
    assert_eq!(expected.matches("t.new").count(), 1, "{expected}");
    assert_eq!(rewriter(create), expected);
}

#[test]
fn a_bad_union_is_an_error() {
    let all = "%all = $get_operands of %root : !pdl.range<value>  %x = $get_operand 0 of %root";
    let union = |sides| rewriter(&format!("{all}\nematch.union {sides}"));
    assert_data_eq!(
        union("%root : !pdl.operation, %all : !pdl.range<value>"),
        str!["13:1: error: cannot unite 1 value(s) with 2"]
    );
    assert_data_eq!(
        union("%x : !pdl.value, %all : !pdl.range<value>"),
        str![
            "13:1: error: 'union' takes two values, an operation and a range, or two ranges, and gives nothing, but is used as (!pdl.value, !pdl.range<value>) -> ()"
        ]
    );
    assert_data_eq!(
        union("%all : !pdl.range<value>, %x : !pdl.value"),
        str![
            "13:1: error: 'union' takes two values, an operation and a range, or two ranges, and gives nothing, but is used as (!pdl.range<value>, !pdl.value) -> ()"
        ]
    );
    assert_data_eq!(
        union("%root : !pdl.operation, %x : !pdl.value"),
        str![
            "13:1: error: 'union' takes two values, an operation and a range, or two ranges, and gives nothing, but is used as (!pdl.operation, !pdl.value) -> ()"
        ]
    );
    let null = "%x = $get_operand 9 of %root\nematch.union %x : !pdl.value, %x : !pdl.value";
    assert_data_eq!(
        rewriter(null),
        str![
            "13:1: error: one side of the union is null; test it with 'pdl_interp.is_not_null' first"
        ]
    );
}

#[test]
fn a_replacement_of_another_type_or_length_is_an_error() {
    let rule = |types| {
        format!(
            r#"pdl.pattern @bad : benefit(1) {{ %t = type  %x = operand  %y = operand
            %root = operation "t.root"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
            rewrite %root {{ %wide = type : i64  %new = operation "t.new" -> ({types})
              replace %root with %new }} }}"#
        )
    };
    assert_data_eq!(
        saturate(&rule("%wide : !pdl.type"), ROOT),
        str![
            "1:20: error: cannot unite a value of type 'i32' with one of type 'i64' (in rule 'bad')"
        ]
    );
    assert_data_eq!(
        saturate(&rule("%t, %t : !pdl.type, !pdl.type"), ROOT),
        str!["4:15: error: cannot unite 1 value(s) with 2"]
    );
}

#[test]
fn what_cannot_run_on_an_e_graph_is_an_error_on_loading() {
    assert_data_eq!(
        rewriter("$erase %root"),
        str![
            "12:5: error: 'pdl_interp.erase' is destructive and cannot run on an e-graph; run these patterns with ematch-apply-pdl-interp, or lower their pdl with ematch-convert-pdl-to-pdl-interp"
        ]
    );
    assert_data_eq!(
        rewriter("$replace %root with ()"),
        str![
            "12:5: error: 'pdl_interp.replace' is destructive and cannot run on an e-graph; run these patterns with ematch-apply-pdl-interp, or lower their pdl with ematch-convert-pdl-to-pdl-interp"
        ]
    );
    assert_data_eq!(
        rewriter(r#"$apply_rewrite "absent"(%root : !pdl.operation)"#),
        str!["12:5: error: unknown native rewrite 'absent'"]
    );
    let matcher = |tests: &str| saturate(&interp(&tests.replace('$', "pdl_interp."), ""), ROOT);
    let x = "%x = $get_operand 0 of %root";
    assert_data_eq!(
        matcher(&format!("{x} ematch.is_arg %x, 0 -> ^match, ^end")),
        str!["4:42: error: 'ematch.is_arg' is available only in equivalence-graph-contains"]
    );
    assert_data_eq!(
        matcher("%same = ematch.dedup %root $branch ^match"),
        str!["4:11: error: 'ematch.dedup' changes the program, so it must stand in a rewriter"]
    );
    assert_data_eq!(
        matcher("$branch ^tests"),
        str![
            "4:3: error: this branch closes a cycle, so the function can loop for ever; only `pdl_interp.foreach` may repeat"
        ]
    );
}
