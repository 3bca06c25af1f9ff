//! Types and attributes on their own. `against_mlir` checks these tables with `mlir-opt`.

use ematch_runtime::ir::{Attribute, Dimension, Type};

/// Each of these prints as it is written.
pub const CANONICAL: &[&str] = &[
    "i0",
    "si7",
    "ui16777215",
    "tuple<index, none, tf32, tuple<>>",
    "(i1, (i2) -> ()) -> ((i3) -> (i4, i5))",
    "complex<f16>",
    "vector<f32>",
    "vector<2x[4]xindex>",
    "tensor<*xcomplex<f32>>",
    "tensor<0x?xvector<2xi8>, 3 : i64>",
    "memref<*xf32, 2>",
    "memref<4x?xf32, strided<[?, -1], offset: ?>, 1 : i32>",
    "memref<4xmemref<f32>, affine_map<(d0)[s0] -> (d0 + s0)>, \"shared\">",
    "!foo.bar<(i32) -> [a, \">\"], {x = 1}>",
    "!foo.bar<(!foo.bar<= 1>)>",
    "!foo<\"quoted\">",
    "#foo.bar<1,  2> : i32",
    "#foo<kind first>",
    "true",
    "-1 : si1",
    "1 : ui1",
    "0 : i0",
    "-9223372036854775808 : index",
    "340282366920938463463374607431768211455 : ui128",
    "-0.000000e+00 : f32",
    "0.333333343 : f32",
    "0.69999999999999996 : f64",
    "4.940660e-324 : f64",
    "0x7FC00001 : f32",
    "0xFC00 : f16",
    "0x4B800001 : f32",
    "0x80 : f8E4M3FNUZ",
    "[1, 1 : i32, 2.000000e+00, 0x7FF0000000000000 : f64, unit, [], {}]",
    "{a, \"b c\" = 1 : i64}",
    "\"tab\\09 quote\\22 slash\\\\ \\FF\" : i8",
    "@outer::@\"in ner\"",
    "array<i1: true, false>",
    "array<i64>",
    "array<ui8: 255>",
    "array<f32: 1.000000e+00, 0x7F800000>",
    "dense<> : tensor<0x3xi8>",
    "dense<[[1, 2], [3, -4]]> : tensor<2x2xi3000>",
    "dense<[[[true], [false]]]> : vector<1x2x1xi1>",
    "dense<7> : vector<[4]xindex>",
    "dense<1.000000e+00> : tensor<1000000x1000000xf32>",
    "dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>",
    "dense<[\"a\", \"b\"]> : tensor<2x!foo.string>",
    "dense_resource<blob> : tensor<2xi8>",
    "sparse<> : tensor<2xi8>",
    "sparse<[[0, 1], [2, 3]], [1, 5]> : tensor<3x4xi32>",
    "sparse<[1, 0], 2.000000e+00> : vector<2xf16>",
    "strided<[]>",
    "distinct[0]<[distinct[1]<>]>",
    "affine_map<() -> ()>",
    "affine_map<(d0, d1)[s0] -> (-d0, d0 - d1 * 2, (d0 + s0) mod 3, d1 ceildiv s0 - 1)>",
    "affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>",
    "loc(callsite(\"f\"(\"a.c\":1:2 to :9) at fused<1 : i8>[\"b.c\":1:2 to 3:4, \"g\"]))",
];

