//! What the built-in descriptions say that an op can do.

use ematch_runtime::ir::Effects::{self, MayTrap, Ordered, Pure};
use ematch_runtime::ir::Module;

/// The effects of the last op of a function's body.
fn effects(body: &str) -> Effects {
    let module = Module::parse(&format!(
        "func.func @f(%c: i1, %i: i32, %n: index, %m: memref<?xi32>, %t: tensor<?xi32>) {{
           %zero = arith.constant 0 : i32
           %two = arith.constant 2 : i32
           %ones = llvm.mlir.constant(-1 : i32) : i32
           {body}
           return
         }}"
    ))
    .unwrap();
    let function = module.children(module.root()).next().unwrap();
    let last = module.children(function).last().and_then(|it| module[it].previous());
    module.effects(last.unwrap())
}

#[test]
fn a_division_traps_unless_its_divisor_is_known_to_be_safe() {
    for (op, expected) in [
        ("arith.divui %i, %two : i32", Pure),
        ("arith.divui %i, %ones : i32", Pure),
        ("arith.remsi %i, %ones : i32", MayTrap),
        ("arith.remui %i, %zero : i32", MayTrap),
        ("arith.floordivsi %two, %i : i32", MayTrap),
        ("llvm.srem %i, %two : i32", Pure),
        ("llvm.sdiv %i, %ones : i32", MayTrap),
        ("index.remu %n, %n", MayTrap),
    ] {
        assert_eq!(effects(op), expected, "{op}");
    }
}

#[test]
fn memory_is_ordered_and_indexing_may_trap() {
    for (op, expected) in [
        ("memref.load %m[%n] : memref<?xi32>", Ordered),
        ("memref.alloca() : memref<i32>", Ordered),
        ("memref.dim %m, %n : memref<?xi32>", MayTrap),
        ("tensor.extract %t[%n] : tensor<?xi32>", MayTrap),
        ("llvm.freeze %i : i32", Ordered),
        ("cf.assert %c, \"holds\"", Ordered),
        ("\"unknown.op\"() : () -> i32", Ordered),
        ("ub.poison : i32", Pure),
    ] {
        assert_eq!(effects(op), expected, "{op}");
    }
}

#[test]
fn an_op_with_regions_does_what_they_do() {
    for (op, expected) in [
        ("scf.if %c { arith.addi %i, %i : i32 }", MayTrap),
        ("scf.for %k = %n to %n step %n { memref.store %i, %m[%k] : memref<?xi32> }", Ordered),
        ("scf.while : () -> () { scf.condition(%c) } do { scf.yield }", Ordered),
        ("scf.execute_region { cf.br ^b ^b: cf.br ^b }", Ordered),
    ] {
        assert_eq!(effects(op), expected, "{op}");
    }
}
