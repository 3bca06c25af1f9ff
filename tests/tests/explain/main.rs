//! Explanations. Each one is replayed by `checker`, which shares no code with ematch.

mod checker;
mod clashes;
mod examples;
mod language;
mod random;
mod rules;
mod sizes;

use ematch::explain::Explanation;
use ematch::{Module, Optimizer, Rules};

/// A function of three `i32` arguments whose body ends with `return` and some values.
fn function(body: &str) -> Module {
    let returned = body.rsplit("return").next().unwrap();
    let types = vec!["i32"; returned.matches('%').count()].join(", ");
    let signature = format!("func.func @f(%a: i32, %b: i32, %c: i32) -> ({types})");
    Module::parse(&format!("{signature} {{\n{} : {types}\n}}", body.trim())).unwrap()
}

/// Why the first two results are equal, checked against the table of rules.
fn explained(rules: &dyn Rules, body: &str) -> Explanation {
    let saturated = Optimizer::new(rules).max_iterations(6).explain(true).saturate(&function(body));
    let explanation = saturated.unwrap().explain(0, [0, 1]).expect("the results are equal");
    checker::replay(&explanation, rules::is_instance).unwrap();
    explanation
}
