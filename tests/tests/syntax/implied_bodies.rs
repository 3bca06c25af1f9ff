//! The named ops of `linalg` have the bodies that MLIR gives them.

use ematch_runtime::ir::{Dialects, Module};

use crate::mlir_opt::mlir_opt;
use crate::{GENERIC, LOCAL_SCOPE, print, reprint};

/// A function with one named op, whose operands hold these elements. The last is the output.
fn function(op: &str, elements: &[&str]) -> String {
    // Only ops with indexing maps of their own have their ranks verified.
    let ranks = match op {
        "linalg.matmul" => [2, 2, 2],
        "linalg.batch_matmul" => [3, 3, 3],
        "linalg.batch_reduce_matmul" => [3, 3, 2],
        _ => [0; 3],
    };
    let shapes = ranks.into_iter().cycle().map(|rank| "?x".repeat(rank));
    let types: Vec<_> =
        shapes.zip(elements).map(|(shape, element)| format!("memref<{shape}{element}>")).collect();
    let names: Vec<_> = (0..types.len()).map(|number| format!("%{number}")).collect();
    let parameters: Vec<_> =
        names.iter().zip(&types).map(|(name, ty)| format!("{name}: {ty}")).collect();
    let last = types.len() - 1;
    format!(
        "func.func @f({}) {{\n{op} ins({} : {}) outs(%{last} : {})\nreturn\n}}\n",
        parameters.join(", "),
        names[..last].join(", "),
        types[..last].join(", "),
        types[last],
    )
}

#[test]
fn a_changed_body_is_not_lost() {
    let generic = reprint(&function("linalg.add", &["f32"; 3]), &[GENERIC]);
    assert!(reprint(&generic, &[]).contains(" linalg.add ins("));
    let printed = reprint(&generic.replace("arith.addf", "arith.subf"), &[]);
    assert!(printed.contains("\"linalg.add\"") && printed.contains("arith.subf"), "{printed}");
}

#[test]
fn types_without_a_body_are_refused() {
    let error = Module::parse(&function("linalg.exp", &["i32"; 2])).unwrap_err();
    assert!(
        error.to_string().starts_with("<input>:2:1: error: custom op 'linalg.exp' has no body")
    );
}

#[test]
#[ignore = "needs mlir-opt"]
fn every_named_op_has_mlirs_body() {
    const OTHERS: &str = "broadcast contract elementwise generic index map pack reduce softmax \
        transpose unpack yield winograd_filter_transform winograd_input_transform \
        winograd_output_transform fill_rng_2d select";
    const UNARY: &str =
        "abs ceil copy erf exp fill floor log negf reciprocal round rsqrt sqrt square tanh";
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|it| it == name);
    let mut programs = vec![
        function("linalg.fill_rng_2d", &["f64", "f64", "i32", "f32"]),
        function("linalg.select", &["i1", "f32", "f32", "f32"]),
        function("linalg.elementwise kind=#linalg.elementwise_kind<max_signed>", &["i8"; 3]),
        function("linalg.copy {cast = #linalg.type_fn<cast_unsigned>}", &["i8", "f32"]),
    ];
    for op in Dialects::default().ops_of("linalg") {
        let name = &op.name["linalg.".len()..];
        if is_in(OTHERS, name) {
            continue;
        }
        let is_quantized = name.ends_with("_q") || name.starts_with("quantized");
        let inputs = if is_in(UNARY, name) {
            1
        } else if is_quantized {
            4
        } else {
            2
        };
        let converts =
            is_quantized || ["conv", "pool", "mat", "copy"].iter().any(|it| name.contains(it));
        let same = ["f32", "i32", "i1", "complex<f32>"].map(|ty| (ty, ty));
        let mixed = [
            ("i8", "i32"),
            ("i64", "i32"),
            ("f16", "f32"),
            ("f64", "f32"),
            ("i8", "f32"),
            ("f32", "i32"),
        ];
        let before = programs.len();
        for &(input, output) in same.iter().chain(mixed.iter().filter(|_| converts)) {
            let elements = [vec![input; inputs], vec![output]].concat();
            let has_no_sign = output != "i32";
            let program = function(&op.name, &elements);
            // MLIR refuses an unsigned maximum of floats and of `i1`.
            if Module::parse(&program).is_ok() && !(has_no_sign && name.ends_with("unsigned")) {
                programs.push(program);
            }
        }
        assert!(programs.len() > before, "{name} has no body at any type");
    }
    // The operands have no shapes, so MLIR must not verify them.
    let unverified = ["--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false"];
    let options = [&unverified[..], &[GENERIC, LOCAL_SCOPE, "--split-input-file"]].concat();
    let theirs = mlir_opt(&programs.join("// -----\n"), &options).unwrap();
    assert_eq!(theirs.split("// -----").count(), programs.len());
    for (program, theirs) in programs.iter().zip(theirs.split("// -----")) {
        let ours = print(&Module::parse(program).unwrap(), &[GENERIC, LOCAL_SCOPE]);
        assert_eq!(ours.trim(), theirs.trim());
    }
}
