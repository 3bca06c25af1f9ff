//! A cost file, which then prices a program and chooses among the members of an e-graph.
#![no_main]

mod mutator;
mod pipeline;

use std::sync::LazyLock;

use ematch_runtime::ir::Module;
use ematch_runtime::program::Costs;

const GRAPH: &str = "
    func.func @f(%x: i32) -> i32 {
      %out = equivalence.graph -> (i32) {
        %one = arith.constant 1 : i32
        %same = equivalence.class %x, %product : i32
        %product = arith.muli %same, %one : i32
        %sum = arith.addi %same, %same : i32
        %shifted = arith.shli %same, %one : i32
        %twice = equivalence.class %sum, %shifted : i32
        %root = math.ipowi %twice, %twice : i32
        equivalence.yield %root : i32
      }
      return %out : i32
    }";

libfuzzer_sys::fuzz_target!(|text: &str| {
    static MODULE: LazyLock<Module> = LazyLock::new(|| Module::parse(GRAPH).unwrap());
    match Costs::default().with_json("<costs>", text) {
        Ok(costs) => drop(costs.total(&MODULE)),
        Err(error) => return assert!(error.to_string().starts_with("<costs>:"), "{error}"),
    }
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/target/costs.json");
    std::fs::write(file, text).unwrap();
    for select in ["equivalence-select-greedy", "equivalence-select-dag"] {
        let options = format!("cost-file='{file}'");
        pipeline::run(&MODULE, &[(select, &options), ("equivalence-extract", "")]);
    }
});
