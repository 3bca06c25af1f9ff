//! What ops give on constants, beside what `mlir-opt --canonicalize` folds them to.

use std::fmt::Write;

use ematch::{Attribute, Module};
use ematch_runtime::arith::{FloatPredicate, Folded, IntPredicate, fold};
use ematch_runtime::ir::OpId;

use crate::mlir::mlir_opt;

/// Each type, and the constants to try at it.
const INTEGERS: [(&str, &str); 5] = [
    ("i1", "0 1"),
    ("i3", "0 1 2 3 -4 -3 -1"),
    ("i64", "0 3 63 64 -7 -1 -9223372036854775808 9223372036854775807"),
    ("i130", "0 2 129 -3 0x100000000000000000000000000000001"),
    ("index", "0 5 33 -1 0x100000000"),
];
const FLOATS: [(&str, &str); 4] = [
    ("f16", "0.0 -0.0 1.0 -2.5 0.1 65504.0 0x7C00 0x7E00 0x0001"),
    ("bf16", "-0.0 1.0 3.5 0.1 0xFF80"),
    ("f32", "0.0 -0.0 -1.0 2.0 0.5 0.1 16777215.0 0x7F800000 0x7FC00000 0x00000001"),
    ("f64", "-0.0 1.0 -3.0 0.1 1.0e308 0xFFF0000000000000"),
];

/// A module with a function for each case.
#[derive(Default)]
struct Cases {
    text: String,
    count: usize,
}

impl Cases {
    /// Tries each of `ops`, written with `$` for its operands, on all tuples of a type's constants.
    fn add(&mut self, ops: &[String], arity: u32, (ty, values): (&str, &str), results: &[&str]) {
        let values: Vec<&str> = values.split(' ').collect();
        let list = |prefix: &str, count: usize| {
            (0..count).map(|it| format!("%{prefix}{it}")).collect::<Vec<_>>().join(", ")
        };
        let (operands, names) = (list("a", arity as usize), list("r", results.len()));
        let results = results.join(", ");
        for (op, tuple) in
            ops.iter().flat_map(|op| (0..values.len().pow(arity)).map(move |it| (op, it)))
        {
            self.count += 1;
            writeln!(self.text, "func.func @f{}() -> ({results}) {{", self.count).unwrap();
            for place in 0..arity {
                let value = values[tuple / values.len().pow(place) % values.len()];
                writeln!(self.text, "%a{place} = arith.constant {value} : {ty}").unwrap();
            }
            let op = op.replace('$', &operands);
            writeln!(self.text, "{names} = {op}\nreturn {names} : {results}\n}}").unwrap();
        }
    }

    fn add_integers(&mut self, constants @ (ty, _): (&str, &str)) {
        let ops =
            |dialect, names: &str, rest: &str| each(dialect, names, &format!("$ : {ty}{rest}"));
        let binary = "addi subi muli andi ori xori shli shrui shrsi divui divsi remui remsi \
                      ceildivui ceildivsi floordivsi minui minsi maxui maxsi";
        self.add(&ops("arith", binary, ""), 2, constants, &[ty]);
        let tests = IntPredicate::ALL.map(|it| format!("arith.cmpi {}, $ : {ty}", it.1));
        self.add(&tests, 2, constants, &["i1"]);
        if ty == "index" {
            return self.add(
                &ops("arith", "index_cast index_castui", " to i16"),
                1,
                constants,
                &["i16"],
            );
        }
        self.add(&ops("arith", "mului_extended mulsi_extended", ""), 2, constants, &[ty, ty]);
        self.add(&ops("arith", "addui_extended", ", i1"), 2, constants, &[ty, "i1"]);
        self.add(&ops("math", "absi ctlz cttz ctpop", ""), 1, constants, &[ty]);
        for (names, to) in [
            ("extsi extui", "i200"),
            ("index_cast index_castui", "index"),
            ("sitofp uitofp", "f16"),
            ("sitofp uitofp", "f32"),
        ] {
            self.add(&ops("arith", names, &format!(" to {to}")), 1, constants, &[to]);
        }
        if ty != "i1" {
            self.add(&ops("arith", "trunci", " to i2"), 1, constants, &["i2"]);
            self.add(&ops("math", "ipowi", ""), 2, constants, &[ty]);
        }
    }

    fn add_floats(&mut self, constants @ (ty, _): (&str, &str)) {
        let ops =
            |dialect, names: &str, rest: &str| each(dialect, names, &format!("$ : {ty}{rest}"));
        let binary = "addf subf mulf divf remf minimumf maximumf minnumf maxnumf";
        self.add(&ops("arith", binary, ""), 2, constants, &[ty]);
        self.add(&ops("math", "copysign powf", ""), 2, constants, &[ty]);
        let tests = FloatPredicate::ALL.map(|it| format!("arith.cmpf {}, $ : {ty}", it.0));
        self.add(&tests, 2, constants, &["i1"]);
        self.add(&ops("arith", "negf", ""), 1, constants, &[ty]);
        let unary = "absf floor ceil trunc round roundeven sqrt rsqrt cbrt exp exp2 expm1 log log2 \
                     log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf";
        self.add(&ops("math", unary, ""), 1, constants, &[ty]);
        self.add(&ops("math", "isnan isinf isfinite isnormal", ""), 1, constants, &["i1"]);
        for (names, to) in [
            ("fptosi fptoui", "i8"),
            ("fptosi fptoui", "i64"),
            ("extf", "f128"),
            ("truncf", "f8E5M2"),
        ] {
            self.add(&ops("arith", names, &format!(" to {to}")), 1, constants, &[to]);
        }
    }
}

fn each(dialect: &str, names: &str, rest: &str) -> Vec<String> {
    names.split(' ').map(|name| format!("{dialect}.{name} {rest}")).collect()
}

/// The operands of an op, if they are constants.
fn constant_operands(module: &Module, op: OpId) -> Option<Vec<Attribute>> {
    let value = |&it| module[module.defining_op(it)?].attribute("value").cloned();
    module[op].operands.iter().map(value).collect()
}

#[test]
#[ignore = "needs the MLIR tools"]
fn agrees_with_canonicalize_wherever_both_fold() {
    let mut cases = Cases::default();
    INTEGERS.into_iter().for_each(|constants| cases.add_integers(constants));
    FLOATS.into_iter().for_each(|constants| cases.add_floats(constants));
    let ours = Module::parse(&cases.text).unwrap();
    let theirs = Module::parse(&mlir_opt(&["--canonicalize"], &cases.text)).unwrap();
    let end = |module: &Module, function| module.last_op(module.body(function).unwrap()).unwrap();
    let (mut compared, mut differences) = (0, String::new());
    for (function, folded) in ours.children(ours.root()).zip(theirs.children(theirs.root())) {
        let id = ours[end(&ours, function)].previous().unwrap();
        let (op, operands) = (&ours[id], constant_operands(&ours, id).unwrap());
        let types: Vec<_> = op.results().iter().map(|&it| ours.type_of(it).clone()).collect();
        if let Folded::Values(values) = fold(&op.name, &op.properties, &operands, &types)
            && let Some(expected) = constant_operands(&theirs, end(&theirs, folded))
        {
            compared += 1;
            if values[..] != expected {
                writeln!(differences, "{} of {operands:?}: {values:?}, not {expected:?}", op.name)
                    .unwrap();
            }
        }
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(compared > cases.count * 2 / 3, "only {compared} of {} were compared", cases.count);
    println!("{compared} of {} cases were compared", cases.count);
}
