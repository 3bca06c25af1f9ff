//! Random tensor programs compute the same before and after the built-in rules.

use std::ops::Range;

use ematch::library::{Library, ReassociatedFloats, Tensors};
use ematch::{Costs, Module, Optimizer};
use ematch_tests::outside::{mlir_tool, run_mlir};

use crate::generator::{Element, program};

const LOWERING: [&str; 7] = [
    "--mlir-disable-threading",
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
];

fn optimised(functions: &str, element: Element) -> Module {
    let mut module = Module::parse(functions).unwrap();
    let rules = (Library, Tensors, (element == Element::WholeF64).then_some(ReassociatedFloats));
    Optimizer::new(&rules).run(&mut module).unwrap_or_else(|error| panic!("{error}"));
    module
}

/// The bits of the elements of each result.
fn results(module: &Module, calls: &str, element: Element) -> Vec<Vec<i64>> {
    let printer = if element == Element::WholeF64 { "@printMemrefI64" } else { "@printMemrefI32" };
    let text = module.to_string();
    let (functions, e) = (text.trim_end().strip_suffix('}').unwrap(), element.name());
    let whole = format!(
        "{functions} func.func private @print(tensor<*x{e}> {{bufferization.access = \"read\"}})
         func.func @main() {{ {calls} return }} }}"
    );
    let passes = [&LOWERING[..], &["--reconcile-unrealized-casts"]].concat();
    let lowered = run_mlir("mlir-opt", &passes, &whole.replace("@print", printer));
    let libraries =
        ["runner", "c_runner"].map(|it| mlir_tool(&format!("../lib/libmlir_{it}_utils.so")));
    let library = format!("--shared-libs={},{}", libraries[0].display(), libraries[1].display());
    let printed =
        run_mlir("mlir-runner", &["-O0", "--entry-point-result=void", &library], &lowered);
    let numbers = |result: &str| {
        let data = result.split_once("data =").unwrap().1;
        let words = data.split(|it: char| it != '-' && !it.is_ascii_digit());
        words.filter(|it| !it.is_empty()).map(|it| it.parse().unwrap()).collect()
    };
    printed.split("Unranked Memref").skip(1).map(numbers).collect()
}

/// Any two NaNs are the same, and where floats are reassociated so are the two zeros.
fn are_same(element: Element, before: i64, after: i64) -> bool {
    before == after
        || match element {
            Element::I32 => false,
            Element::F32 => [before, after].iter().all(|&it| f32::from_bits(it as u32).is_nan()),
            Element::WholeF64 => f64::from_bits(before as u64) == f64::from_bits(after as u64),
        }
}

fn compare(seeds: Range<u64>, element: Element) {
    let programs: Vec<_> = seeds.map(|seed| program(seed, element)).collect();
    for batch in programs.chunks(50) {
        let functions: String = batch.iter().map(|it| it.function.as_str()).collect();
        let calls: String = batch.iter().map(|it| it.call.as_str()).collect();
        let modules = [Module::parse(&functions).unwrap(), optimised(&functions, element)];
        let [before, after] = modules.map(|module| results(&module, &calls, element));
        let owners = batch.iter().flat_map(|it| it.call.matches("@print").map(|_| &it.function));
        let owners: Vec<_> = owners.collect();
        assert_eq!([before.len(), after.len()], [owners.len(); 2]);
        for ((before, after), function) in before.iter().zip(&after).zip(owners) {
            let is_same = before.len() == after.len()
                && before.iter().zip(after).all(|(&old, &new)| are_same(element, old, new));
            assert!(
                is_same,
                "{before:?} became {after:?}\n{function}{}",
                optimised(function, element)
            );
        }
    }
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn integers_keep_their_values() {
    compare(0..500, Element::I32);
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn floats_keep_their_bits() {
    compare(500..750, Element::F32);
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn reassociated_floats_keep_values_that_are_never_rounded() {
    compare(750..1000, Element::WholeF64);
}

#[test]
fn most_programs_get_cheaper_and_none_dearer() {
    let gains = |seed| {
        let function = program(seed, Element::I32).function;
        let modules = [Module::parse(&function).unwrap(), optimised(&function, Element::I32)];
        let [before, after] = modules.map(|module| Costs::default().total(&module));
        assert!(after <= before, "{before} became {after}\n{function}");
        after < before
    };
    assert!((0..100).filter(|&seed| gains(seed)).count() > 70);
}