/// What is written, and how it prints.
pub const NORMALIZED: &[(&str, &str)] = &[
    ("tensor< 4 x ? x f32 >", "tensor<4x?xf32>"),
    ("tensor<0xf32>", "tensor<0xf32>"),
    ("memref<4xf32, affine_map<(i) -> (i)>, 0>", "memref<4xf32>"),
    ("() -> (i32)", "() -> i32"),
    ("!foo<bar<1>>", "!foo.bar<1>"),
    ("7", "7 : i64"),
    ("0xFF : i8", "-1 : i8"),
    ("1 : i1", "true"),
    ("2.", "2.000000e+00 : f64"),
    ("0.1 : bf16", "1.000980e-01 : bf16"),
    ("0.1 : f128", "0.100000000000000005551115123125782702 : f128"),
    ("1.0e99 : f32", "0x7F800000 : f32"),
    ("5.0 : f4E2M1FN", "4.000000e+00 : f4E2M1FN"),
    ("\"a\\nb\\\"é\"", "\"a\\0Ab\\22\\C3\\A9\""),
    ("{b = unit, \"a\" = 1.0}", "{a = 1.000000e+00 : f64, b}"),
    ("@\"plain\"", "@plain"),
    ("dense<[3, 3]> : tensor<2xi8>", "dense<3> : tensor<2xi8>"),
    ("dense<\"0x0100FFFF\"> : tensor<2xi16>", "dense<[1, -1]> : tensor<2xi16>"),
    ("dense<\"0x05\"> : tensor<3xi1>", "dense<[true, false, true]> : tensor<3xi1>"),
    ("sparse<[[1, 1]], [2]> : tensor<2x2xi8>", "sparse<1, 2> : tensor<2x2xi8>"),
    ("strided<[1], offset: 0>", "strided<[1]>"),
    (
        "affine_map<(i, j) -> (2 + j + i + 3, i - (i floordiv 4) * 4)>",
        "affine_map<(d0, d1) -> (d0 + d1 + 5, d0 mod 4)>",
    ),
    ("affine_set<(i) : (i <= 9)>", "affine_set<(d0) : (-d0 + 9 >= 0)>"),
    ("affine_set<(i) : ()>", "affine_set<(d0) : (0 == 0)>"),
    ("loc(fused[unknown, fused[\"a\":1, \"b\"(unknown)], \"b\"])", "loc(fused[\"a\":1:0, \"b\"])"),
];

/// What is written, and the column and start of the error.
pub const REFUSED: &[(&str, usize, &str)] = &[
    ("i16777216", 1, "integer bitwidth is limited to 16777215 bits"),
    ("vector<0xf32>", 8, "vector types must have positive constant sizes"),
    ("vector<?xf32>", 8, "expected non-function type"),
    ("tensor<4xtensor<f32>>", 10, "invalid tensor element type"),
    ("tensor<99999999999999999999xf32>", 8, "invalid dimension"),
    ("memref<4xf32, strided<[1, 1]>>", 1, "memref layout mismatch"),
    ("complex<index>", 9, "invalid element type for complex"),
    ("!foo.bar<(>", 9, "unbalanced '(' character"),
    ("!foo.bar<(a<= 1)>", 9, "unbalanced '<' character"),
    ("!missing", 1, "undefined symbol alias id 'missing'"),
    ("256 : i8", 1, "integer constant out of range"),
    ("-129 : i8", 2, "integer constant out of range"),
    ("128 : si8", 1, "integer constant out of range"),
    ("-1 : ui8", 2, "negative integer literal not valid"),
    ("1 : f32", 1, "unexpected decimal integer literal"),
    ("1.0 : i32", 1, "floating point value not valid"),
    ("0x10000 : f16", 1, "hexadecimal float constant out of range"),
    ("\"\\q\"", 2, "unknown escape"),
    ("{a, b, a}", 8, "duplicate key 'a'"),
    ("[1 2]", 3, "expected ',' or ']'"),
    ("array<i7: 1>", 7, "expected i1, or an integer or float type"),
    ("dense<[1, 2]> : tensor<3xi8>", 1, "inferred shape of elements literal ([2]) does not match"),
    ("dense<[[1], 2]> : tensor<2x1xi8>", 14, "tensor literal is invalid"),
    ("dense<1> : tensor<?xi8>", 10, "elements literal type must have static shape"),
    ("dense<\"0x010203\"> : tensor<2xi8>", 7, "elements hex data size is invalid"),
    ("sparse<[[2]], [1]> : tensor<2xi8>", 1, "sparse index is not contained"),
    ("affine_map<(i, j) -> (i * j)>", 25, "non-affine expression"),
    ("affine_map<(i) -> (j)>", 20, "use of undeclared identifier"),
    ("[distinct[0]<1>, distinct[0]<2>]", 18, "referenced attribute does not match"),
];

