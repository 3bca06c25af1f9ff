//! What patterns no longer see once a class holds a constant.

use ematch::analysis::Pruning;
use ematch::{Module, Optimizer};

ematch::patterns! {
    struct Zeros;
    mul_zero: arith.muli(_, 0) => 0;
    sub_self: arith.subi(x, x) => 0;
}

ematch::patterns! {
    struct Probes;
    product: arith.ori(arith.muli(a, b), c) => arith.ori(c, arith.muli(a, b));
    difference: arith.ori(arith.subi(a, b), c) => arith.ori(c, arith.subi(a, b));
}

/// The product joins a constant that was there, and the difference gets a new one. With much
/// padding, these are few changes, and the snapshot is patched.
fn module(padding: usize) -> Module {
    let padding = (0..padding).map(|it| format!("%p{it} = arith.constant {it} : i16\n"));
    let padding: String = padding.collect();
    let text = format!(
        "func.func @f(%x: i32, %y: i64) -> (i32, i64) {{
           {padding}
           %zero = arith.constant 0 : i32
           %product = arith.muli %x, %zero : i32
           %difference = arith.subi %y, %y : i64
           %0 = arith.ori %product, %x : i32
           %1 = arith.ori %difference, %y : i64
           return %0, %1 : i32, i64
         }}"
    );
    Module::parse(&text).unwrap()
}

#[test]
fn no_pattern_looks_through_the_other_forms_of_a_constant() {
    for module in [module(0), module(100)] {
        let probes = |optimizer: Optimizer<'_>| {
            let saturated = optimizer.then(&Probes).count_rules(true).saturate(&module).unwrap();
            [2, 3].map(|rule| saturated.report().rules()[rule].matches())
        };
        assert_eq!(probes(Optimizer::new(&Zeros)), [1, 1]);
        assert_eq!(probes(Optimizer::new(&Zeros).analysis::<Pruning>()), [0, 0]);
    }
}
