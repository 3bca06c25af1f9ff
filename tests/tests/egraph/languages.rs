//! Payloads of any type, the enum of a language, and rule sets that share it.

use ematch::analysis::Pruning;
use ematch::{EGraph, ErrorKind, Optimizer, Rules, Term};

use crate::ratio::Ratio;

mod declaration {
    use std::net::Ipv4Addr;

    use crate::ratio::Ratio;

    ematch::language! {
        /// Its payload types are not in scope where its rules are.
        pub enum Mixed {
            #[constant]
            ratio { value: Ratio };
            host { address: Ipv4Addr };
            word { text: String };
            nothing;
            add(a, b) as "+";
            scale(a) { by: Ratio };
            call(first, ..) { function: String, port: u16 };
        }
    }
}

use declaration::Mixed;

fn simplified(rules: &dyn Rules, text: &str) -> Result<String, ematch::Error> {
    let mut egraph = EGraph::new(rules);
    let root = egraph.add_str(text)?;
    egraph.saturate(&Optimizer::new(rules))?;
    Ok(egraph.extract(root).to_string())
}

ematch::patterns! {
    struct Folding;
    language declaration::Mixed;

    fold: add(a: Ratio, b: Ratio) => { a.plus(b) };
    zero: add(a, 0) => a;
    twice: scale(scale(a) { by = inner }) { by } => scale(a) { by = { by.times(inner) } };
    halve: scale(word { text = "one" }) { by = "1/2" } => ratio { value = "1/2" };
    copy: scale(1) { by } => by;
    local: call(host { address }) { function = _, port = 80 } if address.is_loopback() => nothing;
}

#[test]
fn payloads_of_any_type_are_read_matched_computed_and_printed() {
    for (input, output) in [
        ("(+ 1/2 1/3)", "5/6"),
        ("(+ x 0/7)", "x"),
        ("(scale 2/3 (scale 9 x))", "(scale 6 x)"),
        ("(scale 2/4 one)", "1/2"),
        ("(scale 7 1)", "7"),
        ("(call get 80 127.0.0.1)", "nothing"),
        ("(call get 81 127.0.0.1)", "(call get 81 127.0.0.1)"),
        ("(call get 80 10.0.0.1)", "(call get 80 10.0.0.1)"),
        ("(+ \"1/2\" \"10.0.0.1\")", "(+ \"1/2\" \"10.0.0.1\")"),
    ] {
        assert_eq!(simplified(&Folding, input).unwrap(), output);
    }
    let error = Term::parse(&Mixed, "(call get 70000 x)").unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Syntax, "expected a payload of type u16")
    );
}

#[test]
fn a_literal_that_its_type_cannot_read_is_an_error() {
    ematch::patterns! { struct Wrong; language Mixed; wrong: scale(a) { by = "half" } => a; }
    let error = simplified(&Wrong, "(scale 1 x)").unwrap_err();
    assert!(error.message().contains("'half' is no value of the payload type"), "{error}");
    assert!(error.message().contains("in rule 'wrong'"), "{error}");
}

#[test]
fn a_node_is_a_variant_and_a_variant_is_a_term() {
    let mut egraph = EGraph::new(&Mixed);
    let nothing = egraph.add(Mixed::Nothing).unwrap();
    let variants = [
        Mixed::Ratio("3/4".parse().unwrap()),
        Mixed::Word("w".into()),
        Mixed::Add(nothing, nothing),
        Mixed::Scale(Ratio::ZERO, nothing),
        Mixed::Call("f".into(), 8, nothing, vec![nothing; 3]),
    ];
    for variant in variants {
        let class = egraph.add(variant.clone()).unwrap();
        assert_eq!(
            egraph.nodes(class).map(|node| node.decode()).collect::<Vec<_>>(),
            [Some(variant)]
        );
    }
    assert_eq!(format!("{:?}", Mixed::Scale(Ratio::ZERO, nothing)), "(scale 0 #1)");
    assert!(egraph.nodes(nothing).all(|node| node.decode::<crate::calculus::Real>().is_none()));
}

#[test]
fn a_language_in_a_rule_set_has_custom_payloads_too() {
    ematch::patterns! {
        struct Letters;
        language letters { letter { value: char }; upper(a); }
        upper: upper(c: char) => { c.to_ascii_uppercase() };
    }
    assert_eq!(simplified(&Letters, "(upper q)").unwrap(), "Q");
    assert_eq!(Letters::letter('q').attribute("value").unwrap().as_custom(), Some(&'q'));
}