pub fn reprint(text: &str) -> String {
    text.parse::<Attribute>().unwrap().to_string()
}

#[test]
fn canonical_text_is_kept() {
    for text in CANONICAL {
        assert_eq!(reprint(text), *text);
    }
}

#[test]
fn a_dialects_attribute_may_hold_a_set_with_either_comparison() {
    let text = "#foo.bar<affine_set<(d0) : (d0 <= 9, d0 >= 0)>>";
    assert_eq!(reprint(text), text);
}

#[test]
fn other_spellings_mean_the_same_and_print_canonically() {
    for (written, printed) in NORMALIZED {
        assert_eq!(reprint(written), *printed);
        assert_eq!(written.parse::<Attribute>().unwrap(), printed.parse().unwrap());
    }
}

#[test]
fn a_wide_float_that_a_decimal_would_change_stays_hexadecimal() {
    for text in [
        "0x3FFB999999999999999999999999999A : f128",
        "0x3FFF8000000000000001 : f80",
        "0x3FFB9999999999999A : f128",
        "0x7FFE0000000000000000000000000000 : f128",
    ] {
        assert_eq!(reprint(text), text);
    }
}

#[test]
fn affine_constants_do_not_fold_to_a_number_that_cannot_be_read() {
    let (most, half) = (i64::MAX, 1_i64 << 62);
    for expression in [
        format!("-{most} - 1"),
        format!("d0 - {most} - 1"),
        format!("d0 * -{most} - d0"),
        format!("-{half} * 2"),
        format!("(d0 * -{half}) * 2"),
    ] {
        let text = format!("affine_map<(d0) -> ({expression})>");
        assert_eq!(reprint(&text), text);
    }
}

#[test]
fn faults_are_reported_where_they_are() {
    for &(text, column, message) in REFUSED {
        let error = text.parse::<Attribute>().unwrap_err();
        assert!(error.message().starts_with(message), "{error}");
        assert_eq!(error.line_and_column(), Some((1, column)), "{error}");
    }
}

#[test]
fn a_shaped_type_gives_its_shape_and_takes_other_elements() {
    let ty: Type = "tensor<2x?xf32, \"sparse\">".parse().unwrap();
    assert_eq!(ty.shape(), Some(&[Dimension::Fixed(2), Dimension::Dynamic][..]));
    assert_eq!(ty.element_type().to_string(), "f32");
    assert_eq!(ty.with_element_type(Type::integer(1)).to_string(), "tensor<2x?xi1, \"sparse\">");
}

#[test]
fn dense_attributes_are_built_from_their_elements() {
    let ty: Type = "vector<3xi5>".parse().unwrap();
    let elements = [-1, 2, -1].map(|value| Attribute::integer(value, Type::integer(5)));
    let dense = Attribute::dense(&elements, ty.clone()).unwrap();
    assert_eq!(dense, "dense<[31, 2, -1]> : vector<3xi5>".parse().unwrap());
    assert_eq!(dense.elements().unwrap().collect::<Vec<_>>(), elements);
    assert_eq!(dense.as_splat(), None);

    let splat = Attribute::splat(&elements[0], ty.clone()).unwrap();
    assert_eq!(splat.as_splat().as_ref(), Some(&elements[0]));
    assert_eq!(splat.elements().unwrap().len(), 3);
    assert_eq!(Attribute::dense(&elements[..2], ty.clone()), None);
    assert_eq!(Attribute::splat(&Attribute::bool(true), ty), None);
}
