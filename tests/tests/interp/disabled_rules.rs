//! A rule that is switched off needs no native.

use ematch::{Module, Optimizer, Patterns};

use crate::support::run_passes;

const OR_SELF: &str = r#"pdl.pattern @or_self : benefit(1) {
  %x = operand  %t = type
  %root = operation "arith.ori"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root { replace %root with (%x : !pdl.value) }
}"#;

/// Rules that need the native `absent`: as a guard of a planned and of a general left side, to
/// compute an attribute, and as a whole right side.
const BORROWED: [&str; 4] = [
    r#"%x = operand  %root = operation "arith.ori"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
       apply_native_constraint "absent"(%x : !pdl.value)
       rewrite %root { replace %root with (%x : !pdl.value) }"#,
    r#"%xs = operands  %root = operation "arith.ori"(%xs : !pdl.range<value>) -> (%t : !pdl.type)
       apply_native_constraint "absent"(%t : !pdl.type)
       rewrite %root { replace %root with %root }"#,
    r#"%x = operand  %root = operation "math.ctpop"(%x : !pdl.value) -> (%t : !pdl.type)
       rewrite %root {
         %value = apply_native_rewrite "absent"(%t : !pdl.type) : !pdl.attribute
         %new = operation "arith.constant" {"value" = %value} -> (%t : !pdl.type)
         replace %root with %new
       }"#,
    r#"%x = operand  %root = operation "math.ctpop"(%x : !pdl.value) -> (%t : !pdl.type)
       rewrite %root with "absent""#,
];

#[test]
fn wherever_it_calls_one_and_in_either_form() {
    let program = "func.func @f(%x: i32) -> i32 { %r = arith.ori %x, %x : i32  return %r : i32 }";
    for body in BORROWED {
        let pdl = format!("pdl.pattern @borrowed : benefit(1) {{ %t = type {body} }} {OR_SELF}");
        let lowered = run_passes(&["ematch-convert-pdl-to-pdl-interp"], &pdl).unwrap();
        for text in [&pdl, &lowered] {
            let (rules, mut module) =
                (Patterns::parse(text).unwrap(), Module::parse(program).unwrap());
            let error = Optimizer::new(&rules).run(&mut module).unwrap_err();
            assert!(error.message().contains("'absent'"), "{error}");
            Optimizer::new(&rules).disable("borrowed").run(&mut module).unwrap();
            assert!(module.to_string().contains("return %arg0"), "{module}");
        }
    }
}