ematch::patterns! {
    struct Atoms;
    language atoms { num { n: i64 }; var { name: String }; mul(a, b) as "*"; f(a); g(a); }

    see: f(x) if cx.constant(x).is_some() => x;
    wrong: g(1) => 1;
    also_wrong: g(1) => 2;
    rename: g("x") => "y";
    keep: g("x") => "x";
    join: mul(mul(x, a: i64), b: i64) => mul(x, { a.checked_mul(b) });
}

#[test]
fn a_number_is_a_constant_and_a_name_is_none() {
    assert_eq!(simplified(&Atoms, "(f 3)").unwrap(), "3");
    assert_eq!(simplified(&Atoms, "(f x)").unwrap(), "(f x)");
}

#[test]
fn two_different_constants_in_one_class_are_an_error() {
    let check = |rules: &dyn Rules, text| {
        let mut egraph = EGraph::new(rules);
        egraph.add_str(text).unwrap();
        egraph.saturate(&Optimizer::new(rules).check_constants(true))
    };
    let error = check(&Atoms, "(g 1)").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Contradiction);
    assert!(error.message().starts_with("the rules prove the constants 1 and 2 equal"), "{error}");
    assert!(error.message().contains("by also_wrong"), "{error}");
    assert!(check(&Atoms, "(g x)").is_ok());

    ematch::patterns! { struct First; language Mixed; first: add(a, _) => a; }
    let error = check(&(First, Folding), "(+ 1/2 1/2)").unwrap_err();
    assert!(
        error.message().starts_with("the rules prove the constants 1/2 and 1 equal"),
        "{error}"
    );
}

#[test]
fn pruning_does_not_look_through_the_class_of_a_number() {
    let looks_through = |optimizer: Optimizer<'_>| {
        let mut egraph = EGraph::new(&Atoms);
        egraph
            .union_because(Term::parse(&Atoms, "(* y 3)").unwrap(), Atoms::num(0), "y is 0")
            .unwrap();
        egraph.add_str("(* 0 5)").unwrap();
        egraph.saturate(&optimizer).unwrap();
        egraph.lookup(Atoms::num(15)).is_some()
    };
    assert!(looks_through(Optimizer::new(&Atoms)));
    assert!(!looks_through(Optimizer::new(&Atoms).analysis::<Pruning>()));
}

#[test]
fn a_created_value_is_equivalent_to_its_class() {
    ematch::patterns! {
        struct Again;
        language again { x; f(a); g(a); h(a, b, c); }
        again: f(whole @ h(g(a), a, a)) => rust {
            let made = cx.add(Again::h(Again::g(a), a, a))?;
            let [new, same] = [cx.add(Again::g(made))?, cx.add(Again::g(whole))?];
            assert!(cx.equivalent(made, whole) && cx.equivalent(new, same));
            assert!(!cx.equivalent(made, a) && !cx.equivalent(new, whole));
            whole
        };
    }
    // With a recorder, what a match creates waits in a log.
    for is_logged in [false, true] {
        let mut egraph = EGraph::new(&Again);
        let root = egraph.add_str("(f (h (g x) x x))").unwrap();
        egraph.saturate(&Optimizer::new(&Again).check_constants(is_logged)).unwrap();
        assert_eq!(egraph.extract(root).to_string(), "(h (g x) x x)");
    }
}

#[test]
fn a_language_of_another_crate_takes_rules() {
    ematch::patterns! {
        struct Joining;
        language ematch_tests::shapes::Array;
        join: concat(input { length = a }, input { length = b }) => { a.checked_add(b.get()) };
    }
    assert_eq!(simplified(&Joining, "(concat 2 (concat 3 4))").unwrap(), "9");
}

/// Right uses of a used set's ops must compile without a warning.
#[deny(deprecated)]
#[test]
fn a_set_may_name_the_ops_of_a_used_set_with_their_language() {
    ematch::patterns! {
        struct More;
        use Atoms;
        twice: atoms.f(atoms.f(a)) => a;
        other_dialect: comb.add(a, 0) => a;
    }
    assert_eq!(simplified(&More, "(f (f y))").unwrap(), "y");
}
