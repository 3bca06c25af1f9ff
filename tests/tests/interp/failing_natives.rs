//! A native that fails or panics leaves the program as it was, whatever runs it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ematch::{EGraph, Error, Greedy, Module, Natives, Optimizer, Patterns, Rules};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Error,
    Panic,
}

impl Fault {
    fn if_negative(self, n: i64) -> Result<(), Error> {
        assert!(n >= 0 || self != Self::Panic, "a negative number");
        if n < 0 { Err(Error::new("a negative number")) } else { Ok(()) }
    }

    /// Asserts that a run ends in this way.
    #[track_caller]
    fn ends(self, run: impl FnOnce() -> Result<(), Error>) {
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(outcome) => {
                let error = outcome.unwrap_err().to_string();
                assert!(self == Self::Error && error.contains("a negative number"), "{error}");
            }
            Err(_) => assert!(self == Self::Panic),
        }
    }
}

ematch::patterns! {
    /// Fails after it has created an op.
    struct InRewrite(Fault);
    first: arith.muli(x, n: i64) => rust {
        let op = cx.create_inferred("arith.addi", &[x, x], &[])?;
        self.0.if_negative(n)?;
        op
    };
}

/// Fails in a constraint of a rule that can be planned.
fn in_constraint(fault: Fault) -> Patterns {
    let pattern = r#"pdl.pattern : benefit(1) {
      %t = type
      %x = operand
      %n = attribute
      %constant = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
      %c = result 0 of %constant
      %root = operation "arith.muli"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      apply_native_constraint "check"(%n : !pdl.attribute)
      rewrite %root { replace %root with (%x : !pdl.value) }
    }"#;
    let check = move |n: i64| fault.if_negative(n).map(|()| true);
    Patterns::parse(pattern).unwrap().with_natives(Natives::new().constraint("check", check))
}

#[test]
fn of_many_functions_that_fail_the_first_is_reported_on_any_threads() {
    ematch::patterns! {
        struct Refuse;
        large: arith.muli(x, n: i64) => rust {
            if n >= 700 { Err(Error::new(format!("refused {n}")))? } else { x }
        };
    }
    let function = |n| {
        format!(
            "func.func @f{n}(%x: i32) -> i32 {{
               %n = arith.constant {n} : i32
               %r = arith.muli %x, %n : i32
               return %r : i32
             }}\n"
        )
    };
    let module = Module::parse(&String::from_iter((0..2000).map(function))).unwrap();
    for threads in [1, 2, 5] {
        let error = Optimizer::new(&Refuse).threads(threads).saturate(&module).unwrap_err();
        assert!(error.to_string().contains("refused 700"), "{error}");
    }
}

#[test]
fn a_module_is_as_it_was_under_every_driver() {
    type Driver = fn(&dyn Rules, &mut Module) -> Result<(), Error>;
    let drivers: [Driver; 5] = [
        |rules, module| Greedy::new(rules).run(module).map(drop),
        |rules, module| Optimizer::new(rules).run(module).map(drop),
        |rules, module| Optimizer::new(rules).threads(3).run(module).map(drop),
        |rules, module| Optimizer::new(rules).saturate_in_place(module).map(drop),
        |rules, module| Optimizer::new(rules).threads(3).saturate_in_place(module).map(drop),
    ];
    // From whichever end a driver starts, it changes a function before it fails.
    let functions = [("first", 2), ("bad", -2), ("last", 2)].map(|(name, n)| {
        format!(
            "func.func @{name}(%x: i32) -> i32 {{
               %n = arith.constant {n} : i32
               %r = arith.muli %x, %n : i32
               return %r : i32
             }}"
        )
    });
    let original = Module::parse(&functions.join("\n")).unwrap();
    for fault in [Fault::Error, Fault::Panic] {
        let printed = Patterns::parse(&InRewrite(fault).to_pdl().unwrap()).unwrap();
        let loaded = printed.with_natives(Natives::of(InRewrite(fault)));
        for rules in [&InRewrite(fault) as &dyn Rules, &loaded, &in_constraint(fault)] {
            for driver in drivers {
                let mut module = original.clone();
                fault.ends(|| driver(rules, &mut module));
                assert_eq!(module.to_string(), original.to_string());
            }
        }
    }
}

#[test]
fn an_e_graph_keeps_what_was_proved_and_can_go_on() {
    ematch::patterns! {
        struct Calc(Option<Fault>);
        language calc { num { value: i64 }; id(x); abs(x); }
        id: id(x) => x;
        abs: abs(x @ n: i64) => rust { self.0.map(|it| it.if_negative(n)).transpose()?; x };
    }
    for fault in [Fault::Error, Fault::Panic] {
        let mut egraph = EGraph::new(&Calc(None));
        let [good, bad] = ["(id 2)", "(id (abs (id -2)))"].map(|it| egraph.add_str(it).unwrap());
        fault.ends(|| egraph.saturate(&Optimizer::new(&Calc(Some(fault)))).map(drop));
        assert_eq!(egraph.extract(good), Calc::num(2));
        let _ = egraph.saturate(&Optimizer::new(&Calc(None))).unwrap();
        assert_eq!(egraph.extract(bad), Calc::num(-2));
    }
}

#[test]
fn a_native_that_panics_leaves_the_files_of_a_command_as_they_were() {
    let text = r#"
        module @patterns {
          pdl.pattern : benefit(1) {
            %old = type
            %op = operation "arith.constant" -> (%old : !pdl.type)
            rewrite %op {
              %t = apply_native_rewrite "panics" : !pdl.type
              %new = operation "t.new" -> (%t : !pdl.type)
              replace %op with %new
            }
          }
        }
        module @ir {
          func.func @f() -> f32 {
            %0 = arith.constant 1.0 : f32
            return %0 : f32
          }
        }"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.mlir"), text).unwrap();
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_opt_with_natives"))
        .args(["in.mlir", "-o", "in.mlir", "--ematch-optimize=report=page.html"])
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(101));
    assert!(String::from_utf8_lossy(&output.stderr).contains("a native has a bug"));
    assert_eq!(std::fs::read_to_string(folder.path().join("in.mlir")).unwrap(), text);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
