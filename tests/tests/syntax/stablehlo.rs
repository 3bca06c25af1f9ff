//! The elements of formats that the StableHLO example needs, and its rules. JAX itself checks them in
//! `examples/stablehlo/check.py`.

use ematch::{Costs, Dialects, Error, Module, Optimizer, Patterns, PrintOptions, Source};

fn dialects() -> Dialects {
    let description = include_str!("../../../examples/stablehlo/stablehlo.dialect");
    let mut dialects = Dialects::default();
    dialects.load(Source::new("stablehlo.dialect", description)).unwrap();
    dialects
}

fn parse(text: &str) -> Result<Module, Error> {
    Module::parse_with(Source::new("<input>", text), &dialects())
}

fn function(body: &str) -> String {
    let arguments = "%arg0: tensor<4x4xf32>, %arg1: tensor<f32>, %arg2: tensor<4x4xi1>";
    format!("func.func @f({arguments}) {{\n{body}\nreturn\n}}")
}

fn generic(module: &Module) -> String {
    let mut options = PrintOptions::default();
    options.generic = true;
    module.print(&options)
}

#[test]
fn custom_syntax_gives_the_generic_form_and_back() {
    let product = "(tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4xf32>";
    for (custom, part_of_generic) in [
        (
            &*format!(
                "stablehlo.dot_general %arg0, %arg0, batching_dims = [0] x [1], \
                 contracting_dims = [1] x [0], precision = [HIGH, HIGHEST] : {product}"
            ),
            "#stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [1], \
             lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>, \
             precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGHEST>]",
        ),
        (
            &format!(
                "stablehlo.dot_general %arg0, %arg0, contracting_dims = [] x [], algorithm = <a = 1> : {product}"
            ),
            "algorithm = #stablehlo.dot_algorithm<a = 1>, dot_dimension_numbers = #stablehlo.dot<>",
        ),
        ("stablehlo.tanh %arg1 : tensor<f32>", "(tensor<f32>) -> tensor<f32>"),
        ("stablehlo.convert %arg1 : (tensor<f32>) -> tensor<i8>", "(tensor<f32>) -> tensor<i8>"),
        (
            "stablehlo.select %arg2, %arg0, %arg0 : tensor<4x4xi1>, tensor<4x4xf32>",
            "(tensor<4x4xi1>, tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>",
        ),
        (
            "stablehlo.slice %arg0 [0:4:2, 1:3] : (tensor<4x4xf32>) -> tensor<2x2xf32>",
            "limit_indices = array<i64: 4, 3>, start_indices = array<i64: 0, 1>, strides = array<i64: 2, 1>",
        ),
        (
            "stablehlo.reduce(%arg0 init: %arg1) applies stablehlo.add across dimensions = [1] : \
             (tensor<4x4xf32>, tensor<f32>) -> tensor<4xf32>",
            "\"stablehlo.add\"(%arg3, %arg4) : (tensor<f32>, tensor<f32>) -> tensor<f32>",
        ),
        (
            "stablehlo.convolution(%arg0, %arg0) dim_numbers = [b, f]x[i, o]->[b, f], \
             window = {stride = [2], pad = [[0, 1]], reverse = [true]} \
             {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : \
             (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>",
            "padding = dense<[[0, 1]]> : tensor<1x2xi64>, window_reversal = array<i1: true>, \
             window_strides = array<i64: 2>",
        ),
    ] {
        let printed = generic(&parse(&function(&format!("%0 = {custom}"))).unwrap());
        assert!(printed.contains(part_of_generic), "{printed}");
        let again = parse(&printed).unwrap().to_string();
        assert!(again.contains(custom), "{again}");
    }
}

#[test]
fn a_field_that_the_format_lacks_keeps_the_op_generic() {
    let op = r#"%0 = "stablehlo.dot_general"(%arg1, %arg1) <{dot_dimension_numbers = #stablehlo.dot<other = [1]>}>
        : (tensor<f32>, tensor<f32>) -> tensor<f32>"#;
    assert!(parse(&function(op)).unwrap().to_string().contains("#stablehlo.dot<other = [1]>"));
}

/// The multiplications of `(A B) C` after optimisation, with this text after the axes of each product.
fn multiplications(first: &str, second: &str) -> u64 {
    let (a, b, c) = ("tensor<100x10xf32>", "tensor<10x150xf32>", "tensor<150x8xf32>");
    let (ab, abc) = ("tensor<100x150xf32>", "tensor<100x8xf32>");
    let mut module = parse(&format!(
        "func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {abc} {{
           %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]{first} : ({a}, {b}) -> {ab}
           %1 = stablehlo.dot_general %0, %c, contracting_dims = [1] x [0]{second} : ({ab}, {c}) -> {abc}
           return %1 : {abc}
         }}"
    ))
    .unwrap();
    let rules = parse(include_str!("../../../examples/stablehlo/rules.mlir")).unwrap();
    let costs = include_str!("../../../examples/stablehlo/costs.json");
    let costs = Costs::default().with_json("costs.json", costs).unwrap();
    let rules = Patterns::from_module(&rules).unwrap();
    Optimizer::new(&rules).costs(costs).run(&mut module).unwrap().cost_after()
}

#[test]
fn a_chain_is_regrouped_unless_that_would_lose_what_a_product_asks_for() {
    let (highest, mixed) = (", precision = [HIGHEST, HIGHEST]", ", precision = [HIGHEST, DEFAULT]");
    assert_eq!(multiplications(highest, highest), 20_000);
    assert_eq!(multiplications(highest, ""), 270_000);
    assert_eq!(multiplications(mixed, mixed), 270_000);
    assert_eq!(multiplications(", algorithm = <a = 1>", ""), 270_000);
}
