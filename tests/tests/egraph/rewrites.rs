//! The open language, and rules that are made at run time.

use std::fmt;

use ematch::{EGraph, Error, ErrorKind, Optimizer, Rewrites, Rules, SymbolLang, Term};

use crate::calculus::Real;
use crate::ratio::Ratio;

fn simplified(rules: &Rewrites, text: &str) -> Result<String, Error> {
    let mut egraph = EGraph::new(rules);
    let root = egraph.add_str(text)?;
    egraph.saturate(&Optimizer::owning(rules.clone()))?;
    Ok(egraph.extract(root).to_string())
}

#[test]
fn any_word_is_an_op_with_any_number_of_operands() {
    let text = "(arith.addi (f x) (f x 1 2.5 \"a b\") 1/2 \"x\" func.func)";
    let term = Term::parse(&SymbolLang, text).unwrap();
    let mut egraph = EGraph::new(&SymbolLang);
    let root = egraph.add(&term).unwrap();
    assert_eq!((egraph.extract(root), term.to_string().as_str()), (term.clone(), text));
    assert_eq!((term.symbol(), term.name()), ("arith.addi", "symbol.arith.addi"));
    assert_eq!(term.operands()[1].operands()[1].payload("value"), Some(1));
    assert_ne!(SymbolLang::leaf("x"), SymbolLang::string("x"));
    assert!(EGraph::new(&Real).add(term).is_err());
}

#[test]
fn rules_are_read_from_s_expressions() {
    let mut rules = Rewrites::new(&SymbolLang);
    rules.add("swap", "(+ ?a ?b)", "(+ ?b ?a)").unwrap();
    rules.add("zero", "(+ ?a 0)", "?a").unwrap();
    rules.add("pick", "(if yes ?a ?b)", "?a").unwrap();
    rules.add("agree", "(same ?a ?a)", "yes").unwrap();
    assert_eq!(simplified(&rules, "(if (same (+ 0 x) x) (+ y 0) z)").unwrap(), "y");
    assert_eq!(simplified(&rules, "(+ 0 x y)").unwrap(), "(+ 0 x y)");
    assert_eq!(rules.rule_names(), ["swap", "zero", "pick", "agree"]);
    assert!(rules.to_pdl().unwrap().contains("pdl.pattern @zero"));
}

#[test]
fn a_bare_variable_matches_every_class() {
    let mut rules = Rewrites::new(&SymbolLang);
    rules
        .add("wrap", "?a", "(id ?a)")
        .unwrap()
        .when(|cx, found| Ok(cx.constant(found["a"].into()).is_none()));
    let mut egraph = EGraph::new(&rules);
    egraph.add_str("(f x (g y y y) 1)").unwrap();
    egraph.saturate(&Optimizer::new(&rules)).unwrap();
    let wrapped = egraph.search("(id ?a)").unwrap();
    assert!(wrapped.len() == 4 && wrapped.iter().all(|found| found["a"] == found.class()));
}

#[test]
fn closures_are_conditions_and_right_sides() {
    let mut rules = Rewrites::new(&Real);
    let ratio =
        |found: &ematch::Match, name| *found.attribute(name).unwrap().as_custom::<Ratio>().unwrap();
    rules
        .add_computed("divide", "(/ (number ?a) (number ?b))", move |_, found| {
            Ok(ratio(found, "a").over(ratio(found, "b")).map(Real::number))
        })
        .unwrap();
    let has_unknown = |cx: &ematch::natives::Context<'_>, found: &ematch::Match| {
        Ok(cx.nodes(found["a"]).iter().any(|node| matches!(node, Real::Unknown(_))))
    };
    rules.add("cancel", "(- ?a ?a)", "0").unwrap().when(has_unknown);
    assert_eq!(simplified(&rules, "(+ (/ 3 6) (/ 1 0))").unwrap(), "(+ 1/2 (/ 1 0))");
    assert_eq!(simplified(&rules, "(+ (- x x) (- 1 1))").unwrap(), "(+ 0 (- 1 1))");
}

