//! On random rules and terms, every way of searching gives the e-graph of the naive saturator.

use std::fmt::Write;

use ematch::{Backoff, Module, Optimizer, Patterns, Rules, Stop};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::naive::{Naive, Term};
use crate::problem::{
    function, module, pdl, random_rule, random_term, rule, stored_graph, term, write_ops,
};

/// The sizes after each iteration, and the last graph. It ends before the graph outgrows `nodes`.
fn naive(module: &Module, rules: &[[Term; 2]], nodes: usize) -> (Vec<(usize, usize)>, Naive) {
    let (mut graph, mut sizes) = (stored_graph(module), Vec::new());
    while sizes.len() < 8 && graph.size().1 < nodes {
        let before = graph.canonical();
        graph.iterate(rules);
        sizes.push(graph.size());
        if before.len() == graph.size().1 && before == graph.canonical() {
            break;
        }
    }
    (sizes, graph)
}

/// Returns the saturated module as text.
#[track_caller]
fn assert_agrees(
    optimizer: Optimizer<'_>,
    module: &Module,
    (sizes, graph): &(Vec<(usize, usize)>, Naive),
) -> String {
    let mut module = module.clone();
    let report = optimizer.max_iterations(sizes.len()).saturate_in_place(&mut module).unwrap();
    let ours = report.graphs()[0].iterations().iter().map(|it| (it.classes(), it.nodes()));
    assert_eq!(&ours.collect::<Vec<_>>(), sizes);
    assert!(stored_graph(&module).canonical() == graph.canonical(), "the e-graphs differ");
    module.to_string()
}

fn load(rules: &[[Term; 2]], mut is_general: impl FnMut() -> bool) -> Patterns {
    let patterns =
        rules.iter().enumerate().map(|(it, rule)| pdl(&format!("r{it}"), rule, is_general()));
    Patterns::parse(&patterns.collect::<String>()).unwrap()
}

fn random_terms(random: &mut SmallRng, count: usize, leaves: usize) -> Vec<Term> {
    let leaves: Vec<_> = (0..leaves).map(|number| term(&number.to_string())).collect();
    (0..count).map(|_| random_term(random, 2, &leaves)).collect()
}

/// A stored graph in which the terms, by turns, make up some large classes that further terms use.
fn large_classes(terms: &[Term], classes: usize) -> Module {
    let mut body = String::new();
    let values: Vec<_> = terms.iter().map(|term| write_ops(term, &mut body)).collect();
    for class in 0..classes {
        let members: Vec<_> = values.iter().skip(class).step_by(classes).cloned().collect();
        writeln!(body, "%c{class} = equivalence.class {} : i32", members.join(", ")).unwrap();
    }
    for (number, op) in ["add", "mul"].iter().cycle().take(2 * classes).enumerate() {
        let (left, right) = (number / 2, (number / 2 + 1) % classes);
        writeln!(body, "%u{number} = \"t.{op}\"(%c{left}, %c{right}) : (i32, i32) -> i32").unwrap();
    }
    module(&format!("equivalence.graph {{\n{body}}}"))
}

#[test]
fn planned_general_and_mixed_rules() {
    let mut changed = 0;
    for seed in 0..120 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let rules: Vec<_> = (0..random.random_range(1..7)).map(|_| random_rule(random)).collect();
        let module = module(&function("f", &random_terms(random, 8, 3)));
        let expected = naive(&module, &rules, 60);
        println!("seed {seed}");
        assert_agrees(Optimizer::new(&load(&rules, || false)), &module, &expected);
        assert_agrees(
            Optimizer::new(&load(&rules, || random.random())).count_rules(true),
            &module,
            &expected,
        );
        changed += usize::from(expected.0.len() > 1);
    }
    assert!(changed > 80, "too few rules matched: {changed}");
}

#[test]
fn ops_in_a_nested_scope() {
    for seed in 0..40 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let rules: Vec<_> = (0..4).map(|_| random_rule(random)).collect();
        let mut body = String::new();
        random_terms(random, 6, 3).iter().for_each(|term| _ = write_ops(term, &mut body));
        let module =
            module(&format!("func.func @f(%c: i1) {{\nscf.if %c {{\n{body}}}\nreturn\n}}"));
        let (sizes, graph) = naive(&module, &rules, 60);
        let mut saturated = module.clone();
        let rules = load(&rules, || random.random());
        Optimizer::new(&rules)
            .max_iterations(sizes.len())
            .saturate_in_place(&mut saturated)
            .unwrap();
        assert!(stored_graph(&saturated).canonical() == graph.canonical(), "seed {seed}");
    }
}

