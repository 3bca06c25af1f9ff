//! `eager-rewrite=false`, as natives see it.

use std::sync::{Arc, Mutex};

use ematch::natives::{Op, Value};
use ematch::{Dialects, Natives};
use ematch_runtime::passes::Context;

use crate::support::run_passes_with;

/// One rule has a plan, and the other runs on the general matcher.
const MODULE: &str = r#"
module @patterns {
  pdl.pattern @planned : benefit(1) {
    %x = operand  %t = type
    %root = operation "arith.negf"(%x : !pdl.value) -> (%t : !pdl.type)
    apply_native_constraint "found"(%root : !pdl.operation)
    rewrite %root {
      %new = apply_native_rewrite "applied"(%x : !pdl.value) : !pdl.value
      replace %root with (%new : !pdl.value)
    }
  }
  pdl.pattern @general : benefit(1) {
    %x = operand  %rest = operands  %t = type
    %root = operation "arith.addf"(%x, %rest : !pdl.value, !pdl.range<value>) -> (%t : !pdl.type)
    apply_native_constraint "found"(%root : !pdl.operation)
    rewrite %root {
      %new = apply_native_rewrite "applied"(%x : !pdl.value) : !pdl.value
      replace %root with (%new : !pdl.value)
    }
  }
}
module @ir {
  func.func @f(%x: f32, %y: f32) -> f32 {
    %0 = arith.negf %x : f32
    %1 = arith.negf %y : f32
    %2 = arith.addf %0, %1 : f32
    %3 = arith.addf %2, %1 : f32
    return %3 : f32
  }
}"#;

/// `f` for each match that is found and `a` for each that is applied, and the resulting module.
fn calls(options: &str) -> (String, String) {
    let log = Arc::new(Mutex::new(String::new()));
    let (found, applied) = (log.clone(), log.clone());
    let mut context = Context::default();
    context.natives = Natives::new()
        .constraint("found", move |_: Op| {
            found.lock().unwrap().push('f');
            true
        })
        .rewrite("applied", move |value: Value| {
            applied.lock().unwrap().push('a');
            value
        });
    let pipeline = ["equivalence-insert-graph", &format!("ematch-saturate=max-iters=1 {options}")];
    let module = run_passes_with(&Dialects::default(), context, &pipeline, MODULE).unwrap();
    (log.lock().unwrap().clone(), module)
}

#[test]
fn all_matches_are_found_before_any_is_applied() {
    let (eager, deferred) = (calls("eager-rewrite=true"), calls("eager-rewrite=false"));
    assert_eq!(eager.0, "fafafafa");
    assert_eq!(deferred.0, "ffffaaaa");
    assert_eq!(eager.1, deferred.1);
}
