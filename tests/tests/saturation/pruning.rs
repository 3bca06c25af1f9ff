//! What patterns no longer see once a class holds a constant.

use ematch::analysis::Pruning;
use ematch::{EGraph, Module, Optimizer, Stop};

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

ematch::patterns! {
    struct T;
    language t { n { value: i64 }; wide(a, b, c); look(a); seen(a); left(a); right(a); }
    analysis Pruning;

    look: look(wide(a, _, _)) => seen(a);
    pattern both_sides {
        let first = left(a);
        let _second = right(a);
        rewrite first { replace first with seen(a); }
    }
}

#[test]
fn a_wide_op_is_pruned_once_an_operand_joins_its_class_of_any_size() {
    for size in [10, 100] {
        let mut graph = EGraph::new(&T);
        (0..200).for_each(|number| _ = graph.add(T::n(number)));
        let operand = graph.add(T::seen(T::n(-1))).unwrap();
        let class = graph.add(T::wide(operand, T::n(0), T::n(1))).unwrap();
        for number in 0..size {
            let member = graph.add(T::seen(T::n(number))).unwrap();
            graph.union(class, member).unwrap();
        }
        let optimizer = Optimizer::new(&T);
        let mut session = graph.session(&optimizer);
        session.step().unwrap();
        session.union(class, operand).unwrap();
        session.add(T::look(class)).unwrap();
        assert_eq!(session.step().unwrap(), Some(Stop::Saturated), "{size}");
    }
}

#[test]
fn a_second_root_is_pruned_like_any_other_op() {
    for is_own_operand in [false, true] {
        let mut graph = EGraph::new(&T);
        let shared = graph.add(T::look(T::n(0))).unwrap();
        let [_, right] = [T::left(shared), T::right(shared)].map(|it| graph.add(it).unwrap());
        if is_own_operand {
            graph.union(shared, right).unwrap();
        }
        graph.saturate(&Optimizer::new(&T)).unwrap();
        assert_eq!(graph.lookup(T::seen(shared)).is_none(), is_own_operand);
    }
}
