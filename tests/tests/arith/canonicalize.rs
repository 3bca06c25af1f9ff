//! The library leaves no more arithmetic than `mlir-opt --canonicalize --cse` does.

use std::fmt::Write;
use std::path::Path;

use ematch::library::Library;
use ematch::{Module, Optimizer};

use crate::mlir::mlir_opt;

/// The type of `%x` and `%y`, the ops, and how many are left, constants apart.
///
/// `%p` is an `i1`, op number N defines `%N`, and the last value is returned. `$` is the type,
/// which an op without a `:` has. `#5` is a constant of it.
const CASES: &[(&str, &str, usize)] = &[
    ("i32", "addi %x, #1 overflow<nsw>; addi %0, #2 overflow<nsw>", 1),
    ("i32", "subi %x, #1 overflow<nuw>; addi %0, #3 overflow<nsw>", 1),
    ("index", "subi #7, %x; subi #2, %0", 1),
    ("i7", "addi #1, %x; subi #2, %0; subi %1, #4", 1),
    ("i32", "addi %y, %x overflow<nsw>; subi %0, %y overflow<nsw>", 0),
    ("i32", "subi %x, %y; subi %0, %x", 1),
    ("i32", "muli %y, #-1; addi %x, %0", 1),
    ("i64", "muli %x, #3 overflow<nsw>; muli %0, #5 overflow<nsw>", 1),
    ("i1", "muli %x, #1", 0),
    ("i1", "muli %x, #1 overflow<nuw>", 0),
    ("i1", "divui %x, #1", 0),
    ("i130", "muli %x, #0; addi %0, %y", 0),
    ("vector<4xi8>", "addi %x, #dense<0>; muli %0, #dense<1>; xori %1, %1", 0),
    ("tensor<2xi8>", "addi #dense<[1,2]>, #dense<3>; andi %0, %x", 1),
    ("i32", "divsi %x, #1; ceildivui %0, #1; floordivsi %1, #1; remsi %2, #1", 0),
    ("index", "divui #100, #7; remui %x, #1; addi %0, %1", 0),
    ("i32", "xori %x, #-1; andi %0, %x; ori %1, %y", 0),
    ("i32", "xori %x, %y; xori %y, %0", 0),
    ("i32", "andi %x, %y; andi %x, %0", 1),
    ("i32", "shli %x, #0; shrui %0, #0 exact; shrsi %1, #0", 0),
    ("i8", "maxsi %x, #-128; minui %0, #-1; maxui %1, %1", 0),
    ("i32", "cmpi slt, %x, %y; constant true; xori %0, %1 : i1", 1),
    ("i32", "cmpi sle, %x, %x", 0),
    ("i8", "extsi %x : $ to i32; extsi %y : $ to i32; cmpi eq, %0, %1 : i32", 1),
    ("i32", "extui %p : i1 to $; cmpi ne, %0, #0", 0),
    ("i8", "extui %x : $ to i32; extui %y : $ to i32; ori %0, %1 : i32", 2),
    ("i8", "extui %x : $ to i16; extsi %0 : i16 to i64", 1),
    ("i8", "extsi %x : $ to i64; trunci %0 : i64 to i16", 1),
    ("i16", "extsi %x : $ to i64; trunci %0 overflow<nsw> : i64 to i8", 1),
    ("i64", "trunci %x overflow<nuw> : $ to i16; trunci %0 overflow<nuw> : i16 to i8", 1),
    ("i8", "extsi %x : $ to i32; index_cast %0 : i32 to index", 1),
    ("i32", "index_cast %x : $ to index; index_cast %0 : index to $", 0),
    ("i32", "bitcast %x : $ to f32; bitcast %0 : f32 to $", 0),
    ("i32", "select %p, #1, #0", 1),
    ("i32", "select %p, #0, #1", 1),
    ("i1", "select %p, #0, #1", 1),
    ("i32", "constant true; xori %p, %0 : i1; select %1, %x, %y", 1),
    ("i32", "cmpi eq, %y, %x; select %0, %x, %y", 0),
    ("i32", "mului_extended %x, #1", 0),
    ("i32", "mulsi_extended #-3, #5", 0),
    ("i32", "addui_extended %x, #0 : $, i1", 0),
    (
        "i64",
        "trunci %x : $ to i32; trunci %y : $ to i32; extsi %0 : i32 to $; extsi %1 : i32 to $; \
         muli %2, %3; shrui %4, #32; trunci %5 : $ to i32",
        3,
    ),
    ("f32", "addf %x, #-0.0; mulf %0, #1.0 fastmath<fast>; subf %1, #0.0; divf %2, #1.0", 0),
    ("f32", "addf %x, #0.0 fastmath<fast>", 0),
    ("f32", "mulf %x, #0.0 fastmath<nnan,nsz>", 0),
    ("f64", "negf %x; negf %y; mulf %0, %1", 1),
    ("f64", "negf %x; negf %y; divf %0, %1 fastmath<nnan,contract>", 1),
    ("f64", "negf %x fastmath<fast>; negf %0", 0),
    ("f32", "maximumf %x, #0xFF800000; minnumf %0, %0; minimumf %1, #0x7F800000 fastmath<fast>", 0),
    ("f32", "maxnumf %x, #0x7FC00000", 0),
    ("f16", "extf %x : $ to f64; truncf %0 : f64 to $", 0),
    ("f16", "extf %x fastmath<fast> : $ to f64; truncf %0 fastmath<fast> : f64 to $", 0),
    ("i8", "sitofp %x : $ to f64; truncf %0 : f64 to f32", 1),
    (
        "f32",
        "constant 1 : i16; extui %p : i1 to i16; addi %0, %1 : i16; sitofp %2 : i16 to $; cmpf olt, %3, #1.0e6",
        0,
    ),
    ("i16", "sitofp %x : $ to f32; constant 2.5 : f32; cmpf oge, %0, %1 : f32", 1),
    ("f32", "cmpf ult, %x, #0x7FC00000", 0),
    ("f32", "mulf #1.5, #2.0; addf %0, #0.25; fptosi %1 : $ to i32", 0),
];

