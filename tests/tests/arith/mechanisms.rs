//! What the normal form, resynthesis and the fast-math rewrites make of small examples.

use std::fmt::Write;

use ematch::Module;

use crate::canonicalize::function;

/// Takes the type, the ops as [`function`] reads them, and the names of the ops that must be left.
fn check(cases: &[(&str, &str, &str)]) {
    let (optimizer, mut faults) = (ematch::library::optimizer(), String::new());
    for &(ty, ops, expected) in cases {
        let mut module = Module::parse(&function(ty, ops)).unwrap();
        optimizer.run(&mut module).unwrap();
        let names = module.pre_order(module.root()).into_iter().map(|op| module[op].name.as_str());
        let names = names.filter_map(|it| it.strip_prefix("arith.")).filter(|&it| it != "constant");
        if names.collect::<Vec<_>>().join(" ") != expected {
            writeln!(faults, "{ops} should leave '{expected}':\n{module}").unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn sums_and_products_have_a_normal_form() {
    check(&[
        ("i32", "addi %x, #1; addi %0, %y; addi %1, #2; subi %2, %x", "addi"),
        ("i200", "muli %x, #7; shli %x, #2; addi %0, %1", "muli"),
        ("index", "addi %x, #1; muli %0, %y; muli %x, %y; subi %1, %2", ""),
        ("vector<4xi8>", "subi %x, %y; addi %x, %y; muli %0, %1; muli %y, %y; addi %2, %3", "muli"),
    ]);
}

#[test]
fn so_do_bitwise_functions_and_sums_of_them() {
    check(&[
        ("i64", "xori %x, #-1; andi %0, %y; andi %x, %y; ori %1, %2", ""),
        ("i64", "xori %x, %y; andi %x, %y; muli %1, #2; addi %0, %2", "addi"),
        ("i64", "ori %x, %y; muli %0, #3; andi %x, %y; muli %2, #3; subi %1, %3", "xori muli"),
    ]);
}

#[test]
fn comparisons_are_sets_of_values() {
    check(&[
        ("i32", "cmpi sgt, %x, #3; cmpi slt, %x, #9; andi %0, %1 : i1", "addi cmpi"),
        ("i32", "cmpi ugt, %x, #3; cmpi ugt, %x, #9; ori %0, %1 : i1", "cmpi"),
        ("i64", "shrui %x, #4; cmpi eq, %0, #0", "cmpi"),
        ("i8", "extui %x : $ to i32; constant 7 : i32; cmpi sgt, %0, %1 : i32", "cmpi"),
    ]);
}

#[test]
fn bits_that_are_not_demanded_are_not_computed() {
    check(&[
        ("i32", "shli %y, #8; addi %0, %x; andi %1, #255", "andi"),
        (
            "i8",
            "extsi %x : $ to i32; constant 3 : i32; shrsi %0, %1 : i32; trunci %2 : i32 to $",
            "shrsi",
        ),
    ]);
}

#[test]
fn a_flag_permits_what_would_be_wrong_without_it() {
    check(&[
        ("i32", "muli %x, #5 overflow<nsw>; cmpi slt, %0, #20", "cmpi"),
        ("i32", "muli %x, #5; cmpi slt, %0, #20", "muli cmpi"),
        ("i32", "shrui %x, #3 exact; shli %0, #3", ""),
        ("i32", "shrui %x, #3; shli %0, #3", "andi"),
        ("i32", "muli %x, %y overflow<nsw>; divsi %0, %y", ""),
        ("i32", "muli %x, %y overflow<nuw>; divsi %0, %y", "muli divsi"),
        ("i32", "divsi %x, #8 exact", "shrsi"),
    ]);
}

#[test]
fn floats_are_regrouped_only_where_each_op_permits_it() {
    check(&[
        ("f32", "addf %x, #1.0 fastmath<reassoc>; addf %0, #2.0 fastmath<reassoc>", "addf"),
        ("f32", "addf %x, #1.0; addf %0, #2.0 fastmath<fast>", "addf addf"),
        ("f32", "addf %x, #1.0 fastmath<fast>; addf %0, #2.0", "addf addf"),
        ("f32", "addf %x, #1.0e30 fastmath<fast>; subf %0, #1.0e30 fastmath<fast>", ""),
        ("f64", "divf %x, #3.0 fastmath<arcp>", "mulf"),
        ("f64", "divf %x, #3.0 fastmath<reassoc>", "divf"),
        (
            "f64",
            "divf %x, %y fastmath<fast>; divf #2.0, %y fastmath<fast>; addf %0, %1 fastmath<fast>",
            "addf divf",
        ),
    ]);
}
