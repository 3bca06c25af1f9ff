//! The result types that descriptions give to created ops.

use ematch::{Attribute, Dialects, Type};

fn inferred(name: &str, operands: &[&str], attributes: &[(&str, &str)]) -> Option<String> {
    let operands: Vec<Type> = operands.iter().map(|it| it.parse().unwrap()).collect();
    let properties = attributes.iter().map(|&(name, it)| (name, it.parse::<Attribute>().unwrap()));
    let results = Dialects::default().infer_results(name, &operands, &properties.collect())?;
    Some(results.iter().map(Type::to_string).collect())
}

#[test]
fn linalg_ops_have_the_types_of_their_tensor_destinations() {
    let tensors = ["tensor<2x3xi8>", "tensor<3x4xi8>", "tensor<2x4xi32>"];
    assert_eq!(inferred("linalg.matmul", &tensors, &[]).unwrap(), "tensor<2x4xi32>");
    assert_eq!(inferred("linalg.fill", &["f32", "tensor<?xf32>"], &[]).unwrap(), "tensor<?xf32>");
    assert_eq!(inferred("linalg.fill", &["f32", "memref<4xf32>"], &[]).unwrap(), "");
}

#[test]
fn tensor_ops_follow_their_properties() {
    let of = |name, attributes| inferred(name, &["tensor<2x3x?xf32>"], attributes);
    let groups = [("reassociation", "[[0, 1], [2]]")];
    assert_eq!(of("tensor.collapse_shape", &groups).unwrap(), "tensor<6x?xf32>");
    assert_eq!(of("tensor.collapse_shape", &[("reassociation", "[[0, 7]]")]), None);
    let padding = [("static_low", "array<i64: 1, 0, 0>"), ("static_high", "array<i64: 1, 2, 3>")];
    assert_eq!(of("tensor.pad", &padding).unwrap(), "tensor<4x5x?xf32>");
    let sizes = [("static_output_shape", "array<i64: 2, 3>")];
    assert_eq!(
        inferred("tensor.expand_shape", &["tensor<6xi1>"], &sizes).unwrap(),
        "tensor<2x3xi1>"
    );
    let parts = ["tensor<2x?xi8>", "tensor<5x3xi8>"];
    assert_eq!(inferred("tensor.concat", &parts, &[("dim", "0")]).unwrap(), "tensor<7x3xi8>");
    assert_eq!(inferred("tensor.concat", &parts, &[("dim", "1")]), None);
}

#[test]
fn tosa_ops_broadcast_multiply_transpose_and_reduce() {
    let pair = ["tensor<1x3xf32>", "tensor<4x1xf32>"];
    assert_eq!(inferred("tosa.add", &pair, &[]).unwrap(), "tensor<4x3xf32>");
    assert_eq!(inferred("tosa.greater", &pair, &[]).unwrap(), "tensor<4x3xi1>");
    assert_eq!(inferred("tosa.add", &["tensor<2xf32>", "tensor<3xf32>"], &[]), None);
    let factors = ["tensor<5x2x3xf32>", "tensor<?x3x4xf32>", "tensor<1xf32>", "tensor<1xf32>"];
    assert_eq!(inferred("tosa.matmul", &factors, &[]).unwrap(), "tensor<5x2x4xf32>");
    let of = |name, attribute| inferred(name, &["tensor<2x3x4xf32>"], &[attribute]);
    assert_eq!(
        of("tosa.transpose", ("perms", "array<i32: 2, 0, 1>")).unwrap(),
        "tensor<4x2x3xf32>"
    );
    assert_eq!(of("tosa.transpose", ("perms", "array<i32: 2, 0, 0>")), None);
    assert_eq!(of("tosa.reduce_sum", ("axis", "1 : i32")).unwrap(), "tensor<2x1x4xf32>");
}
