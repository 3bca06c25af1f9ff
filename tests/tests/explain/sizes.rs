//! Explanations grow in step with the program, and take no stack for its depth.

use std::fmt::Write;

use ematch::Optimizer;
use ematch::explain::Explanation;
use snapbox::{assert_data_eq, str};

use crate::{checker, explained, function, rules};

fn steps(explanation: &Explanation) -> usize {
    explanation.chains().iter().map(|chain| chain.steps().len()).sum()
}

/// Two towers of one op, over `a + 0` and over `a`. `OLD` in the op stands for the level below.
fn towers(op: &str, height: usize) -> String {
    let mut body = "%zero = arith.constant 0 : i32\n%l0 = arith.addi %a, %zero : i32\n".to_owned();
    for level in 1..=height {
        let right = if level == 1 { "%a".into() } else { format!("%r{}", level - 1) };
        writeln!(body, "%l{level} = {} : i32", op.replace("OLD", &format!("%l{}", level - 1)))
            .unwrap();
        writeln!(body, "%r{level} = {} : i32", op.replace("OLD", &right)).unwrap();
    }
    body + &format!("return %l{height}, %r{height}")
}

fn explain_deep(height: usize, stack: usize) {
    let work = move || {
        let explanation = explained(&rules::Compiled, &towers("arith.xori OLD, %b", height));
        assert!(explanation.terms().len() > 2 * height && steps(&explanation) < height);
        assert!(explanation.to_string().len() < 200 * height);
    };
    std::thread::Builder::new().stack_size(stack).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_deep_term_needs_no_stack() {
    explain_deep(20_000, 256 << 10);
}

#[test]
#[ignore = "takes minutes in a debug build"]
fn a_term_a_million_deep_is_explained_on_two_mebibytes() {
    explain_deep(1_000_000, 2 << 20);
}

#[test]
fn a_shared_term_is_explained_once() {
    assert!(steps(&explained(&rules::Compiled, &towers("arith.xori OLD, OLD", 300))) <= 600);
    let small = explained(&rules::planned(), &towers("arith.xori OLD, OLD", 3));
    assert_data_eq!(
        small.to_string(),
        str![[r#"
in @f, result 0 equals result 1:
  t1 = t2, in these steps:
    t3 = t4  by lemma 1, in operand 0
    t3 = t4  by lemma 1, in operand 1
lemma 1:
  t3 = t4, in these steps:
    t5 = arith.xori(%arg0, %arg0)  by lemma 2, in operand 0
    t5 = arith.xori(%arg0, %arg0)  by lemma 2, in operand 1
lemma 2:
    arith.xori(arith.addi(%arg0, 0), arith.addi(%arg0, 0))
  = arith.xori(%arg0, arith.addi(%arg0, 0))  by add_zero at <input>:4:1
  = arith.xori(%arg0, %arg0)                 by add_zero at <input>:4:1
where:
  t1 = arith.xori(t3, t3)
  t2 = arith.xori(t4, t4)
  t3 = arith.xori(t5, t5)
  t4 = arith.xori(arith.xori(%arg0, %arg0), arith.xori(%arg0, %arg0))
  t5 = arith.xori(arith.addi(%arg0, 0), arith.addi(%arg0, 0))
"#]]
    );
}

/// Level `k` takes `k` steps to become `a`, and each level is used on its own.
#[test]
fn long_chains_that_overlap_share_their_steps() {
    const LEVELS: usize = 1500;
    let mut body = "%t0 = arith.xori %a, %b : i32\n%l0 = arith.ori %a, %b : i32\n\
                    %r0 = arith.ori %a, %b : i32\n"
        .to_owned();
    for (below, k) in (0..).zip(1..=LEVELS) {
        writeln!(
            body,
            "%k{k} = arith.constant {} : i32
             %s{k} = arith.addi %t{below}, %k{k} : i32
             %t{k} = arith.subi %s{k}, %k{k} : i32
             %l{k} = arith.ori %l{below}, %t{k} : i32
             %r{k} = arith.ori %r{below}, %t0 : i32",
            k + 1
        )
        .unwrap();
    }
    let module = function(&format!("{body}return %l{LEVELS}, %r{LEVELS}"));
    let optimizer = Optimizer::new(&rules::Compiled).enable("cancel").explain(true);
    let explanation = optimizer.saturate(&module).unwrap().explain(0, [0, 1]).unwrap();
    checker::replay(&explanation, rules::is_instance).unwrap();
    assert!((LEVELS..25 * LEVELS).contains(&steps(&explanation)), "{}", steps(&explanation));
}
