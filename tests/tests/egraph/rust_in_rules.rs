//! What the Rust of a rule builds with `cx.add`, and sees with `cx.nodes`.

use ematch::{EGraph, Greedy, Module, Optimizer, Rules, Source, Term};

ematch::language! {
    enum Calc {
        num { value: i64 };
        var { name: String };
        neg(a);
        add(a, b) as "+";
        fma(a, b, c);
        mix(a, b, c, d);
        check(a);
        passed();
    }
}

fn saturated(rules: &dyn Rules, text: &str) -> EGraph {
    let mut egraph = EGraph::new(rules);
    egraph.add_str(text).unwrap();
    egraph.saturate(&Optimizer::new(rules).max_iterations(4)).unwrap();
    egraph
}

fn has(egraph: &EGraph, text: &str) -> bool {
    egraph.lookup(Term::parse(&Calc, text).unwrap()).is_some()
}

#[test]
fn a_right_side_in_rust_adds_what_the_same_pattern_does() {
    ematch::patterns! {
        struct Written;
        language Calc;
        regroup: add(a, add(b, c)) => add(add(a, b), c);
        fuse: add(add(a, b), c) => fma(a, neg(b), c);
        spread: fma(a, b, c) => mix(c, b, a, add(a, 1));
    }
    ematch::patterns! {
        struct InRust;
        language Calc;
        regroup: add(a, add(b, c)) => rust { cx.add(Calc::add(Calc::add(a, b), c))? };
        fuse: add(add(a, b), c) => rust {
            let negated = cx.add(Calc::neg(b))?;
            cx.add(Calc::fma(a, negated, c))?
        };
        spread: fma(a, b, c) => rust {
            let id = cx.id(a).unwrap();
            cx.add(Calc::mix(c, b, id, Calc::add(id, Calc::num(1))))?
        };
    }
    let text = "(+ v (+ w (+ x (+ y z))))";
    let [written, in_rust] = [saturated(&Written, text), saturated(&InRust, text)];
    let size = |egraph: &EGraph| (egraph.class_count(), egraph.node_count());
    assert_eq!(size(&in_rust), size(&written));
    assert!(has(&in_rust, "(mix (+ x (+ y z)) (neg w) v (+ v 1))"));
}

#[test]
fn a_right_side_in_rust_may_be_very_deep_or_share_its_branches() {
    ematch::patterns! {
        struct Towers;
        language Calc;
        deep: check(a) => rust {
            cx.add((0..50_000).fold(Term::from(a), |term, _| Calc::neg(term)))?
        };
        shared: check(a) => rust {
            cx.add((0..60).fold(Term::from(a), |term, _| Calc::add(&term, &term)))?
        };
    }
    assert_eq!(saturated(&Towers, "(check x)").node_count(), 2 + 50_000 + 60);
}

#[test]
fn a_condition_is_asked_again_when_the_operands_of_a_member_become_equal() {
    fn repeats_an_operand(node: &Calc) -> bool {
        matches!(node, Calc::Add(a, b) | Calc::Fma(a, b, _) | Calc::Mix(a, _, _, b) if a == b)
    }
    ematch::patterns! {
        struct Repeats;
        language Calc;
        pass: check(a) if cx.nodes(a).iter().any(repeats_an_operand) => passed();
        twice: neg(neg(a)) => a;
    }
    for text in ["(+ x ?)", "(fma x ? y)", "(mix x y z ?)"] {
        let passes = |operand| {
            let text = format!("(check {})", text.replace('?', operand));
            has(&saturated(&Repeats, &text), "(passed)")
        };
        assert!(passes("(neg (neg x))") && !passes("(neg x)"), "{text}");
    }
}

#[test]
fn a_shared_branch_is_one_op_in_a_module() {
    ematch::patterns! {
        struct Doubling;
        language Calc;
        double: check(a) => rust {
            let negated = Calc::neg(a);
            cx.add(Calc::add(&negated, &negated))?
        };
    }
    let text = r#"func.func @f(%a: !Calc.term) -> !Calc.term {
      %0 = "Calc.check"(%a) : (!Calc.term) -> !Calc.term
      return %0 : !Calc.term
    }"#;
    let mut module = Module::parse_with(Source::new("f.mlir", text), &Doubling.dialects()).unwrap();
    Greedy::new(&Doubling).run(&mut module).unwrap();
    assert_eq!(module.to_string().matches("Calc.neg").count(), 1, "{module}");
}

#[test]
fn a_constant_is_found_in_any_member_of_a_class_and_in_what_was_just_created() {
    ematch::patterns! {
        struct Constants;
        language Calc;
        cancel: add(a, neg(a)) => 0;
        zero: check(a) if cx.constant(a)?.as_i64() == Some(0) => passed();
        new: neg(a) => rust {
            let seven = cx.add(Calc::num(7))?;
            assert_eq!(cx.constant(seven).and_then(|it| it.as_i64()), Some(7));
            assert_eq!(cx.constant(a), None);
            None::<ematch::natives::Value>
        };
    }
    assert!(has(&saturated(&Constants, "(check (+ x (neg x)))"), "passed"));
    assert!(!has(&saturated(&Constants, "(check (+ x (neg y)))"), "passed"));
}
