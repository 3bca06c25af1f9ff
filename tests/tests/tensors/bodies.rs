//! `patterns!` on ops with bodies, under saturation and under the greedy driver.

use ematch::{Body, Greedy, Module, Natives, Optimizer, Patterns, Rules, shapes};

const TYPES: &str = "
    !t = tensor<4xf32>
    #id = affine_map<(i) -> (i)>
    #unary = {indexing_maps = [#id, #id], iterator_types = [\"parallel\"]}";

/// A `linalg.generic` of one input `%x`, which yields `%r`.
fn generic(input: &str, body: &str) -> String {
    format!(
        "linalg.generic #unary ins({input} : !t) outs(%out : !t) {{
         ^bb0(%x: f32, %o: f32): {body} linalg.yield %r : f32 }} -> !t"
    )
}

fn function(body: &str) -> Module {
    let text = format!(
        "{TYPES} func.func @f(%a: !t, %out: !t, %k: f32) -> !t {{ {body} return %z : !t }}"
    );
    Module::parse(&text).unwrap()
}

/// Checks that both drivers turn one function into another, and so do the rules once they are printed.
fn assert_rewrites<R: Rules + Copy + Send + 'static>(rules: R, before: &str, after: &str) {
    let loaded =
        Patterns::parse(&rules.to_pdl().unwrap()).unwrap().with_natives(Natives::of(rules));
    for rules in [&rules as &dyn Rules, &loaded] {
        let (mut saturated, mut greedy) = (function(before), function(before));
        Optimizer::new(&rules).run(&mut saturated).unwrap();
        Greedy::new(&rules).run(&mut greedy).unwrap();
        assert_eq!(saturated.to_string(), function(after).to_string());
        assert_eq!(greedy.to_string(), function(after).to_string());
    }
}

#[test]
fn a_rule_tests_what_a_body_computes() {
    ematch::patterns! {
        #[derive(Clone, Copy)]
        struct Signs;
        twice: linalg.generic(linalg.negf(x, _), _) { body = "negf(%0)" } => x;
    }
    let negated = "%n = linalg.negf ins(%a : !t) outs(%out : !t) -> !t";
    let program = |op| format!("{negated} %z = {}", generic("%n", &format!("%r = {op} %x : f32")));
    assert_rewrites(Signs, &program("math.absf"), &program("math.absf"));
    let mut module = function(&program("arith.negf"));
    Optimizer::new(&Signs).run(&mut module).unwrap();
    assert!(module.to_string().contains("{\n    return %arg0"), "{module}");
}

#[test]
fn a_named_op_gets_its_body_from_its_description() {
    ematch::patterns! {
        #[derive(Clone, Copy)]
        struct Squares;
        square: linalg.mul(linalg.negf(x, _), linalg.negf(x, _), out) => linalg.square(x, out);
    }
    assert_rewrites(
        Squares,
        "%n = linalg.negf ins(%a : !t) outs(%out : !t) -> !t
         %z = linalg.mul ins(%n, %n : !t, !t) outs(%out : !t) -> !t",
        "%z = linalg.square ins(%a : !t) outs(%out : !t) -> !t",
    );
}

#[test]
fn a_rule_writes_a_body_out() {
    ematch::patterns! {
        #[derive(Clone, Copy)]
        struct Fuse;
        fuse: linalg.exp(linalg.negf(x, _), out) => linalg.map(x, out) { body = "math.exp(negf(%0))" };
    }
    assert_rewrites(
        Fuse,
        "%n = linalg.negf ins(%a : !t) outs(%out : !t) -> !t
         %z = linalg.exp ins(%n : !t) outs(%out : !t) -> !t",
        "%z = linalg.map ins(%a : !t) outs(%out : !t) (%x: f32, %o: f32) {
           %n = arith.negf %x : f32  %r = math.exp %n : f32  linalg.yield %r : f32
         }",
    );
}

#[test]
fn a_rule_composes_two_bodies_and_passes_on_what_they_capture() {
    ematch::patterns! {
        #[derive(Clone, Copy)]
        struct Fuse;
        fuse: linalg.generic(
                linalg.generic(x, _, k) { body = f: Body, indexing_maps, iterator_types },
                out,
            ) { body = g: Body, indexing_maps, iterator_types }
            if f.captures().len() == 1
            => linalg.generic(x, out, k) { body = { g.compose(0, &f) }, indexing_maps, iterator_types };
    }
    let scaled = generic("%a", "%r = arith.mulf %x, %k : f32");
    assert_rewrites(
        Fuse,
        &format!("%s = {scaled} %z = {}", generic("%s", "%r = math.exp %x : f32")),
        &format!("%z = {}", generic("%a", "%s = arith.mulf %x, %k : f32 %r = math.exp %s : f32")),
    );
}

#[test]
fn the_rust_of_a_rule_computes_shapes() {
    ematch::patterns! {
        struct Transposes;
        twice: tosa.transpose(tosa.transpose(x) { perms = p: Vec<i64> }) { perms = q: Vec<i64> }
            => tosa.transpose(x) { perms = { shapes::typed_list(&shapes::gather(&p, &q)?, &ematch::Type::integer(32)) } };
    }
    let mut module = Module::parse(
        "func.func @f(%x: tensor<2x3x4xi8>) -> tensor<2x4x3xi8> {
           %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<2x3x4xi8>) -> tensor<4x2x3xi8>
           %1 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<4x2x3xi8>) -> tensor<2x4x3xi8>
           return %1 : tensor<2x4x3xi8>
         }",
    )
    .unwrap();
    Optimizer::new(&Transposes).run(&mut module).unwrap();
    assert!(module.to_string().contains("%0 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 1>}"));
}

#[test]
fn a_term_must_fit_its_types() {
    let types = ["i32".parse().unwrap(), "i32".parse().unwrap()];
    assert!(Body::new("max_signed(%0, 0)", &types).unwrap().computes("arith.maxsi(%0, 0)"));
    for term in ["exp(%0)", "add(%0, %2)", "add(%0, 1.5)", "add(%0)", "add(%0, %1) %0"] {
        assert!(Body::new(term, &types).is_err(), "{term}");
    }
}