pub fn function(ty: &str, ops: &str) -> String {
    let (mut body, mut last) = (String::new(), String::new());
    for (number, op) in ops.split("; ").enumerate() {
        let mut words: Vec<String> = op.split(' ').map(String::from).collect();
        for (place, word) in words.iter_mut().enumerate().filter(|it| it.1.starts_with('#')) {
            let value = word[1..].trim_end_matches(',').to_string();
            writeln!(body, "%k{number}_{place} = arith.constant {value} : $").unwrap();
            *word = word.replace(&format!("#{value}"), &format!("%k{number}_{place}"));
        }
        let annotation = if op.contains(':') || op.ends_with("true") { "" } else { " : $" };
        let unused = if op.contains("_extended") { "%low, " } else { "" };
        writeln!(body, "{unused}%{number} = arith.{}{annotation}", words.join(" ")).unwrap();
        let result = if op.starts_with("cmp") { "i1" } else { op.rsplit(' ').next().unwrap() };
        let is_named = op.starts_with("cmp") || op.contains(':');
        last = format!("%{number} : {}", if is_named { result } else { "$" });
    }
    let result = last.split(" : ").nth(1).unwrap();
    format!("func.func @f(%x: $, %y: $, %p: i1) -> {result} {{\n{body}return {last}\n}}\n")
        .replace('$', ty)
}

fn optimized(text: &str) -> Module {
    let mut module = Module::parse(text).unwrap();
    Optimizer::new(&Library).run(&mut module).unwrap();
    module
}

/// How many ops of `arith` and `math` there are: constants, and others.
fn arithmetic(module: &Module) -> [usize; 2] {
    let names = module.pre_order(module.root()).into_iter().map(|op| module[op].name.as_str());
    let names: Vec<_> =
        names.filter(|it| it.starts_with("arith.") || it.starts_with("math.")).collect();
    let constants = names.iter().filter(|&&it| it == "arith.constant").count();
    [constants, names.len() - constants]
}

#[test]
fn simplifies_each_case() {
    let mut faults = String::new();
    for &(ty, ops, left) in CASES {
        let module = optimized(&function(ty, ops));
        if arithmetic(&module)[1] != left {
            writeln!(faults, "{ops} should leave {left}:\n{module}").unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[ignore = "needs the MLIR tools"]
fn canonicalize_does_no_better_on_them() {
    let functions: Vec<_> = CASES.iter().map(|(ty, ops, _)| function(ty, ops)).collect();
    let options = ["--canonicalize", "--cse", "--split-input-file"];
    let outputs = mlir_opt(&options, &functions.join("// -----\n"));
    for (output, (_, ops, left)) in outputs.split("// -----\n").zip(CASES) {
        assert!(*left <= arithmetic(&Module::parse(output).unwrap())[1], "{ops}:\n{output}");
    }
}

/// With `--nocapture` it prints the table of `docs/library.md`.
#[test]
#[ignore = "needs the MLIR tools"]
fn is_behind_on_no_test_program() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|it| it.extension() == Some("mlir".as_ref()) && !it.ends_with("rules.mlir"));
    paths.sort();
    let mut behind = Vec::new();
    for path in &paths {
        let text = std::fs::read_to_string(path).unwrap();
        let theirs = Module::parse(&mlir_opt(&["--canonicalize", "--cse"], &text)).unwrap();
        let modules = [Module::parse(&text).unwrap(), theirs, optimized(&text)];
        let [input, theirs, ours] = modules.each_ref().map(arithmetic);
        let cell = |[constants, others]: [usize; 2]| format!("{others} + {constants}");
        let name = path.file_stem().unwrap().display();
        println!("| `{name}` | {} | {} | {} |", cell(input), cell(theirs), cell(ours));
        if ours[1] > theirs[1] || ours[0] + ours[1] > theirs[0] + theirs[1] {
            behind.push(name.to_string());
        }
    }
    assert!(!paths.is_empty() && behind.is_empty(), "{behind:?}");
}