#[derive(Debug, PartialEq)]
struct Refused(u32);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "refused with code {}", self.0)
    }
}

impl std::error::Error for Refused {}

#[test]
fn the_error_of_a_closure_comes_through_whole() {
    for left in ["(f ?a)", "?a"] {
        let [mut guarded, mut computed] = [(); 2].map(|()| Rewrites::new(&SymbolLang));
        guarded.add("r", left, "x").unwrap().when(|_, _| Err(Error::custom(Refused(7))));
        computed.add_computed("r", left, |_, _| Err(Error::custom(Refused(7)))).unwrap();
        for rules in [guarded, computed] {
            let error = simplified(&rules, "(f x)").unwrap_err();
            assert_eq!(
                (error.kind(), error.downcast_ref()),
                (ErrorKind::Custom, Some(&Refused(7)))
            );
            assert!(error.message().starts_with("refused with code 7"), "{error}");
        }
    }
}

#[test]
fn a_faulty_rule_is_refused_when_it_is_added() {
    let mut rules = Rewrites::new(&Real);
    for (left, right, message) in [
        ("(+ ?a 0)", "?b", "in rule 'r', the left side does not bind '?b'"),
        ("(number ?a)", "?a", "in rule 'r', '?a' is both a payload of type Ratio and an operand"),
        ("(+ ?a)", "?a", "'+' takes 2 argument(s), not 1"),
        ("(sinn ?a)", "?a", "the language has no op 'sinn'; did you mean 'sin'?"),
        ("(?f ?a)", "?a", "the variable '?f' cannot stand for an op"),
    ] {
        assert_eq!(rules.add("r", left, right).unwrap_err().message(), message);
    }
    assert!(rules.is_empty());
}

#[test]
fn an_explanation_points_at_the_line_that_added_a_rule() {
    let mut rules = Rewrites::new(&SymbolLang);
    let (_, line) = (rules.add("drop", "(f ?a)", "?a").unwrap(), line!());
    let [left, right] = ["(f x)", "x"].map(|text| Term::parse(&rules, text).unwrap());
    let explanation =
        EGraph::new(&rules).explain(&Optimizer::new(&rules), left, right).unwrap().unwrap();
    assert!(
        explanation.to_string().contains(&format!("by drop at {}:{line}:", file!())),
        "{explanation}"
    );
}

#[test]
fn a_closure_may_keep_the_id_of_a_class_that_merges() -> Result<(), Error> {
    let mut egraph = EGraph::new(&SymbolLang);
    let (root, zero) = (egraph.add_str("(/ y y)")?, egraph.add_str("0")?);
    let y = egraph.add_str("y")?;
    egraph.union(y, zero)?;
    assert_ne!(egraph.find(zero), zero);
    let mut rules = Rewrites::new(&SymbolLang);
    rules.add("div_self", "(/ ?a ?a)", "1")?.when(move |cx, found| {
        assert_eq!(cx.constant(zero.into()).and_then(|it| it.as_i64()), Some(0));
        Ok(!cx.equivalent(found["a"].into(), zero.into()))
    });
    egraph.saturate(&Optimizer::new(&rules))?;
    assert_eq!(egraph.nodes(root).count(), 1);
    Ok(())
}

#[test]
fn a_session_goes_on_after_a_rule_has_failed() -> Result<(), Error> {
    let mut rules = Rewrites::new(&SymbolLang);
    rules.add_computed("fails", "(f ?a)", |_, _| Err(Error::new("no")))?;
    let (mut egraph, optimizer) = (EGraph::new(&rules), Optimizer::new(&rules));
    egraph.add_str("(f x)")?;
    let mut session = egraph.session(&optimizer);
    assert_eq!(session.step().unwrap_err().to_string(), session.step().unwrap_err().to_string());
    Ok(())
}

