//! The natives on shapes, lists, maps and fields, as a rule file calls them.

use ematch::{Greedy, Module, Patterns};

/// What a native gives, or `no match`. An argument is an attribute, or `type T`.
fn call(name: &str, arguments: &[&str], gives: &str) -> String {
    let (mut text, mut handles, mut kinds) = (String::new(), Vec::new(), Vec::new());
    for (n, argument) in arguments.iter().enumerate() {
        let ty = argument.strip_prefix("type ");
        text += &ty.map_or(format!("%a{n} = attribute = {argument}\n"), |it| {
            format!("%a{n} = type : {it}\n")
        });
        handles.push(format!("%a{n}"));
        kinds.push(if ty.is_some() { "!pdl.type" } else { "!pdl.attribute" });
    }
    let call =
        format!("apply_native_constraint {name:?}({} : {})", handles.join(", "), kinds.join(", "));
    let (call, made) = match gives {
        "attribute" => (format!("%r = {call} : !pdl.attribute"), r#"{"r" = %r}"#),
        "type" => (format!("%r = {call} : !pdl.type"), "-> (%r : !pdl.type)"),
        _ => (call, ""),
    };
    let rules = Patterns::parse(&format!(
        r#"pdl.pattern : benefit(1) {{
          {text} %old = operation "t.in"
          {call}
          rewrite %old {{ %new = operation "t.out" {made} erase %old }}
        }}"#
    ));
    let mut module = Module::parse(r#""t.in"() : () -> ()"#).unwrap();
    Greedy::new(&rules.unwrap()).run(&mut module).unwrap();
    let top = module.top();
    let op = top.walk().find(|op| op.name().starts_with("t.")).unwrap();
    match (op.name(), op.attribute("r"), op.results().next()) {
        ("t.in", ..) => "no match".into(),
        (_, Some(attribute), _) => attribute.to_string(),
        (_, _, result) => result.map_or("holds".into(), |it| it.ty().to_string()),
    }
}

fn value(name: &str, arguments: &[&str]) -> String {
    call(name, arguments, "attribute")
}

#[test]
fn types_are_read_and_built() {
    assert_eq!(value("shape_of", &["type tensor<2x3xf32>"]), "array<i64: 2, 3>");
    assert_eq!(value("dim", &["type memref<?x3xf32>", "-1"]), "3 : i64");
    assert_eq!(value("rank", &["type tensor<?x3xf32>"]), "2 : i64");
    assert_eq!(value("element_count", &["type vector<2x3xf32>"]), "6 : i64");
    assert_eq!(call("element_type", &["type tensor<2xi8>"], "type"), "i8");
    assert_eq!(call("with_shape", &["type tensor<2xi8>", "[4, 5]"], "type"), "tensor<4x5xi8>");
    assert_eq!(
        call("with_element_type", &["type tensor<2xi8>", "type f16"], "type"),
        "tensor<2xf16>"
    );
    let groups = |from, to| value("reassociation", &[from, to]);
    assert_eq!(groups("type tensor<1x2x3x4x1xi8>", "type tensor<6x4xi8>"), "[[0, 1, 2], [3, 4]]");
    assert_eq!(groups("type tensor<2x3x4xi8>", "type tensor<4x6xi8>"), "no match");
}

#[test]
fn a_dynamic_size_or_a_bad_index_is_no_match() {
    assert_eq!(value("shape_of", &["type tensor<2x?xf32>"]), "no match");
    assert_eq!(value("dim", &["type tensor<2x?xf32>", "1"]), "no match");
    assert_eq!(value("dim", &["type tensor<2xf32>", "1"]), "no match");
    assert_eq!(value("rank", &["type tensor<*xf32>"]), "no match");
    assert_eq!(call("is_static", &["type tensor<?xf32>"], ""), "no match");
    assert_eq!(call("with_shape", &["type tensor<2xi8>", "[-1]"], "type"), "no match");
    assert_eq!(value("gather", &["[1, 2]", "[2]"]), "no match");
    assert_eq!(value("iota", &["0", "1000000000000"]), "no match");
}

#[test]
fn an_invalid_type_is_no_match() {
    for scalar in ["type none", "type tuple<i8>", "type (i8) -> i8"] {
        assert_eq!(call("with_shape", &[scalar, "[2]"], "type"), "no match");
        assert_eq!(call("with_element_type", &["type memref<2xi8>", scalar], "type"), "no match");
    }
    let of_complex = |ty| call("with_element_type", &[ty, "type complex<f32>"], "type");
    assert_eq!(of_complex("type vector<2xi8>"), "no match");
    assert_eq!(of_complex("type tensor<2xi8>"), "tensor<2xcomplex<f32>>");
}

#[test]
fn lists_of_any_spelling() {
    assert_eq!(value("concat", &["[1, 2]", "3", "array<i32: 4>"]), "array<i64: 1, 2, 3, 4>");
    assert_eq!(
        value("gather", &["[7, 8, 9]", "dense<[2, 0]> : tensor<2xi32>"]),
        "array<i64: 9, 7>"
    );
    assert_eq!(value("positions", &["[7, 8, 9]", "[9, 7]"]), "array<i64: 2, 0>");
    assert_eq!(value("without", &["[0, 1, 2]", "[1]"]), "array<i64: 0, 2>");
    assert_eq!(value("inverse", &["[1, 2, 0]"]), "array<i64: 2, 0, 1>");
    assert_eq!(value("at", &[r#"["a", "b"]"#, "-1"]), r#""b""#);
    assert_eq!(value("length", &["array<i64>"]), "0 : i64");
    assert_eq!(value("typed_list", &["[1, 0]", "type i32"]), "array<i32: 1, 0>");
    assert_eq!(value("typed_list", &["[128]", "type i8"]), "no match");
    assert_eq!(call("is_permutation", &["[1, 1]"], ""), "no match");
    assert_eq!(call("same_list", &["[1, 0]", "array<i32: 1, 0>"], ""), "holds");
}

#[test]
fn affine_maps() {
    let (swap, sum) = ("affine_map<(d0, d1) -> (d1, d0)>", "affine_map<(d0, d1) -> (d0 + d1 * 2)>");
    assert_eq!(value("projection", &["2", "[1, 0]"]), swap);
    assert_eq!(value("inverse", &[swap]), swap);
    assert_eq!(value("map_results", &[swap]), "array<i64: 1, 0>");
    assert_eq!(value("map_results", &[sum]), "no match");
    assert_eq!(value("compose_maps", &[sum, swap]), "affine_map<(d0, d1) -> (d1 + d0 * 2)>");
    assert_eq!(value("compose_maps", &[swap, sum]), "no match");
    assert_eq!(call("is_identity", &["affine_map<(d0, d1) -> (d0)>"], ""), "no match");
}

#[test]
fn fields_of_a_dialects_attribute() {
    let window = "#toy.window<size = [3, 3], step = 2>";
    assert_eq!(value("field", &[window, r#""step""#]), "2 : i64");
    assert_eq!(value("field", &[window, r#""pad""#]), "no match");
    assert_eq!(value("field_or", &[window, r#""pad""#, "[]"]), "[]");
    let changed = value("with_field", &[window, r#""size""#, "array<i64: 5>"]);
    assert_eq!(changed, "#toy.window<size = [5], step = 2>");
    let parts = [r#""toy.window""#, r#""size""#, "[3, 3]", r#""pad""#, "[]", r#""step""#, "2"];
    assert_eq!(value("make_attribute", &parts), window);
}
