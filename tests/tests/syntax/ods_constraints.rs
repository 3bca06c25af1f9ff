//! The constraints that ODS predefines, which PDLL's output calls by name.

use ematch_runtime::ir::named_constraints::{
    ATTRIBUTE_CONSTRAINTS, TYPE_CONSTRAINTS, attribute_meets, type_meets,
};

/// The constraints among `names` that hold, without the one that always does.
fn met(names: &str, holds: impl Fn(&str) -> bool) -> String {
    let met: Vec<_> = names.split_whitespace().filter(|name| holds(name)).collect();
    assert!(["AnyType", "AnyAttr"].contains(&met[0]));
    met[1..].join(" ")
}

#[test]
fn types_meet_exactly_these() {
    for (ty, expected) in [
        ("si8", "AnyInteger AnyI8 AnySignedInteger SI8"),
        (
            "bf16",
            "AnyFloat BF16 FloatLike SignlessIntegerOrFloatLike SignlessIntegerOrIndexOrFloatLike",
        ),
        ("tensor<*xui8>", "AnyShaped AnyTensor AnyUnrankedTensor AnyNon0RankedOrUnrankedTensor"),
        ("tensor<complex<f32>>", "AnyShaped AnyTensor AnyRankedTensor AnyStaticShapeTensor"),
        (
            "vector<[4]xui8>",
            "AnyShaped AnyVectorOfNonZeroRank AnyVectorOfAnyRank AnyScalableVectorOfAnyRank",
        ),
        (
            "memref<i1>",
            "AnyShaped AnyMemRef I1MemRef AnyRankedOrUnrankedMemRef AnyStaticShapeMemRef",
        ),
        (
            "memref<*xi1>",
            "AnyShaped AnyUnrankedMemRef AnyRankedOrUnrankedMemRef AnyNon0RankedOrUnrankedMemRef",
        ),
    ] {
        let ty = ty.parse().unwrap();
        assert_eq!(met(TYPE_CONSTRAINTS, |name| type_meets(name, &ty)), expected, "{ty}");
    }
}

#[test]
fn attributes_meet_exactly_these() {
    for (value, expected) in [
        ("true", "BoolAttr AnyI1Attr APIntAttr I1Attr"),
        ("1.0 : f32", "F32Attr"),
        ("@a::@b", "SymbolRefAttr"),
        ("[1, 2]", "ArrayAttr I64ArrayAttr"),
        ("array<i32: 1>", "DenseI32ArrayAttr"),
        (
            "dense<1> : tensor<2xi32>",
            "ElementsAttr AnyIntElementsAttr AnyI32ElementsAttr I32ElementsAttr",
        ),
    ] {
        let value = value.parse().unwrap();
        assert_eq!(
            met(ATTRIBUTE_CONSTRAINTS, |name| attribute_meets(name, &value)),
            expected,
            "{value}"
        );
    }
}
