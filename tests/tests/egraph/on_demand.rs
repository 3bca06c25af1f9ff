//! Rules that are made at run time are planned only once they match, which must not show.

use ematch::{Backoff, EGraph, Optimizer, Report, Rewrites, SymbolLang};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

pub fn term(random: &mut SmallRng, depth: usize, leaves: &[&str]) -> String {
    let ops = [("+", 2), ("+", 2), ("+", 2), ("*", 2), ("neg", 1), ("if", 3)];
    let &(op, count) = ops.choose(random).unwrap();
    let operands = (0..count).map(|_| match depth > 0 && random.random_bool(0.6) {
        true => term(random, depth - 1, leaves),
        false => leaves.choose(random).unwrap().to_string(),
    });
    format!("({op} {})", operands.collect::<Vec<_>>().join(" "))
}

/// Rules of which some have closures, and two are no queries. With them comes each left side.
fn random_rules(random: &mut SmallRng) -> (Rewrites, Vec<String>) {
    let (mut rules, mut lefts) = (Rewrites::new(&SymbolLang), Vec::new());
    while rules.len() < 300 {
        let left = term(random, 2, &["?a", "?b", "?c", "?d", "?e", "1"]);
        let (name, right) = (format!("rule{}", rules.len()), term(random, 1, &["?a", "?b", "1"]));
        let added = match rules.len() % 10 {
            0 => rules.add_computed(&name, &left, |_, _| Ok(Some(SymbolLang::leaf("made")))),
            1 => rules.add(&name, &left, &right).map(|it| it.when(|_, _| Ok(true))),
            _ => rules.add(&name, &left, &right),
        };
        lefts.extend(added.is_ok().then_some(left));
    }
    rules.add("any", "?a", "(id ?a)").unwrap().when(|cx, found| {
        Ok(cx.constant(found["a"].into()).is_some_and(|it| it.as_i64() == Some(1)))
    });
    rules.add("wide", "(wide ?a 0 0 0 0 0 0 0 0 0)", "?a").unwrap();
    (rules, lefts)
}

/// The e-graph with its ids, and what each iteration and rule did.
fn outcome(rules: &Rewrites, optimizer: &Optimizer<'_>, text: &str) -> String {
    let mut egraph = EGraph::new(rules);
    egraph.add_str(text).unwrap();
    let report: Report = egraph.saturate(optimizer).unwrap();
    format!("{report:?}\n{egraph:?}")
}

#[test]
fn a_result_does_not_depend_on_what_has_been_planned() {
    let random = &mut SmallRng::seed_from_u64(1);
    for round in 0..4 {
        let (rules, lefts) = random_rules(random);
        let new = || {
            let backoff =
                (round > 1).then(|| Backoff::default().match_limit(2).all_or_nothing(round > 2));
            let optimizer = Optimizer::new(&rules).max_iterations(4).max_nodes(200);
            optimizer.backoff(backoff).count_rules(round > 0)
        };
        // With a limit on visits, all rules are planned at once.
        let (complete, reused) = (new().max_search(usize::MAX), new());
        for _ in 0..6 {
            let [one, other] = [(); 2].map(|()| lefts.choose(random).unwrap().replace('?', ""));
            let text = format!("(wide (+ {one} {other}) 0 0 0 0 0 0 0 0 0)");
            let expected = outcome(&rules, &complete, &text);
            assert_eq!(outcome(&rules, &new(), &text), expected, "{text}");
            assert_eq!(outcome(&rules, &reused, &text), expected, "{text}");
        }
    }
}

#[test]
fn a_rule_that_never_matches_has_no_say_in_the_order_of_others() {
    let mut rules = Rewrites::new(&SymbolLang);
    for number in 0..20 {
        rules.add(&format!("idle{number}"), &format!("(f (g {number}) ?b)"), "idle").unwrap();
    }
    rules.add("right", "(f ?a (h ?b))", "one").unwrap();
    rules.add("left", "(f (g ?a) ?b)", "other").unwrap();
    let [partial, complete] = [Optimizer::new(&rules), Optimizer::new(&rules).max_search(1000)]
        .map(|optimizer| outcome(&rules, &optimizer, "(f (g x) (h y))"));
    assert_eq!(partial, complete);
}

#[test]
fn a_rule_is_planned_when_a_later_iteration_or_term_brings_its_left_side() {
    let mut rules = Rewrites::new(&SymbolLang);
    for step in 0..200 {
        let next = format!("(step{} ?a)", step + 1);
        rules.add(&format!("rule{step}"), &format!("(step{step} ?a)"), &next).unwrap();
    }
    let (mut egraph, optimizer) = (EGraph::new(&rules), Optimizer::new(&rules).max_iterations(3));
    let [start, goal] = ["(step0 x)", "(step3 x)"].map(|text| egraph.add_str(text).unwrap());
    assert!(egraph.prove(&optimizer, start, goal).unwrap());

    let mut session = egraph.session(&optimizer);
    session.step().unwrap();
    let later = session.add_str("(step100 y)").unwrap();
    session.step().unwrap();
    assert_eq!(session.nodes(later).count(), 2);
}
