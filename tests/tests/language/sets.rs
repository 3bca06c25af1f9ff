//! Rule sets as Rust items.

use ematch::Rules;

use crate::check::Both;
use crate::mlir_opt::mlir_opt;

ematch::patterns! {
    /// A set that others use.
    #[derive(Clone, Copy, Debug, Default)]
    struct Above(u8);

    /// A rule with a doc comment.
    above: toy.f(n: u8) if n > self.0 => toy.above(n);
}

fn call(constant: u8) -> String {
    format!(r#"; %0 = arith.constant {constant} : i8; %1 = "toy.f"(%0) : (i8) -> i8"#)
}

#[test]
fn sets_compose() {
    ematch::patterns! {
        struct Unwrap;
        unwrap: toy.above(x) => x;
    }
    ematch::patterns! {
        struct All { inner: Above }
        use Unwrap;
        use self.inner;
        zero: toy.f(zero @ 0) => zero;
    }
    let all = All { inner: Above(3) };
    assert_eq!(all.rule_names(), ["unwrap", "above", "zero"]);
    let rules = Both::of(all);
    rules.rewrites(&call(4), "4 : i8");
    rules.rewrites(&call(0), "0 : i8");
    rules.keeps(&call(3));
}

#[test]
fn two_sets_of_one_type_keep_their_own_state() {
    for set in [(Above(3), Above(9)), (Above(9), Above(3))] {
        Both::of(set).rewrites(&call(4), "above(4 : i8)");
    }
}

#[test]
fn a_set_may_be_empty() {
    ematch::patterns! { struct Empty; }
    assert!(Empty.rule_names().is_empty());
    Both::of(Empty).keeps(&call(0));
}

#[test]
fn cfg_turns_items_on_and_off() {
    ematch::patterns! {
        struct Set;
        #[cfg(test)]
        chosen: toy.f(x) => toy.on(x);
        #[cfg(not(test))]
        chosen: toy.f(x) if no_such_function() => toy.off(x);
        #[cfg(not(test))]
        include "no such file";
        #[cfg(any(unix, not(unix)))]
        #[cfg(test)]
        for op in [toy.g] {
            both: op(x) => x;
        }
    }
    assert_eq!(Set.rule_names(), ["chosen", "both(toy.g)"]);
    Both::of(Set).rewrites(&call(1), "on(1 : i8)");
}

#[test]
fn a_set_may_be_generic() {
    ematch::patterns! {
        struct Set<'a, F, const N: u8> where F: Fn(u8) -> bool + Sync { test: &'a F }
        tested: toy.f(n: u8) if (self.test)(n) => { n + N };
    }
    let rules = Both::of(Set::<_, 10> { test: &|n: u8| n < 5 });
    rules.rewrites(&call(4), "14 : i8");
    rules.keeps(&call(5));
}

#[test]
fn printed_rules_without_rust_need_no_natives() {
    ematch::patterns! {
        struct Set;
        sign: arith.shrui(x, 7) => arith.extui(arith.xori(arith.cmpi(x, 0) { predicate = sge }, 1));
        zero: arith.mulf(_, 0.0) { fastmath = [nnan, nsz, ..] } => 0.0;
    }
    let loaded = ematch::Patterns::parse(&Set.to_pdl().unwrap()).unwrap();
    let rules = Both::of(loaded);
    rules.rewrites(
        "%a: i8; %0 = arith.constant 7 : i8; %1 = arith.shrui %a, %0 : i8",
        "extui(xori(cmpi(a, 0 : i8) {predicate = 5 : i64} -> i1, true)) -> i8",
    );
    rules.rewrites(
        "%a: f32; %0 = arith.constant 0.0 : f32; %1 = arith.mulf %a, %0 fastmath<fast> : f32",
        "0.000000e+00 : f32",
    );
}

#[test]
fn the_library_gives_one_e_graph_compiled_and_loaded() {
    let saturated = Both::of(ematch::library::Library).saturated(
        "%a: i32, %b: i32, %c: f32; %two = arith.constant 2 : i32; %one = arith.constant 1.0 : f32;
         %0 = arith.muli %a, %two : i32; %1 = arith.addi %0, %b : i32; %2 = arith.subi %1, %b : i32;
         %3 = arith.shrui %2, %two : i32; %4:2 = arith.mului_extended %3, %a : i32;
         %5 = arith.cmpi slt, %4#0, %b : i32; %6 = arith.select %5, %4#0, %b : i32;
         %7 = arith.sitofp %6 : i32 to f32; %8 = arith.divf %c, %one : f32;
         %9 = arith.addf %7, %8 fastmath<nnan> : f32",
    );
    assert!(saturated.contains("arith.minsi") && saturated.contains("arith.shli"), "{saturated}");
}

#[test]
#[ignore = "needs mlir-opt"]
fn mlir_reads_what_is_printed() {
    ematch::patterns! {
        struct Set;
        use ematch::library::Library;
        pattern fuse {
            let sin = toy.sin(x) -> t;
            let cos = toy.cos(x) -> t;
            rewrite sin {
                let both = toy.sincos(x) -> (t, t);
                replace sin with both.0;
                replace cos with both.1;
            }
        }
    }
    let read = mlir_opt(&Set.to_pdl().unwrap(), &[]).unwrap();
    assert_eq!(read.matches("pdl.pattern ").count(), Set.rule_names().len());
}

#[test]
fn a_set_prints_itself_as_pdl() {
    ematch::patterns! {
        struct Set;
        small: toy.f(x) { n: u8 } if n < 4 => x;
    }
    snapbox::assert_data_eq!(
        Set.to_pdl().unwrap(),
        snapbox::str![[r#"
module {
  pdl.pattern @small : benefit(1) {
    %0 = type
    %1 = operand : %0
    %2 = attribute
    %3 = operation "toy.f"(%1 : !pdl.value)  {"n" = %2} -> (%0 : !pdl.type)
    apply_native_constraint "Set::small"(%2 : !pdl.attribute)
    rewrite %3 {
      replace %3 with(%1 : !pdl.value)
    }
  }
}

"#]]
    );
}