ematch::language! {
    enum Chain {
        end();
        link(a);
    }
}

#[test]
fn rules_of_another_language_get_a_warning() -> Result<(), Error> {
    let mut rules = Rewrites::new(&SymbolLang);
    rules.add("shorten", "(link ?a)", "?a")?;
    let (mut egraph, optimizer) = (EGraph::new(&Chain), Optimizer::new(&rules));
    egraph.add_str("(link end)")?;
    let warning = ["rule 'shorten' is of another language than the e-graph"];
    assert_eq!(egraph.saturate(&optimizer)?.warnings(), warning);
    assert_eq!(egraph.session(&optimizer).run()?.warnings(), warning);
    Ok(())
}

#[test]
fn an_id_that_names_no_class_is_an_error() -> Result<(), Error> {
    let mut egraph = EGraph::new(&Chain);
    egraph.add_str("(link end)")?;
    let term = || Chain::link(ematch::Id::from(999_usize));
    assert!(egraph.add(term()).is_err());
    assert_eq!(egraph.lookup(term()), None);
    Ok(())
}

/// What becomes of a term that a rule computes, in two runs on one e-graph.
fn error_of_computing(language: &dyn Rules, (text, left): (&str, &str), term: Term) -> String {
    let mut rules = Rewrites::new(language);
    rules.add_computed("bad", left, move |_, _| Ok(Some(term.clone()))).unwrap();
    let (mut egraph, optimizer) = (EGraph::new(language), Optimizer::new(&rules));
    egraph.add_str(text).unwrap();
    let nodes = egraph.node_count();
    let [first, second] = [(); 2].map(|()| egraph.saturate(&optimizer).unwrap_err().to_string());
    assert_eq!((&first, egraph.node_count()), (&second, nodes));
    first
}

#[test]
fn a_rule_cannot_add_an_id_that_names_no_class() {
    for id in [999, usize::MAX].map(ematch::Id::from) {
        for term in [id.into(), Chain::link(id), Chain::link(Chain::link(id))] {
            let error = error_of_computing(&Chain, ("(link end)", "(link ?a)"), term);
            assert!(error.contains("is no class of this e-graph"), "{error}");
        }
    }
    // The operands that do not fit in a node have a number of their own.
    let (mut egraph, wide) = (EGraph::new(&SymbolLang), "(f a b c)");
    let root = egraph.add_str(wide).unwrap();
    let pair = (0..root.into()).map(ematch::Id::from).find(|&id| !egraph.contains(id)).unwrap();
    let error = error_of_computing(&SymbolLang, (wide, "a"), pair.into());
    assert!(error.contains("is no class of this e-graph"), "{error}");
}

#[test]
fn a_run_ends_at_the_call_of_rust_that_follows_an_interrupt() {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
    static FLAG: AtomicBool = AtomicBool::new(false);
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    // All matches of the first are found at one root.
    for left in ["(g (f ?a))", "(f ?a)", "?a"] {
        let mut rules = Rewrites::new(&SymbolLang);
        rules.add("slow", left, "x").unwrap().when(|_, _| {
            FLAG.store(CALLS.fetch_add(1, Relaxed) >= 2, Relaxed);
            Ok(false)
        });
        let mut egraph = EGraph::new(&rules);
        for number in 0..100 {
            let [member, first] = [number, 0].map(|it| egraph.add_str(&format!("(f {it})")));
            egraph.union(member.unwrap(), first.unwrap()).unwrap();
        }
        egraph.add_str("(g (f 0))").unwrap();
        let report = egraph.saturate(&Optimizer::new(&rules).interrupt(&FLAG)).unwrap();
        FLAG.store(false, Relaxed);
        assert_eq!(
            (report.stop(), CALLS.swap(0, Relaxed)),
            (ematch::Stop::Interrupted, 3),
            "{left}"
        );
    }
}
