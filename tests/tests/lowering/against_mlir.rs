//! Our output in the real `mlir-opt`, and other tools' output in our reader.

use ematch_runtime::ir::{Module, Position};
use ematch_runtime::pattern::{Symbols, read, write};

use crate::mlir_opt::mlir_opt;
use crate::random;
use crate::support::{DESTRUCTIVE, read_pdl_interp, run};
use crate::world::assert_lifts;

fn shared(path: &str) -> String {
    std::fs::read_to_string(ematch_tests::outside::shared(path)).unwrap()
}

fn lowered_by_mlir() -> impl Iterator<Item = String> {
    let rules = (0..30).map(random::patterns);
    let rules = rules.chain([shared("workloads/herbie/rules.mlir")]);
    rules.map(|text| mlir_opt(&text, &["--convert-pdl-to-pdl-interp"]).unwrap())
}

#[test]
#[ignore = "needs mlir-opt and ../shared"]
fn mlir_verifies_our_pdl_interp() {
    for text in (0..30).map(random::patterns).chain([shared("workloads/herbie/rules.mlir")]) {
        for passes in [DESTRUCTIVE, &["ematch-convert-pdl-to-pdl-interp"]] {
            let lowered = run(passes, &text);
            assert_eq!(mlir_opt(&lowered, &[]).unwrap().trim(), lowered.trim());
        }
    }
}

#[test]
#[ignore = "needs mlir-opt and ../shared"]
fn mlirs_matchers_lift() {
    let compared: usize = lowered_by_mlir().map(|it| assert_lifts(&read_pdl_interp(&it), 50)).sum();
    assert!(compared > 100, "only {compared} matches were compared");
}

#[test]
#[ignore = "needs mlir-opt and ../shared"]
fn mlirs_functions_are_written_as_they_were_read() {
    for text in lowered_by_mlir() {
        let mut module = Module::parse(&text).unwrap();
        let (before, mut symbols) = (module.to_string(), Symbols::default());
        for old in read::descendants_named(&module, module.root(), "pdl_interp.func") {
            let function = read::function(&module, old, &mut symbols).unwrap();
            let new = write::function(&mut module, &function, &symbols);
            module.move_op(new, Position::Before(old));
            module.erase(old);
        }
        assert_eq!(module.to_string(), before);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn xdsls_matcher_lifts() {
    let text = shared("conformance/tamagoyaki/herbie_sqrt_example/patterns.mlir");
    let compared = assert_lifts(&read_pdl_interp(&text), 1000);
    assert!(compared > 100, "only {compared} matches were compared");
}
