//! What each example prints. `SNAPSHOTS=overwrite` updates the expected text.

use std::process::Command;

use snapbox::{IntoData, assert_data_eq, str};

/// Runs an example, which a plain `cargo test` has built beside this test.
fn output(example: &str, arguments: &[&str]) -> String {
    let test = std::env::current_exe().unwrap();
    let program = test.ancestors().nth(2).unwrap().join("examples").join(example);
    let output = Command::new(program).args(arguments).output();
    let output = output.expect("build the examples first, with `cargo build --examples`");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn first() {
    assert!(include_str!("../first.rs").lines().count() <= 25);
    assert_data_eq!(
        output("first", &[]),
        str![[r#"
module {
  func.func @f(%arg0: i32, %arg1: i32) -> i32 {
    %c3_i32 = arith.constant 3 : i32
    %0 = arith.shli %arg1, %c3_i32 : i32
    return %0 : i32
  }
}

"#]]
        .raw()
    );
}

#[test]
fn differentiate() {
    assert_data_eq!(
        output("differentiate", &[]),
        str![[r#"
(d x (+ (* 3 (^ x 2)) (* y x))) = (+ (* 6 x) y)
(d x (sin (* 2 x))) = (* (cos (* 2 x)) 2)
(d x (d x (^ x 3))) = (* 6 x)

"#]]
        .raw()
    );
}

#[test]
fn lambda() {
    assert_data_eq!(
        output("lambda", &[]),
        str![[r#"
(let twice (lam f (lam n (app f (app f n)))) (app (app twice (lam n (+ n 3))) 1)) = 7
(app (lam x (lam y (+ x y))) y) = (lam y' (+ y y'))
(lam x (app g x)) = g

"#]]
        .raw()
    );
}

#[test]
fn prover() {
    assert_data_eq!(
        output("prover", &[]),
        str![[r#"
proved: (-> (& p (-> p q)) q)
proved: (-> (-> (-> p q) p) p)
proved: (-> (& (-> p q) (-> q r)) (-> p r))
not proved: (-> (& q (-> p q)) p), which is (-> q p)

"#]]
        .raw()
    );
}

#[test]
fn matrix_chain() {
    assert_data_eq!(
        output("matrix_chain", &[]),
        str![[r#"
152400 multiplications: (* (* (* (* (* A B) C) D) E) F)
19800 multiplications: (* (* A (* B C)) (* (* D E) F))

"#]]
        .raw()
    );
}

#[test]
fn custom_opt() {
    let arguments = ["rules/input.mlir", "--ematch-optimize=patterns-file=rules/shifts.mlir"];
    assert_data_eq!(
        output("custom_opt", &arguments),
        str![[r#"
module {
  func.func @f(%arg0: i32) -> i32 {
    %c3_i32 = arith.constant 3 : i32
    %0 = arith.shli %arg0, %c3_i32 : i32
    return %0 : i32
  }
}


"#]]
        .raw()
    );
}

#[test]
fn planner() {
    assert_data_eq!(output("planner", &[]), str![[r#"
(hash_join customers.id orders.customer (hash_join nations.id customers.nation (filter (< nations.id 3) nations) customers) orders)
cost 2.5e12 -> 2.1e6

"#]].raw());
}

#[test]
fn synthesize() {
    assert_data_eq!(
        output("synthesize", &[]),
        str![[r#"
rule0: (and ?a ?a) => ?a
rule1: (or ?a ?a) => ?a
rule2: (and ?b ?a) => (and ?a ?b)
rule3: (or ?b ?a) => (or ?a ?b)
rule4: (not (not ?a)) => ?a
rule5: (and ?a (and ?a ?b)) => (and ?a ?b)
rule6: (or ?a (and ?a ?b)) => ?a
rule7: (and ?a (or ?a ?b)) => ?a
rule8: (and ?b (and ?a ?c)) => (and ?a (and ?b ?c))
rule9: (or ?b (or ?a ?c)) => (or ?a (or ?b ?c))
10 rules, from 297 terms

"#]]
        .raw()
    );
}