/// One rule for each way to find a node: by its left or right child, by both, by a path below it,
/// under a pair node, and as a constant.
const JOINS: [&str; 8] = [
    "(add (mul ?a ?b) (mul ?a ?c)) => (neg ?b)",
    "(mul (add ?a ?b) (add ?c ?b)) => (neg ?c)",
    "(add (add ?a ?b) (add ?b ?a)) => (fma ?a ?b 1)",
    "(mul (mul ?a ?b) (add (neg ?a) ?c)) => (fma ?b ?c 0)",
    "(add (fma ?a ?b ?c) (fma ?d ?c ?a)) => (mul ?b ?d)",
    "(mul (neg ?a) (wide ?b ?c ?a ?d 0)) => (add ?b ?d)",
    "(add ?a 0) => ?a",
    "(neg (neg ?a)) => ?a",
];

ematch::patterns! {
    struct Joins;

    r0: t.add(t.mul(a, b), t.mul(a, _)) => t.neg(b);
    r1: t.mul(t.add(_, b), t.add(c, b)) => t.neg(c);
    r2: t.add(t.add(a, b), t.add(b, a)) => t.fma(a, b, t.num { value = 1 : i32 });
    r3: t.mul(t.mul(a, b), t.add(t.neg(a), c)) => t.fma(b, c, t.num { value = 0 : i32 });
    r4: t.add(t.fma(a, b, c), t.fma(d, c, a)) => t.mul(b, d);
    r5: t.mul(t.neg(a), t.wide(b, _, a, d, t.num { value = 0 : i32 })) => t.add(b, d);
    r6: t.add(a, t.num { value = 0 : i32 }) => a;
    r7: t.neg(t.neg(a)) => a;
}

#[test]
fn joins_on_large_classes_compiled_and_loaded() {
    let rules = JOINS.map(rule);
    let loaded = load(&rules, || false);
    for seed in 0..4 {
        let module = large_classes(&random_terms(&mut SmallRng::seed_from_u64(seed), 240, 24), 2);
        let mut graph = stored_graph(&module);
        let sizes = (0..2).map(|_| (graph.iterate(&rules), graph.size()).1).collect();
        let expected = (sizes, graph);
        let [compiled, loaded] = [&Joins as &dyn Rules, &loaded]
            .map(|it| assert_agrees(Optimizer::new(it), &module, &expected));
        assert!(compiled == loaded, "seed {seed}");
    }
}

/// Most of the graph never matches, so later iterations patch the index and climb from the changes.
#[test]
fn few_changes_in_a_large_graph() {
    for seed in 0..25 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let rules: Vec<_> = (0..6).map(|_| random_rule(random)).collect();
        let mut terms = random_terms(random, 5, 2);
        terms.extend((2..400).map(|number| term(&format!("(idle {number} x)"))));
        let module = module(&function("f", &terms));
        println!("seed {seed}");
        assert_agrees(
            Optimizer::new(&load(&rules, || false)),
            &module,
            &naive(&module, &rules, 860),
        );
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let rules =
        ["(add ?a ?b) => (add ?b ?a)", "(add ?a (add ?b ?c)) => (add (add ?a ?b) ?c)"].map(rule);
    let random = &mut SmallRng::seed_from_u64(7);
    let rules =
        [&rules[..], &[rule("(mul ?a 0) => 0"), rule("(fma ?a ?b ?c) => (add (mul ?a ?b) ?c)")]]
            .concat();
    let leaves: Vec<_> = (1..200).map(|number| term(&number.to_string())).collect();
    let mut terms: Vec<_> = (0..900).map(|_| random_term(random, 1, &leaves)).collect();
    terms.push(term("(add a (add b (add c (add d (add e (add f (mul g 0)))))))"));
    let (module, loaded) = (module(&function("f", &terms)), load(&rules, || false));
    let expected = naive(&module, &rules, usize::MAX);
    let texts = [1, 2, 3, 8]
        .map(|threads| assert_agrees(Optimizer::new(&loaded).threads(threads), &module, &expected));
    assert!(texts.iter().all(|text| *text == texts[0]));
}

#[test]
fn bans_lose_no_match() {
    let mut bans = 0;
    for seed in 0..150 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let rules: Vec<_> = (0..4).map(|_| random_rule(random)).collect();
        let mut module = module(&function("f", &random_terms(random, 8, 3)));
        let (_, mut graph) = naive(&module, &rules, 60);
        let fixpoint = graph.canonical();
        if graph.size().1 >= 60 || (graph.iterate(&rules), graph.canonical()).1 != fixpoint {
            continue;
        }
        let rules = load(&rules, || random.random_ratio(1, 4));
        let optimizer =
            Optimizer::new(&rules).backoff(Backoff::default().match_limit(1).ban_length(2));
        let optimizer = optimizer.count_rules(true).max_iterations(500).max_nodes(2000);
        let report = optimizer.saturate_in_place(&mut module).unwrap();
        // A ban can delay a union that would have stopped a rule from growing terms for ever.
        if report.stop() == Stop::Saturated {
            assert!(stored_graph(&module).canonical() == fixpoint, "seed {seed}");
            bans += report.rules().iter().map(|rule| rule.bans()).sum::<usize>();
        }
    }
    assert!(bans > 100, "too few rules were banned: {bans}");
}
